#pragma once

#include <deque>
#include <initializer_list>

#include "invent/model/value.h"
#include "invent/model/writer.h"
#include "invent/policy.h"

namespace morph::invent {

// Memory whose content is followed. While it is Known, only code in its own frame may write to it, because a loop
// could otherwise change what the code before the store has already been shown to read.
struct Contents {
  Value held;
  bool is_writable = false;
  // Written since it was last read whole, and not itself an output.
  bool is_unseen = false;
  bool is_output = false;
};

struct Variable {
  enum class Row : uint8_t { None, OfInvocation, OfLocalInvocation };

  Id base = 0;
  spv::StorageClass storage = spv::StorageClassFunction;
  // With its explicit layout, if it has one.
  const Type* type = nullptr;
  Contents* contents = nullptr;
  // From the base, it is this member, and then this invocation's element of an array.
  std::optional<uint32_t> member;
  Row row = Row::None;
  // The struct that the base points to, if it is complete.
  const Type* block = nullptr;
  // For memory behind a device address, which has no base: the input that holds the address.
  Variable* address = nullptr;
};

// A branch, with the points that take it and what they bring to the phis.
struct Edge {
  Id block = 0;
  uint32_t frame = 0;
  Points points;
  std::vector<Value*> values;
};

// Somewhere to branch to.
struct Target {
  enum class Sort : uint8_t {
    // The end of the invocation.
    Kill,
    Return,
    Selection,
    Switch,
    Break,
    Continue,
    // A continue construct, which nothing may leave.
    Fence,
  };

  Sort sort = Sort::Selection;
  Id label = 0;
  std::vector<const Type*> types;
  std::vector<Edge> edges;
  // Its code runs again after code that is yet to be made.
  bool repeats = false;
  // Whether every invocation must stay in step on each of those turns.
  bool is_uniform = false;
};

// Where the next instruction goes, and who runs it.
struct Flow {
  // 0 after a terminator.
  Id block = 0;
  uint32_t frame = kInvocationFrame;
  // Sorted and never empty. In dead code they stand in for the points that there are not.
  Points active;
  bool is_dead = false;
  bool is_uniform = false;
  uint32_t scope = 0;
  // How many constructs and calls it lies in.
  uint32_t depth = 0;
};

struct Function {
  Id id = 0;
  // Where its first block runs.
  uint32_t frame = kInvocationFrame;
  // From OpFunction to the first label.
  Words head;
  Words variables;
  // Follows the variables, so that what it computes is available everywhere.
  Words prologue;
  Words body;
  // What later instructions can use, oldest first.
  std::vector<Value*> pool;
  std::vector<Variable*> locals;
  // For each Variable::Row.
  std::array<Id, 3> row_indices = {};
  // Its DebugFunction and the scope within, or 0.
  Id debug_function = 0;
  Id debug_scope = 0;
};

struct Buffers;
struct Images;
struct Sinks;
struct Tables;

// One shader in the making.
struct Program {
  Program(const Options& options, Random seeded);

  Random random;
  Policy policy;
  Types types;
  Writer writer{types};
  Invention invention;
  // The state of each part that has some of its own.
  Buffers* buffers = nullptr;
  Images* images = nullptr;
  Sinks* sinks = nullptr;
  const Tables* tables = nullptr;

  std::vector<Frame> frames;
  Flow flow;
  Function function;
  // Outermost first, through every function that is being made.
  std::deque<Target> targets;
  // The outermost of them that some invocations have branched to without the others.
  size_t divergent_exit = SIZE_MAX;
  std::vector<Variable*> globals;
  std::vector<const Type*> aggregates;

