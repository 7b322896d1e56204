#include <algorithm>

#include "invent/memory/buffers.h"
#include "invent/memory/places.h"
#include "invent/memory/variables.h"
#include "invent/operations/apply.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"
#include "invent/statements/inputs.h"

// Atomics and barriers.
namespace morph::invent {
namespace {

struct Update {
  spv::Op atomic;
  Operation::Code arithmetic;
};

// All of these commute with themselves.
constexpr std::array<Update, 11> kUpdates = {{{spv::OpAtomicIAdd, spv::OpIAdd},
                                              {spv::OpAtomicIAdd, spv::OpIAdd},
                                              {spv::OpAtomicIAdd, spv::OpIAdd},
                                              {spv::OpAtomicISub, spv::OpISub},
                                              {spv::OpAtomicSMin, GLSLstd450SMin},
                                              {spv::OpAtomicUMin, GLSLstd450UMin},
                                              {spv::OpAtomicSMax, GLSLstd450SMax},
                                              {spv::OpAtomicUMax, GLSLstd450UMax},
                                              {spv::OpAtomicAnd, spv::OpBitwiseAnd},
                                              {spv::OpAtomicOr, spv::OpBitwiseOr},
                                              {spv::OpAtomicXor, spv::OpBitwiseXor}}};

bool apply_update(Operation::Code arithmetic, const Type* type, const Number* old, const Number* given,
                  Number* result) {
  return operation_for(arithmetic).rule({{old, given}, {type, type}, result, type});
}

// Null if the rule refuses it.
Value* updated(Program& program, Operation::Code arithmetic, Value* old, Value* given) {
  Value* result = program.derived(old->type, {old, given});
  const bool is_defined = std::ranges::all_of(program.points_of(result), [&](Point point) {
    return apply_update(arithmetic, old->type, program.at(old, point), program.at(given, point),
                        program.at(result, point));
  });
  return is_defined ? result : nullptr;
}

Value* exchanged_if_equal(Program& program, Value* old, Value* given, Value* expected) {
  Value* result = program.derived(old->type, {old, given, expected});
  for (const Point point : program.points_of(result)) {
    const bool is_equal = program.at(old, point)->bits == program.at(expected, point)->bits;
    *program.at(result, point) = *program.at(is_equal ? given : old, point);
  }
  return result;
}

bool takes_atomics(const Program& program, spv::StorageClass storage, Element element) {
  const bool is_in_buffer = storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform ||
                            storage == spv::StorageClassPhysicalStorageBuffer;
  if (element.kind == Kind::Int && element.width == 32) return is_in_buffer || storage == spv::StorageClassWorkgroup;
  if (element == kFloat32) return is_in_buffer && program.policy.has(Feature::AtomicFloat32AddEXT);
  return is_in_buffer && element.kind == Kind::Int && element.width == 64 && program.policy.has(Feature::Int64Atomics);
}

bool add_float_atomic(Program& program, const Place& place, const Words& lead) {
  Value* given = operand(program, {place.type, Range::floats(-64, 64)});
  Value* old = content_of(program, place);
  const Value* sum = updated(program, spv::OpFAdd, old, given);
  if (sum == nullptr) return false;
  program.use(Feature::AtomicFloat32AddEXT);
  program.writer.require("SPV_EXT_shader_atomic_float_add");
  set_content(program, place, sum);
  program.define(old, spv::OpAtomicFAddEXT, joined(lead, {given->id}));
  return true;
}

void add_integer_atomic(Program& program, const Place& place, Words operands) {
  Random& random = program.random;
  const Update update = random.pick(kUpdates);
  const spv::Op opcode =
      random.coin() ? update.atomic
                    : random.pick({spv::OpAtomicLoad, spv::OpAtomicStore, spv::OpAtomicExchange, spv::OpAtomicExchange,
                                   spv::OpAtomicCompareExchange, spv::OpAtomicIIncrement, spv::OpAtomicIDecrement});
  Value* old = content_of(program, place);
  if (opcode == spv::OpAtomicIIncrement || opcode == spv::OpAtomicIDecrement) {
    const spv::Op step = opcode == spv::OpAtomicIIncrement ? spv::OpIAdd : spv::OpISub;
    set_content(program, place, updated(program, step, old, integer_constant(program, place.type, 1)));
  } else if (opcode != spv::OpAtomicLoad) {
    Value* given = operand(program, {place.type, {}, trust_taken_by(*place.variable)});
    if (opcode == spv::OpAtomicCompareExchange) {
      Value* expected = constant_near(program, old, place.type);
      operands = joined(operands, {operands.back(), given->id, expected->id});
      set_content(program, place, exchanged_if_equal(program, old, given, expected));
    } else {
      operands.push_back(given->id);
      set_content(program, place, opcode == update.atomic ? updated(program, update.arithmetic, old, given) : given);
    }
  }
  if (opcode == spv::OpAtomicStore) return program.emit(opcode, operands);
  program.define(old, opcode, operands);
}

void emit_barrier(Program& program) {
  Word semantics = spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask;
  if (program.random.percent(25)) semantics |= spv::MemorySemanticsUniformMemoryMask;
  if (program.policy.has(Feature::VulkanMemoryModel)) {
    semantics |= spv::MemorySemanticsMakeAvailableMask | spv::MemorySemanticsMakeVisibleMask;
  }
  const Words operands = {program.writer.word(spv::ScopeWorkgroup), program.writer.word(semantics)};
  if (program.random.percent(25)) program.emit(spv::OpMemoryBarrier, operands);
  program.emit(spv::OpControlBarrier, joined({operands[0]}, operands));
}

// What the first element holds once every other invocation of the workgroup has updated it.
Value* fold_workgroup(Program& program, const Update& update, Value* given) {
  const uint32_t size = program.local_invocations();
  Value* result = program.blank(given->type, program.flow.frame, given->trust);
  for (const Point point : program.flow.active) {
    const uint32_t first = program.origin_in(kInvocationFrame, point) / size * size;
    Number* sum = result->at(point);
    *sum = *program.at(given, program.peer(point, first));
    for (uint32_t other = first; other < first + size; ++other) {
      apply_update(update.arithmetic, given->type, sum, program.at(given, program.peer(point, other)), sum);
    }
  }
  return result;
}

Value* from_neighbour(Program& program, Value* given, uint32_t distance) {
  const uint32_t size = program.local_invocations();
  Value* result = program.blank(given->type, program.flow.frame, given->trust);
  for (const Point point : program.flow.active) {
    const uint32_t own = program.origin_in(kInvocationFrame, point);
    const Point other = program.peer(point, own / size * size + (own + distance) % size);
    std::copy_n(program.at(given, other), given->type->size(), result->at(point));
  }
  return result;
}

}  // namespace

Words atomic_operands(Program& program, Id pointer, spv::StorageClass storage) {
  program.use(Feature::Atomics);
  const spv::Scope widest = program.policy.has(Feature::VulkanMemoryModel) ? spv::ScopeQueueFamily : spv::ScopeDevice;
  return {pointer, program.writer.word(storage == spv::StorageClassWorkgroup ? spv::ScopeWorkgroup : widest),
          program.writer.word(spv::MemorySemanticsMaskNone)};
}

bool add_atomic(Program& program) {
  const auto elements_of = [&](const Variable& variable) {
    std::vector<Element> elements = variable.type->elements;
    std::erase_if(elements, [&](Element element) { return !takes_atomics(program, variable.storage, element); });
    return elements;
  };
  Variable* variable = draw_variable(program, [&](const Variable& each) {
    return may_write(program, each) && !each.type->has_matrix() && !elements_of(each).empty();
  });
  if (variable == nullptr || program.random.percent(20)) {
    const bool may_be_float = program.flow.frame == kInvocationFrame && program.random.percent(program.policy.floats);
    Element element = may_be_float ? kFloat32 : draw_element(program, Kind::Int);
    if (!takes_atomics(program, spv::StorageClassStorageBuffer, element)) element = kUint32;
    variable = add_buffer_output(program, *draw_contents(program, program.numeric(element), kInvocationFrame));
    if (program.flow.frame != kInvocationFrame) variable->contents->held.trust = Trust::Opaque;
    program.globals.push_back(variable);
  }
  const Element element = program.random.pick(elements_of(*variable));
  const Place place = draw_place(program, variable, program.numeric(element));
  const Words lead = atomic_operands(program, place.pointer, variable->storage);
  if (element.kind == Kind::Float) return add_float_atomic(program, place, lead);
  if (element.width == 64) program.use(Feature::Int64Atomics);
  add_integer_atomic(program, place, lead);
  return true;
}

bool add_shared_counter(Program& program) {
  const Type* type = program.numeric(program.random.coin() ? kUint32 : kInt32);
  const Value* given = operand(program, {type, {}, Trust::Opaque});
  Variable* counter = add_buffer_output(program, *draw_contents(program, type, kUniformFrame));
  counter->contents->held.trust = Trust::Opaque;
  const Words lead = atomic_operands(program, whole_of(program, counter).pointer, counter->storage);
  // What it gives depends on the order of the invocations, so nothing uses that.
  program.emit(program.random.pick(kUpdates).atomic, type, joined(lead, {given->id}));
  return true;
}

bool add_exchange(Program& program) {
  if (!program.is_in_step()) return false;
  const bool folds = program.policy.has(Feature::Atomics) && program.random.coin();
  const Type* type = folds ? program.numeric(program.random.coin() ? kUint32 : kInt32) : draw_type(program);
  if (!claim_workgroup_memory(program, type)) return false;
  program.use(Feature::Barriers);
  Value* given = operand(program, {type, {}, Trust::Opaque});
  const uint32_t size = program.local_invocations();
  const Id array = program.global_variable(spv::StorageClassWorkgroup,
                                           program.types.distinct(spv::OpTypeArray, std::vector(size, type)));
  const auto element = [&](Id index) {
    return program.emit(spv::OpAccessChain, program.types.pointer(spv::StorageClassWorkgroup, type), {array, index});
  };
  Words shared;
  if (program.policy.has(Feature::VulkanMemoryModel)) shared = {spv::MemoryAccessNonPrivatePointerMask};
  const Id own = row_index(program, Variable::Row::OfLocalInvocation);
  program.emit(spv::OpStore, joined({element(own), given->id}, shared));
  emit_barrier(program);

  Value* result = nullptr;
  Id pointer = 0;
  if (folds) {
    const Update update = program.random.pick(kUpdates);
    pointer = element(program.writer.word(0));
    program.emit(update.atomic, type,
                 joined(atomic_operands(program, pointer, spv::StorageClassWorkgroup), {given->id}));
    emit_barrier(program);
    result = fold_workgroup(program, update, given);
  } else {
    const uint32_t distance = program.random.between(1, size);
    const Type* word = program.numeric(kUint32);
    const Id sum = program.emit(spv::OpIAdd, word, {own, program.writer.word(distance)});
    pointer = element(program.emit(spv::OpUMod, word, {sum, program.writer.word(size)}));
    result = from_neighbour(program, given, distance);
    program.carry(given);
  }
  program.define(result, spv::OpLoad, joined({pointer}, shared));
  // The next turn must not overwrite what another invocation has yet to read.
  if (program.flow.frame != kInvocationFrame) emit_barrier(program);
  return true;
}

}  // namespace morph::invent
