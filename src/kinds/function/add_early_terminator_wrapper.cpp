#include "edit/flow/early_terminators.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_early_terminator_wrapper {
namespace {

using Step = pb::TransformationAddEarlyTerminatorWrapper;

Checked<Type> check(const State& state, const Step& step) {
  const Module& module = state.module;
  REQUIRE(has_early_terminator(module, to_opcode(step.opcode())), "opcode_not_allowed");
  const Type type = module.type(module.find(spv::OpTypeFunction, 0, {module.find(spv::OpTypeVoid, 0, {})}));
  REQUIRE(type, "type_missing");
  return type;
}

void apply(State& state, const Step& step, const Type& type) {
  Module& module = state.module;
  const Function wrapper =
      module.add_function(type[0], step.function_fresh_id(), spv::FunctionControlMaskNone, type.id());
  Builder(module, module.add_block(wrapper, {}, step.label_fresh_id())).statement(to_opcode(step.opcode()));
}

Ids fresh_ids(const Step& step) { return {step.function_fresh_id(), step.label_fresh_id()}; }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Adds a function that holds only OpKill, OpTerminateInvocation or OpUnreachable.",
    .why_safe = "Nothing calls it yet.",
    .sentence = "Adds the function {%function_fresh_id}, which holds only {op:opcode}.",
    .prepares = true,
});

}  // namespace morph::kinds::add_early_terminator_wrapper
