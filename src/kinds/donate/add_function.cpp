#include <algorithm>
#include <memory>

#include "analysis/calls.h"
#include "edit/drafts/livesafe.h"
#include "edit/drafts/typing_rules.h"
#include "edit/flow/flow_rules.h"
#include "kinds/donate/donation.h"
#include "kinds/proposer.h"
#include "spirv/tools.h"

namespace morph::kinds::add_function {
namespace {

using Step = pb::TransformationAddFunction;
using Plan = std::unique_ptr<Draft>;

Refusal check_known_rules(const Draft& draft) {
  for (const Inst inst : draft.insts()) REQUIRE(is_well_typed(draft, inst), "instruction_is_ill_typed");
  return is_kernel(draft.recipient.module) ? Refusal{} : check_structure(draft.function, draft.flow());
}

bool validator_accepts(const Draft& draft) {
  Module module = draft.recipient.module;
  draft.copy_into(module);
  ValidatorSettings settings;
  settings.skip_block_layout = true;
  return !validation_error(module.words(), settings);
}

Checked<Plan> check(const State& state, const Step& step) {
  Plan draft = std::make_unique<Draft>(state);
  REQUIRE_OK(draft->read(step));
  REQUIRE_OK(check_block_layout(draft->function));
  for (const Inst inst : draft->insts()) {
    REQUIRE(!inst.is(spv::OpFunctionCall) || !is_entry_point(state.module.function(inst[0])),
            "callee_is_an_entry_point");
  }
  REQUIRE(draft->module.uses(draft->function.id()).empty(), "call_would_be_recursive");
  if (step.is_livesafe()) {
    REQUIRE_OK(make_livesafe(*draft, step));
    REQUIRE_OK(check_block_layout(draft->function));
  }
  REQUIRE_OK(check_dominance(draft->function, draft->flow()));
  // Our own donations keep to the rules that we know. One of spirv-fuzz's may not, and only then is the module copied.
  const Refusal refusal = check_known_rules(*draft);
  if (refusal && !(state.lenient && validator_accepts(*draft))) return refusal;
  return draft;
}

void apply(State& state, const Step& step, const Plan& draft) {
  draft->copy_into(state.module);
  for (const Inst inst : draft->insts()) {
    const bool is_limiter = step.is_livesafe() && inst.id() == step.loop_limiter_variable_id();
    if (inst.is(spv::OpVariable, spv::OpFunctionParameter) && inst.type().is_pointer() && !is_limiter) {
      state.facts.irrelevant_pointees.insert(inst.id());
    }
    if (inst.is(spv::OpLabel) && !step.is_livesafe()) state.facts.dead_blocks.insert(inst.id());
  }
  if (step.is_livesafe()) state.facts.livesafe_functions.insert(draft->function.id());
}

Ids fresh_ids(const Step& step) {
  Ids ids;
  for (const pb::Instruction& instruction : step.instruction()) {
    if (instruction.result_id() != 0) ids.push_back(instruction.result_id());
  }
  if (!step.is_livesafe()) return ids;
  if (step.loop_limiter_variable_id() != 0) ids.push_back(step.loop_limiter_variable_id());
  for (const pb::LoopLimiterInfo& info : step.loop_limiter_info()) {
    ids.insert(ids.end(), {info.load_id(), info.increment_id(), info.compare_id(), info.logical_op_id()});
  }
  for (const pb::AccessChainClampingInfo& info : step.access_chain_clamping_info()) {
    for (const pb::UInt32Pair& pair : info.compare_and_select_ids())
      ids.insert(ids.end(), {pair.first(), pair.second()});
  }
  return ids;
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Adds a function from another module, as dead code or made safe to call from anywhere.",
    .why_safe = "Nothing calls it yet. A livesafe one has limited loops, clamped indices and guarded operands.",
    .sentence = "Adds a donated function, {is_livesafe?made safe to call from anywhere|as dead code}.",
    .propose = donate_any_function,
    .weight = 3,
    .follow_ups = "function_call",
});

}  // namespace morph::kinds::add_function
