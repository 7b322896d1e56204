#include "invent/program.h"

#include <algorithm>

#include "invent/statements/debug_info.h"

namespace morph::invent {
namespace {

bool can_specialise(spv::Op opcode, const Policy& policy) {
  const auto among = [&](spv::Op first, spv::Op last) { return opcode >= first && opcode <= last; };
  switch (opcode) {
    case spv::OpUConvert:
      return policy.has_version(4);
    case spv::OpSConvert:
    case spv::OpFConvert:
    case spv::OpQuantizeToF16:
    case spv::OpSNegate:
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod:
    case spv::OpVectorShuffle:
    case spv::OpCompositeExtract:
    case spv::OpCompositeInsert:
      return true;
    default:
      return among(spv::OpLogicalEqual, spv::OpSLessThanEqual) || among(spv::OpShiftRightLogical, spv::OpNot);
  }
}

}  // namespace

Program::Program(const Options& options, Random seeded) : random(seeded), policy(draw_policy(options, random)) {}

void Program::use(Feature feature) {
  invention.features.set(feature);
  if (const auto capability = row_of(feature).capability) writer.require(*capability);
}

Id Program::emit(spv::Op opcode, const Type* type, const Words& operands) {
  const Words head = {writer.id_of(type), writer.fresh()};
  emit(opcode, joined(head, operands));
  return head[1];
}

void Program::emit(spv::Op opcode, const Words& operands) {
  append_instruction(function.body, opcode, operands);
  ++spent;
}

Id Program::emit_glsl(Word instruction, const Type* type, const Words& operands) {
  return emit(spv::OpExtInst, type, joined({writer.import("GLSL.std.450"), instruction}, operands));
}

Id Program::local_variable(const Type* type, Id initialiser) {
  Words operands = {writer.id_of(types.pointer(spv::StorageClassFunction, type)), writer.fresh(),
                    spv::StorageClassFunction};
  if (initialiser != 0) operands.push_back(initialiser);
  append_instruction(function.variables, spv::OpVariable, operands);
  ++spent;
  return operands[1];
}

Id Program::global_variable(spv::StorageClass storage, const Type* type, Id initialiser, Id id) {
  Words operands = {writer.id_of(types.pointer(storage, type)), id != 0 ? id : writer.fresh(),
                    static_cast<Word>(storage)};
  if (initialiser != 0) operands.push_back(initialiser);
  writer.add(Writer::Section::Globals, spv::OpVariable, operands);
  if (policy.has_version(4) || storage == spv::StorageClassInput || storage == spv::StorageClassOutput) {
    interface.push_back(operands[1]);
  }
  return operands[1];
}

Value* Program::blank(const Type* type, uint32_t frame, Trust trust) {
  std::vector<Number>& numbers = all_numbers_.emplace_back(frames[frame].origins.size() * type->size());
  return &all_values_.emplace_back(Value{type, frame, numbers, trust});
}

Value* Program::copy_of(const Value& value) {
  return &all_values_.emplace_back(Value{value.type, value.frame, value.numbers, value.trust});
}

Value* Program::derived(const Type* type, std::span<Value* const> operands) {
  Trust trust = Trust::Known;
  bool is_uniform = true;
  for (const Value* operand : operands) {
    trust = std::max(trust, operand->trust);
    is_uniform &= operand->frame == kUniformFrame;
  }
  Value* value = blank(type, is_uniform ? kUniformFrame : flow.frame, trust);
  value->is_constant = std::ranges::all_of(operands, &Value::is_constant);
  return value;
}

Point Program::origin_in(uint32_t frame, Point point) const {
  if (frame == kUniformFrame) return 0;
  for (uint32_t at = flow.frame; at != frame; at = frames[at].parent) point = frames[at].origins[point];
  return point;
}

Point Program::peer(Point point, uint32_t invocation) const {
  const size_t turns = flow.active.size() / invocations();
  const auto place = static_cast<size_t>(std::ranges::lower_bound(flow.active, point) - flow.active.begin());
  return flow.active[invocation * turns + place % turns];
}

Value* Program::define(Value* value, spv::Op opcode, const Words& operands) {
  value->is_constant &= can_specialise(opcode, policy) && random.percent(2 * policy.specialised);
  if (value->is_constant) {
    use(Feature::Specialisation);
    value->id = writer.declare(spv::OpSpecConstantOp, value->type, joined({static_cast<Word>(opcode)}, operands));
  } else {
    value->id = emit(opcode, value->type, operands);
  }
  return offer(value);
}

Value* Program::offer(Value* value) {
  value->is_unseen = true;
  value->scope = flow.scope;
  function.pool.push_back(value);
  if (value->home == 0 && random.percent(policy.spills)) {
    value->home = local_variable(value->type);
    describe_variable(*this, value->home, value->type);
    emit(spv::OpStore, {value->home, value->id});
  } else {
    describe_value(*this, *value);
  }
  return value;
}

}  // namespace morph::invent
