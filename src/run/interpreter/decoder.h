#pragma once

#include <optional>
#include <unordered_map>
#include <utility>

#include "run/interface/untyped.h"
#include "run/interpreter/interpreter.h"
#include "run/interpreter/machine.h"

// Turns a module into a Program. Each family of instructions has a file that holds its handlers and decodes into them.
namespace morph::run::interpreter {

// Thrown for an instruction that cannot be decoded. The run is inconclusive only if it is reached.
struct Lacking {
  std::string what;
};

// The most cells in one value, and in one invocation or workgroup.
constexpr uint32_t kMaxCells = 1U << 22;

// Of an OpTypeRayQueryKHR.
constexpr uint32_t kRayQueryCells = 15;

// How a type lies in cells: its scalars, in order.
struct Shape {
  // Above kMaxCells for a type that the interpreter cannot hold.
  uint32_t cells = kMaxCells + 1;
  // Parts, for a vector, a matrix or an array.
  uint32_t length = 0;
  // For a struct, where its members' first cells are listed.
  uint32_t first_member = 0;
  // Of every scalar in it. A struct's are Other.
  ScalarKind kind = ScalarKind::Other;
  uint8_t width = 0;
  bool has_relaxed_member = false;
};

// The decorations of the struct member that a pointer into a buffer has passed through.
struct MatrixLayout {
  uint32_t stride = 0;
  bool is_row_major = false;
};

struct IdInfo {
  // For a value, its first cell. For a type, the index of its Shape. 0 until it has one.
  uint32_t place = 0;
  // For a pointer that always points at the same cell of the invocation.
  uint32_t fixed_target = 0;
  // For an array of descriptors.
  uint32_t descriptors = 0;
  MatrixLayout matrix;
  bool is_relaxed = false;
  bool is_non_uniform = false;
  bool has_float_decoration = false;
  bool has_no_signed_wrap = false;
  bool has_no_unsigned_wrap = false;
  // For a pointer that an index has led through an array as the shader runs.
  bool has_chosen_item = false;
  // Whether its cells are filled in once and for all.
  bool is_fixed = false;
};

// An instruction of the module, the operation of an OpSpecConstantOp or OpExtInst, or the right side of an equation.
struct Source {
  Word opcode = 0;
  Id type = 0;
  Id id = 0;
  // Its first cell, if it has a result.
  uint32_t result = 0;
  Words operands;
  uint32_t origin = 0;

  Word operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
};

inline bool is_one_of(Word opcode, std::initializer_list<spv::Op> opcodes) {
  return std::ranges::find(opcodes, to_opcode(opcode)) != opcodes.end();
}

struct MemoryOperands {
  Sharing sharing = Sharing::Private;
  // In bytes.
  uint32_t alignment = 1;
};

// Those that start at this operand, if it has any.
MemoryOperands memory_operands(const Source& source, size_t first);

struct Part {
  Id type = 0;
  // In cells.
  uint32_t offset = 0;
};

class Decoder {
 public:
  explicit Decoder(Machine& target);

  Machine& machine;
  const Module& module;
  Program& program;
  // What is being decoded.
  Source source;
  // Whether invocations ever wait for each other, and so have to keep track of the constructs that they are in.
  bool tracks_constructs = false;
  bool checks_uniformity = false;
  bool has_mip_chains = false;
  bool has_cooperative_matrices = false;

  IdInfo& info(Id id) { return ids_[id < ids_.size() ? id : 0]; }
  void define_type(Inst type);
  Shape shape(Id type) { return shapes_[info(type).place]; }
  Id type_of(Id value) const { return module.def(value).type_id(); }
  Shape shape_of(Id value) { return shape(type_of(value)); }
  // Throws Lacking for a type that the interpreter cannot hold.
  uint32_t cell_count(Id type);
  Part member(Id structure, uint32_t index);
  // Throws Lacking if an index is out of range.
  Part part(Id type, std::span<const Word> path);

