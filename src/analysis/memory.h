#pragma once

#include <optional>
#include <vector>

#include "ir/module.h"

// What is known about the memory behind a pointer.
namespace morph {

// Walks along pointers give up after this many links.
constexpr int kMaxPointerLinks = 24;

// The pointer that an access chain or a copy starts from. Nothing for any other pointer.
Inst base_pointer(Inst pointer);
// Where base_pointer() ends: a variable, a parameter, or a pointer of unknown origin.
Inst root_pointer(Inst pointer);

enum class Sharing : uint8_t {
  // Only this invocation sees it.
  Own,
  // Nothing changes it while the shader runs.
  Constant,
  // Other invocations, or the host, may write it.
  Shared,
  // It has rules of its own, as ray payloads, mesh outputs and volatile built-ins do. It gets no new accesses.
  Special,
};

Sharing sharing_of(Inst pointer);

// Whether the variable, or any member of its block, has the decoration.
bool has_memory_decoration(Inst pointer, spv::Decoration which);

// Nothing stands for the memory of an image.
bool may_alias(Inst pointer, Inst other);

// One mask of memory operands, with its parameters.
struct MemoryOperands {
  // The bits that only steer optimisation, as long as nobody else writes the memory.
  static constexpr Word kHints = Word{spv::MemoryAccessVolatileMask} | spv::MemoryAccessNontemporalMask;

  bool operator==(const MemoryOperands&) const = default;
  bool has(Word bits) const { return (mask & bits) != 0; }
  // Starts with the mask, even if that is 0.
  Words words() const;
  // Appends the words, unless the mask holds nothing but hints.
  void append_unless_hints(Words& operands) const;

  Word mask = 0;
  Word alignment = 0;
  Id available_scope = 0;
  Id visible_scope = 0;
};

// The masks that a load, a store or a copy spells out. Nothing for other instructions, or for bits that we do not know.
std::optional<std::vector<MemoryOperands>> memory_operands_of(Inst inst);
// The word at which they start.
uint32_t first_memory_operand(Inst inst);

struct MemoryAccess {
  // Nothing for an image.
  Inst pointer;
  bool writes = false;
  MemoryOperands operands;
};

// What an instruction reads and writes, a copy's target first. A call has no accesses of its own.
std::vector<MemoryAccess> accesses_of(Inst inst);

// Whether each execution of the access counts, and so does its order among other such accesses.
bool is_ordered(const MemoryAccess& access);

}  // namespace morph