  std::array<uint32_t, 3> local_size = {1, 1, 1};
  std::map<spv::BuiltIn, Variable*> built_ins;
  // The entry point's one variable of a storage class, such as its payload or its acceleration structure.
  std::map<spv::StorageClass, Variable*> only_variables;
  // Private variables that the stage copies to its outputs as it ends.
  std::vector<Variable*> copied_outputs;
  // For each invocation: the vertices that it emits, or the calls that it makes.
  std::vector<uint32_t> calls;
  Ids interface;
  // The operands of stores that the entry point begins with.
  std::vector<Words> initial_stores;
  // Of one point, primitive or patch. 0 in a stage that takes no vertices.
  uint32_t input_vertices = 0;
  uint32_t input_locations = 0;
  uint32_t output_locations = 0;
  uint32_t bindings = 0;
  uint32_t spec_ids = 0;
  uint32_t lost_pixels = 0;
  uint32_t workgroup_scalars = 0;
  uint32_t scopes = 0;
  uint32_t line = 0;
  Id debug_source = 0;
  Id debug_unit = 0;
  // Instructions in functions so far, and how many operands are being made to order.
  uint32_t spent = 0;
  uint32_t operand_depth = 0;

  uint32_t invocations() const { return static_cast<uint32_t>(frames[kInvocationFrame].origins.size()); }
  uint32_t local_invocations() const { return local_size[0] * local_size[1] * local_size[2]; }
  bool is(Stage stage) const { return policy.stage == stage; }
  // Whether barriers, derivatives and subgroup operations may go here.
  bool is_in_step() const { return flow.is_uniform && !flow.is_dead; }
  // Records a feature that the policy has as used, and declares its capability.
  void use(Feature feature);

  const Type* numeric(Element element, uint32_t rows = 1, uint32_t columns = 1) {
    return types.numeric(element, rows, columns);
  }
  Id emit(spv::Op opcode, const Type* type, const Words& operands);
  void emit(spv::Op opcode, const Words& operands);
  Id emit_glsl(Word instruction, const Type* type, const Words& operands);
  Id local_variable(const Type* type, Id initialiser = 0);
  // `id` is for one that has been used already.
  Id global_variable(spv::StorageClass storage, const Type* type, Id initialiser = 0, Id id = 0);
  Variable* add_variable(Variable variable) { return &all_variables_.emplace_back(variable); }
  Contents* add_contents(const Value& held, bool is_writable) {
    return &all_contents_.emplace_back(Contents{held, is_writable});
  }

  // With room for its numbers.
  Value* blank(const Type* type, uint32_t frame, Trust trust = Trust::Known);
  // It shares the numbers, and nothing else.
  Value* copy_of(const Value& value);
  // In the current frame, or in the uniform one if all the operands are. It has the worst trust among them.
  Value* derived(const Type* type, std::span<Value* const> operands);
  Value* derived(const Type* type, std::initializer_list<Value*> operands) {
    return derived(type, std::span(operands.begin(), operands.size()));
  }
  // The point of an enclosing frame that a point of the current one lies in.
  Point origin_in(uint32_t frame, Point point) const;
  // A value's scalars at a point of the current frame.
  Number* at(const Value* value, Point point) const { return value->at(origin_in(value->frame, point)); }
  // The active points, or just one of them for a value that is the same at all.
  std::span<const Point> points_of(const Value* value) const {
    return std::span(flow.active).first(value->frame == kUniformFrame ? 1 : flow.active.size());
  }
  // For code in step: the point at which another invocation is on the same turn.
  Point peer(Point point, uint32_t invocation) const;

  // Emits the instruction that computes the value, and offers it. On constants it may become an OpSpecConstantOp.
  Value* define(Value* value, spv::Op opcode, const Words& operands);
  // Makes it available to later instructions, and sees to it that it reaches an output.
  Value* offer(Value* value);
  // Notes that a fault in the value would show in another that has been offered.
  void carry(Value* value) const { value->is_unseen &= value->scope != flow.scope; }

 private:
  std::deque<Value> all_values_;
  std::deque<std::vector<Number>> all_numbers_;
  std::deque<Variable> all_variables_;
  std::deque<Contents> all_contents_;
};

// While it lives, instructions go to the start of the current function.
class InPrologue {
 public:
  explicit InPrologue(Program& program) : function_(program.function) { function_.body.swap(function_.prologue); }
  ~InPrologue() { function_.body.swap(function_.prologue); }
  InPrologue(const InPrologue&) = delete;
  InPrologue& operator=(const InPrologue&) = delete;

 private:
  Function& function_;
};

}  // namespace morph::invent