  uint32_t allocate(uint32_t count, Cell initial = {});
  uint32_t cell_of(Id value);
  // The bits of a constant or a specialisation constant.
  std::optional<uint64_t> known_bits(Id value);
  // Makes the result of `source` always hold this.
  void fix_result(Cell cell);

  // Makes `inst` the source, without its first operands. Throws Lacking if its result cannot be held.
  void begin(Inst inst, uint32_t skipped_operands = 0);
  // An operation that computes the result of `source`, and takes this many of its operands as a, b, c and d.
  Op& emit(Handler handler, uint32_t operand_count = 0);
  void emit_copy(uint32_t to, uint32_t from, uint32_t count);
  void emit_stop(Cause cause, std::string reason);
  // Marks as inexact whatever would not survive RelaxedPrecision.
  void emit_relax(uint32_t cell, Id type);
  uint32_t relaxed_copy(uint32_t cell, Id type);
  // Runs the operations from this one on, on the constants, and removes them.
  void run_now(size_t first_op);

  // Decodes `source`, which is no branch, call or variable.
  void decode_operation();
  // Checks the claims about a value that has just been computed.
  void emit_claims(Id value);
  bool is_claimed_dead(Id label) const { return std::ranges::binary_search(dead_blocks_, label); }
  // Whether the instruction makes invocations wait for each other.
  bool waits_for_others(spv::Op opcode) const;

 private:
  void note_decoration(Id target, Word decoration);
  void read_decorations();
  Shape array_shape(Inst type);
  Shape struct_shape(Inst type);
  void emit_synonym(const Claims::Synonym& synonym);
  void emit_equation(const Claims::Equation& equation);
  void emit_fixed_value(Id value, uint64_t bits);

  std::vector<IdInfo> ids_;
  std::vector<Shape> shapes_ = std::vector<Shape>(1);
  std::vector<uint32_t> member_offsets_;
  Ids dead_blocks_;
  std::unordered_multimap<Id, const Claims::Synonym*> synonyms_;
  std::unordered_multimap<Id, const Claims::Equation*> equations_;
  std::unordered_map<Id, uint64_t> fixed_values_;
};

// Fills in the machine's program and memories. Throws Stop if the module has nothing to run.
std::unique_ptr<StageRun> decode(Decoder& decoder);

void decode_globals(Decoder& decoder);
void decode_ports(Decoder& decoder);
// Of a payload, from this first location on.
std::vector<Port> ports_of(Decoder& decoder, Inst variable, uint32_t first_location);
// Emits a call of the entry point, then every function that it can reach.
void decode_functions(Decoder& decoder, Function entry);

// Each gives false if `source` is not of its family.
bool decode_memory(Decoder& decoder);
bool decode_integer(Decoder& decoder);
bool decode_float(Decoder& decoder);
bool decode_composite(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_image(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_cooperative_matrix(Decoder& decoder);
bool decode_dot_product(Decoder& decoder);
bool decode_ray_query(Decoder& decoder);
// For these, the source's opcode is of GLSL.std.450.
bool decode_glsl_integer(Decoder& decoder);
bool decode_glsl_float(Decoder& decoder);
bool decode_glsl_geometry(Decoder& decoder);
bool decode_glsl_packing(Decoder& decoder);

// Between runs of scalars that hold the same number of bits. `to` has the scalars of `shape`.
void emit_reinterpret(Decoder& decoder, uint32_t to, Shape shape, uint32_t from, Shape from_shape);
// For a variable that each invocation has to itself.
void decode_own_variable(Decoder& decoder);
void emit_load(Decoder& decoder, uint32_t to, Id pointer, MemoryOperands operands = {});
void emit_store(Decoder& decoder, Id pointer, uint32_t from, MemoryOperands operands = {});
// Whether it is a merge block or a continue target.
bool ends_construct(Block block);

}  // namespace morph::run::interpreter
