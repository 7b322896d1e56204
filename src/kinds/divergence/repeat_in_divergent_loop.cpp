#include "analysis/edges.h"
#include "analysis/operands.h"
#include "edit/flow/guards.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "edit/values/propagation.h"
#include "edit/values/renaming.h"
#include "kinds/divergence/invocations.h"
#include "kinds/flow_parts/stretch.h"

namespace morph::kinds::repeat_in_divergent_loop {
namespace {

// It makes "i = count & mask; do { result = f(x + i); } while (i-- >= 1);". Its constants are the mask and 1.
using Step = pb::TransformationRepeatInDivergentLoop;

enum FreshId : uint8_t { kMasked, kLoop, kCounter, kVaried, kResult, kNext, kAgain, kFreshIds };

constexpr uint32_t kLargestMask = 3;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

bool is_word(Type type) { return type.is_int() && type.width() == 32; }

// The x above. Without one, every trip computes the same.
Use operand_to_vary(const State& state, Inst inst) {
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Use use(inst, word);
    if (inst.is_id(word) && is_word(inst.def(word).type()) && !check_computed_replacement(state, use) &&
        !has_forbidden_values(use)) {
      return use;
    }
  }
  return {};
}

Refusal check_instruction(const State& state, Inst inst) {
  REQUIRE(inst.block() && is_propagatable(inst) && !inst.is(spv::OpUndef), "instruction_is_not_pure");
  REQUIRE(state.analyses.traits(inst.type()).is_data() && phi_can_stand_for(state, inst), "type_cannot_be_merged");
  REQUIRE(state.analyses.reachable(inst.block()), "block_is_unreachable");
  REQUIRE(!state.facts.is_dead(inst.block()), "block_is_dead");
  REQUIRE(!inst.block().is_loop_header(), "block_is_loop_header");
  REQUIRE_SAFE(may_run_speculatively(state, inst), "guard_would_be_lost");
  return {};
}

// The instruction's block is to be the loop's merge block.
Refusal check_place(Inst inst) {
  REQUIRE(inst.block().first() == inst, "not_first_in_block");
  REQUIRE(!is_merge_or_continue_target(inst.block()), "block_is_merge_or_continue_target");
  REQUIRE(only_predecessor(inst.block()).terminator().is(spv::OpBranch), "needs_one_predecessor");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst inst = module.def(step.instruction_id());
  const Inst count = module.def(step.count_id());
  REQUIRE(step.fresh_ids_size() == kFreshIds && step.constant_ids_size() == 2, "wrong_count");
  REQUIRE_OK(check_instruction(state, inst));
  REQUIRE_OK(check_place(inst));
  REQUIRE(is_word(count.type()), "wrong_type");
  REQUIRE_OK(check_new_operand(state, count, only_predecessor(inst.block()).terminator()));
  const auto bits_of = [&](Id id) {
    const Inst constant = module.def(id);
    return constant.is(spv::OpConstant) && constant.type() == count.type() && !state.facts.is_irrelevant(constant)
               ? constant[0]
               : 0;
  };
  const Word mask = bits_of(step.constant_ids(0));
  REQUIRE(mask >= 1 && mask <= kLargestMask && bits_of(step.constant_ids(1)) == 1, "wrong_constant");
  REQUIRE(find_bool_type(module) != 0, "missing_type");
  REQUIRE_SAFE(is_surely_defined(state, count), "value_may_be_undefined");
  REQUIRE_SAFE(may_part_in(state, inst.block()), "changes_convergence");
  return inst;
}

void apply(State& state, const Step& step, const Inst& inst) {
  Module& module = state.module;
  const Ids ids = fresh_ids(step);
  const Block after = inst.block();
  const Block before = only_predecessor(after);
  const Id integer = module.def(step.count_id()).type_id();
  const Id one = step.constant_ids(1);
  Builder(module, Position::before_exit(before))
      .value(spv::OpBitwiseAnd, integer, ids[kMasked], {step.count_id(), step.constant_ids(0)});
  const Block loop = module.add_block_after(after.previous(), ids[kLoop]);
  retarget(module, before.terminator(), after.id(), loop.id());

  Builder body(module, loop);
  body.value(spv::OpPhi, integer, ids[kCounter], {ids[kMasked], before.id(), ids[kNext], loop.id()});
  if (const Use use = operand_to_vary(state, inst)) {
    body.value(spv::OpIAdd, module.def(use.id()).type_id(), ids[kVaried], {use.id(), ids[kCounter]});
    module.set_operand(inst, use.word(), ids[kVaried]);
  }
  // The facts about the result hold only for the last trip, so its id goes to a phi after the loop.
  move_to_new_result(module, inst, ids[kResult]);
  module.move(inst, Position::end_of(loop));
  body.value(spv::OpISub, integer, ids[kNext], {ids[kCounter], one});
  body.value(spv::OpUGreaterThanEqual, find_bool_type(module), ids[kAgain], {ids[kCounter], one});
  body.loop_merge(after.id(), loop.id());
  body.branch_if(ids[kAgain], loop.id(), after.id());
  module.add(Position::start_of(after), spv::OpPhi, inst.type_id(), step.instruction_id(), {ids[kResult], loop.id()});
}

void propose(Proposer& p) {
  const bool must_vary = p.random.percent(80);
  const Inst inst = p.any_inst([&](Inst found) {
    return !check_instruction(p.state, found) && (!must_vary || operand_to_vary(p.state, found));
  });
  if (!inst || !p.has_room(20) || !p.has_room_for_blocks(inst.function(), 2)) return;
  // Three loops deep, more trips cost more than they find.
  const ControlFlow& flow = p.state.analyses.flow(inst.block());
  if (flow.enclosing_loop(flow.enclosing_loop(flow.enclosing_loop(inst.block())))) return;
  if (!may_part_in(p.state, inst.block()) || (check_place(inst) && !split_at(p, inst))) return;
  const Inst exit = only_predecessor(inst.block()).terminator();
  const Type integer = p.module.type(p.need_int_type(32, p.random.coin()));
  const Inst live =
      p.random.percent(30)
          ? p.value_of_type(exit, integer.id(),
                            [&](Inst value) { return !is_constant(value) && is_fit_to_steer(p.state, value); })
          : Inst();
  Step step;
  step.set_instruction_id(inst.id());
  step.set_count_id(live ? live.id() : submit_divergent_value(p, site_for(Use(exit, 0)), integer));
  if (step.count_id() == 0) return;
  step.add_constant_ids(p.need_scalar(integer.id(), p.random.pick({1U, kLargestMask})));
  step.add_constant_ids(p.need_scalar(integer.id(), 1));
  assign(step.mutable_fresh_ids(), p.fresh(kFreshIds));
  p.need_bool_type();
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Computes an instruction up to four times, in a loop whose trip count differs between invocations.",
    .why_safe = "It has no effects, and the last trip, whose result is kept, adds 0 to its operand.",
    .sentence = "Repeats {%instruction_id} in a loop that counts down from the low bits of {%count_id}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "set_loop_control add_dead_break add_dead_continue propagate_instruction_up",
});

}  // namespace morph::kinds::repeat_in_divergent_loop
