#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "run/inputs/inputs.h"
#include "run/interpreter/cell.h"
#include "run/stages/stage.h"

// A module, decoded for running. SPIR-V has no recursion, so every value and every variable of an invocation has a
// fixed place in one array of cells.
namespace morph::run::interpreter {

struct Invocation;
struct Op;

// Gives the next operation, or null if the invocation has ended or must wait for others.
using Handler = const Op* (*)(const Op&, Invocation&);
// Runs one operation for the invocations that reach it together, which are in order.
using Collective = void (*)(const Op&, std::span<Invocation* const>);

struct Op {
  Handler run = nullptr;
  // Usually the first cells of the result and of the operands.
  uint32_t result = 0;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint32_t d = 0;
  // Cells in the result.
  uint32_t count = 0;
  // The index() of the instruction.
  uint32_t origin = 0;
  // Bits in each scalar of the result, and of the first operand.
  uint8_t width = 0;
  uint8_t operand_width = 0;
  // For a handler that serves several instructions.
  uint16_t variant = 0;
  bool is_relaxed = false;
};

enum class Space : uint8_t { Own, Workgroup, Buffer };

// How far an access takes part in communication between invocations.
enum class Sharing : uint8_t {
  Private,
  // It needs a fence that makes it available, or that makes other writes visible to it.
  NonPrivate,
  Coherent,
};

// What a module asks of floats of one width, or of one operation, beyond Vulkan's default.
struct FloatRules {
  // It may not be regrouped or fused.
  bool is_precise : 1 = false;
  // Infinities, NaNs and the sign of zero.
  bool keeps_specials : 1 = false;
  bool keeps_denormals : 1 = false;
  bool flushes_denormals : 1 = false;
  bool rounds_to_even : 1 = false;
  bool rounds_to_zero : 1 = false;
  uint8_t unused : 2 = 0;
};

enum class ScalarKind : uint8_t { Bool, Signed, Unsigned, Float, Other };

// One scalar in a buffer.
struct Field {
  uint32_t offset = 0;
  uint8_t bytes = 0;
  bool is_float = false;
};

// One index of an access chain that is not known in advance.
struct ChainStep {
  // A device address is checked only where it is used.
  enum class Limit : uint8_t { Length, EndOfBuffer, SameMemory, None };

  // Added to the address first.
  uint64_t offset = 0;
  uint64_t stride = 0;
  uint32_t index = 0;
  uint32_t length = 0;
  uint8_t index_width = 0;
  Limit limit = Limit::Length;
  // The bytes that one item spans, if that is more than the stride.
  uint32_t reach = 0;
};

// The operands of an image instruction. Those that it lacks are cell 0, which starts a run of zeros.
struct ImageAccess {
  spv::Dim dim = spv::Dim2D;
  bool is_layered = false;
  bool is_projective = false;
  uint32_t coordinate_width = 32;
  Sharing sharing = Sharing::Private;
  // Or the sample, or a float's level of detail.
  uint32_t level = 0;
  uint32_t bias = 0;
  uint32_t least_level = 0;
  // Along x and y.
  std::array<uint32_t, 2> gradients = {};
  // Of the floats among the four above.
  uint32_t level_width = 32;
  uint32_t gradient_width = 32;
  uint32_t reference = 0;
  uint32_t component = 0;
  uint32_t offset = 0;
  uint32_t offset_width = 32;
  // A gather may have an offset for each texel.
  bool has_four_offsets = false;
  bool has_variable_offset = false;
};

// A scalar or a vector among a stage's inputs or outputs.
struct Port {
  uint32_t cell = 0;
  uint32_t count = 0;
  // In 32-bit components from location 0.
  uint32_t first_word = 0;
  uint32_t width = 0;
  ScalarKind kind = ScalarKind::Other;
  bool is_flat = false;
  bool is_second_colour = false;
  spv::BuiltIn built_in = spv::BuiltInMax;
  uint32_t origin = 0;
  Rate rate = Rate::Invocation;
  // The length of an arrayed variable, and the cells from one item to the next.
  uint32_t items = 1;
  uint32_t stride = 0;
  // Whether its cells are the workgroup's.
  bool is_shared = false;

  bool is_payload() const { return built_in == spv::BuiltInMax && first_word >= kPayloadLocations * 4; }
};

struct Program {
  const Stage* stage = nullptr;
  Inst entry_point;
  std::array<uint32_t, 3> local_size = {1, 1, 1};
  bool has_vulkan_memory_model = false;
  bool has_barriers = false;
  // Whether its workgroup variables are blocks, which all lie in one Memory.
  bool has_workgroup_blocks = false;
  // The execution modes of the entry point.
  std::set<Word> modes;
  std::array<FloatRules, 3> float_rules = {};
  // Each invocation starts at the first.
  std::vector<Op> ops;
  // An invocation's cells at its start: constants and fixed pointers are filled in.
  std::vector<Cell> cells;
  std::vector<Cell> workgroup_cells;
  std::vector<Port> inputs;
  std::vector<Port> outputs;

  // Side tables that operations index.
  std::vector<Field> fields;
  std::vector<ChainStep> steps;
  std::vector<ImageAccess> image_accesses;
  std::vector<Collective> collectives;
  std::vector<std::string> reasons;

  bool is_fragment() const { return stage->model == spv::ExecutionModelFragment; }
  FloatRules& rules_for(uint32_t width) { return float_rules[std::min(width / 32, 2U)]; }
  FloatRules rules_for(uint32_t width) const { return float_rules[std::min(width / 32, 2U)]; }
};

}  // namespace morph::run::interpreter
