#include "reduce/draft.h"

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/found_or_declared.h"
#include "ir/opcodes.h"

namespace morph::reduce {
namespace {

// A struct is a type of its own even if another looks the same, and a decoration sets anything apart.
Inst earlier_twin(Inst inst) {
  const Module& module = inst.module();
  if (inst.is_erased() || inst.is(spv::OpTypeStruct) || is_spec_constant(inst)) return {};
  const Inst first = module.def(module.find(inst.opcode(), inst.type_id(), inst.operands()));
  const bool is_plain = decorations(module, first.id()).empty() && decorations(module, inst.id()).empty();
  return first && first != inst && is_plain ? first : Inst();
}

void retype_all(Draft& draft, Inst declaration, Id other) {
  for (const Inst inst : instructions_of(draft.module)) {
    if (inst.type_id() == declaration.id()) draft.module.set_type(inst, other);
  }
  draft.replace(declaration, other);
  draft.module.erase(declaration);
}

}  // namespace

bool has_effects(Inst inst) {
  constexpr Effects kEffects = effect::kWrites | effect::kSynchronises | effect::kEndsInvocation;
  return inst.block() && (inst.is(spv::OpFunctionCall) || !is_value(inst) || (own_effects(inst) & kEffects) != 0);
}

Inst Draft::in_scene(Inst inst) const {
  return inst.index() < scene.module.inst_rows() ? Inst(&scene.module, inst.handle()) : Inst();
}

Id Draft::new_variable(Type pointee, Function function) {
  const Id pointer = found_or_declared(module, spv::OpTypePointer, 0, {spv::StorageClassFunction, pointee.id()});
  const Position start = Position::start_of(function.entry());
  return module.add(start, spv::OpVariable, pointer, module.bound(), {spv::StorageClassFunction}).id();
}

Id Draft::stand_in(Type type, Function function) {
  if (type.is_pointer() && type.storage_class() == spv::StorageClassFunction && function.entry()) {
    return new_variable(type.pointee(), function);
  }
  // One that is there already costs no line.
  for (const Inst global : module.section(Section::Globals)) {
    const bool fits = is_constant(global) || (type.is_pointer() && global.is(spv::OpVariable));
    if (fits && global.type_id() == type.id() && !is_discarded(global)) return global.id();
  }
  if (type.is_number()) return found_or_declared(module, spv::OpConstant, type.id(), constant_words(type, 0));
  const spv::Op opcode = type.is_bool()        ? spv::OpConstantFalse
                         : type.is_composite() ? spv::OpConstantNull
                                               : spv::OpUndef;
  return found_or_declared(module, opcode, type.id(), {});
}

void Draft::replace(Inst value, Id other) {
  if (other == value.id()) return;
  for (const Use use : real_uses(value)) module.set_operand(use.inst(), use.word(), other);
  if (!has_effects(value)) discard(value);
}

void Draft::replace_type(Type type, Type other) {
  retype_all(*this, type, other.id());
  for (const Inst global : module.section(Section::Globals).to_vector()) {
    if (const Inst twin = earlier_twin(global)) retype_all(*this, global, twin.id());
  }
}

void Draft::branch(Block block, Id target) {
  if (block.merge().is(spv::OpSelectionMerge)) module.erase(block.merge());
  module.rewrite(block.terminator(), spv::OpBranch, {target});
}

run::Inputs& Draft::inputs() {
  if (!changed_inputs) changed_inputs = scene.inputs;
  return *changed_inputs;
}

Words Draft::finish(Sweep sweep) {
  for (const Function function : module.functions()) {
    const bool has_changed =
        function.control_flow_version() != in_scene(function.inst()).function().control_flow_version();
    const auto loses = [&](Block block) { return is_discarded(block.label()); };
    if (function.entry() && (has_changed || std::ranges::any_of(function.blocks(), loses))) {
      repair_control_flow(*this, function);
    }
  }
  return swept(*this, sweep);
}

}  // namespace morph::reduce
