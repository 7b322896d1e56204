#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include "spirv/grammar.h"
#include "spirv/words.h"

// Inst, Block and Function are a module's address and a handle: cheap to copy, and still good after edits.
// A view of nothing is false and answers every question with zero or another such view, so that a chain like
// module.def(id).block().function() needs one test at its end.
namespace morph {

class Module;
class Block;
class Function;
class Type;
struct InstRow;
struct BlockRow;
struct FunctionRow;

enum class InstHandle : uint32_t {};
enum class BlockHandle : uint32_t {};
enum class FunctionHandle : uint32_t {};

// What a view of nothing looks into. Row 0 of every table is empty, so the accessors need no test for it.
extern const Module kNoModule;

// Runs from a view along next(). The current item may be erased or moved during the loop.
template <typename View>
class Chain {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = View;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = View;

    Iterator() = default;
    explicit Iterator(View view) : current_(view), next_(view.next()) {}
    View operator*() const { return current_; }
    Iterator& operator++() { return *this = Iterator(next_); }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return current_ == other.current_; }

   private:
    View current_;
    View next_;
  };

  explicit Chain(View first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return {}; }
  bool empty() const { return !first_; }
  std::vector<View> to_vector() const { return {begin(), end()}; }

 private:
  View first_;
};

template <typename Handle>
class ViewBase {
 public:
  ViewBase() = default;
  ViewBase(const Module* module, Handle handle) : module_(module), handle_(handle) {}

  explicit operator bool() const { return handle_ != Handle{}; }
  bool operator==(const ViewBase& other) const { return handle_ == other.handle_; }
  Handle handle() const { return handle_; }
  // Dense and never reused, for side tables.
  uint32_t index() const { return static_cast<uint32_t>(handle_); }
  const Module& module() const { return *module_; }

 protected:
  const Module* module_ = &kNoModule;
  Handle handle_{};
};

// OpLine and OpNoLine are not instructions here: each travels with the instruction after it.
class Inst : public ViewBase<InstHandle> {
 public:
  using ViewBase::ViewBase;

  spv::Op opcode() const;
  template <typename... Opcodes>
  bool is(Opcodes... opcodes) const {
    const spv::Op own = opcode();
    return ((own == opcodes) || ...);
  }
  Id id() const;
  Id type_id() const;
  Type type() const;

  // In-operands, counted in words: everything after the type and the result.
  uint32_t size() const;
  // 0 past the end.
  Word operator[](size_t word) const;
  Role role(size_t word) const;
  bool is_id(size_t word) const { return role(word) == Role::Id || role(word) == Role::FixedId; }
  // The definition of the id in that word.
  Inst def(size_t word) const;
  Words operands(size_t first_word = 0) const;
  std::string string(size_t first_word) const { return decode_string(operands(first_word)); }
  // Logs count operands, and an operand can take several words. Past the end these give size() and the count.
  uint32_t word_of_operand(uint32_t operand) const;
  uint32_t operand_of_word(uint32_t word) const;
  // Whether the grammar accounts for the opcode and every word.
  bool is_understood() const;

  // Nothing for an instruction outside blocks. A label is in its own block.
  Block block() const;
  // Also for OpFunction and its parameters.
  Function function() const;
  bool is_global() const;
  bool is_in_graph() const;
  // For a terminator: whether debug instructions stand between it and the next block.
  bool has_postscript() const;
  bool is_erased() const;
  // Within the block, the function's header or the section. A label comes before first().
  Inst next() const;
  Inst previous() const;
  // For two instructions of one block or section.
  bool precedes(Inst other) const;

 private:
  friend class Block;
  friend class Type;

  Inst only_if(bool condition) const { return {module_, condition ? handle_ : InstHandle{}}; }
  const InstRow& row() const;
};

class Block : public ViewBase<BlockHandle> {
 public:
  using ViewBase::ViewBase;

  Inst label() const;
  Id id() const { return label().id(); }
  // Everything after the label.
  Chain<Inst> insts() const { return Chain<Inst>(first()); }
  Inst first() const { return label().next(); }
  Inst first_non_phi() const;
  std::vector<Inst> phis() const;
  Inst terminator() const;
  // The OpLoopMerge or OpSelectionMerge, if it is a header.
  Inst merge() const;
  // The merge instruction if there is one, else the terminator.
  Inst exit() const { return merge() ? merge() : terminator(); }
  bool is_loop_header() const { return merge().is(spv::OpLoopMerge); }
  Block merge_block() const;
  Block continue_target() const;
  // One entry for each edge, in operand order.
  std::vector<Block> successors() const;

  Function function() const;
  bool is_entry() const { return static_cast<bool>(*this) && !previous(); }
  // In the layout.
  Block next() const;
  Block previous() const;
  bool precedes(Block other) const;

 private:
  const BlockRow& row() const;
};

class Function : public ViewBase<FunctionHandle> {
 public:
  using ViewBase::ViewBase;

  // The OpFunction.
  Inst inst() const;
  Id id() const { return inst().id(); }
  Type return_type() const;
  std::vector<Inst> parameters() const;
  // Nothing for an imported function.
  Block entry() const;
  Block last_block() const;
  Chain<Block> blocks() const { return Chain<Block>(entry()); }
  uint32_t block_count() const;
  // The non-semantic instructions after its OpFunctionEnd. They move with it.
  Chain<Inst> trailer() const;
  Function next() const;

  // Changes whenever a block, a terminator or a merge instruction does.
  uint32_t control_flow_version() const;
  // Changes with every edit inside the function.
  uint32_t body_version() const;

 private:
  const FunctionRow& row() const;
};

// One mention of an id among an instruction's in-operands. Result types are not uses.
class Use {
 public:
  Use() = default;
  Use(const Module* module, uint32_t slot) : module_(module), slot_(slot) {}
  Use(Inst inst, uint32_t word);

  explicit operator bool() const { return slot_ != 0; }
  bool operator==(const Use& other) const { return slot_ == other.slot_; }
  Inst inst() const;
  // The index into inst()'s words.
  uint32_t word() const;
  Id id() const { return inst()[word()]; }
  Use next() const;

 private:
  const Module* module_ = &kNoModule;
  uint32_t slot_ = 0;
};

}  // namespace morph
