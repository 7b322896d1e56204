#include "analysis/edges.h"
#include "edit/flow/phis.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_loop_to_create_int_constant_synonym {
namespace {

using Step = pb::TransformationAddLoopToCreateIntConstantSynonym;

constexpr uint32_t kMostIterations = 32;

struct Plan {
  Block predecessor;
  Id zero = 0;
  Id one = 0;
};

Ids fresh_ids(const Step& step) {
  Ids ids = {step.syn_id(),  step.loop_id(),         step.ctr_id(),
             step.temp_id(), step.eventual_syn_id(), step.incremented_ctr_id(),
             step.cond_id()};
  if (step.additional_block_id() != 0) ids.push_back(step.additional_block_id());
  return ids;
}

// Empty unless it is a relevant integer constant, scalar or vector, whose every lane is known.
std::vector<uint64_t> lanes_of(const State& state, Inst constant) {
  const Type type = constant.type();
  if (!constant.is(spv::OpConstant, spv::OpConstantComposite) || !type.scalar().is_int()) return {};
  if (state.facts.is_irrelevant(constant) || state.analyses.traits(type).storage_only) return {};
  std::vector<uint64_t> lanes;
  for (uint32_t lane = 0; lane < type.lanes(); ++lane) {
    const auto bits = constant_bits(type.is_vector() ? constant.def(lane) : constant);
    if (!bits) return {};
    lanes.push_back(*bits);
  }
  return lanes;
}

Refusal check_arithmetic(const State& state, const Step& step) {
  const Module& module = state.module;
  const std::vector<uint64_t> result = lanes_of(state, module.def(step.constant_id()));
  const std::vector<uint64_t> initial = lanes_of(state, module.def(step.initial_val_id()));
  const std::vector<uint64_t> stride = lanes_of(state, module.def(step.step_val_id()));
  const std::vector<uint64_t> count = lanes_of(state, module.def(step.num_iterations_id()));
  REQUIRE(!result.empty() && !initial.empty() && !stride.empty() && !count.empty(), "not_an_integer_constant");
  const Type type = module.type_of(step.constant_id());
  REQUIRE(holds_same_bits(type, module.type_of(step.initial_val_id())) &&
              holds_same_bits(type, module.type_of(step.step_val_id())) && count.size() == 1 &&
              module.type_of(step.num_iterations_id()).width() == 32,
          "wrong_type");
  REQUIRE(count[0] >= 1 && count[0] <= kMostIterations, "iteration_count_out_of_range");
  for (size_t lane = 0; lane < result.size(); ++lane) {
    REQUIRE(((initial[lane] - stride[lane] * count[0]) & width_mask(type.width())) == result[lane],
            "loop_gives_another_value");
  }
  return {};
}

// The block is to be the loop's merge block.
Refusal check_place(const State& state, Block block) {
  REQUIRE(!state.facts.is_dead(block), "block_is_dead");
  REQUIRE(predecessors(block).size() == 1, "needs_one_predecessor");
  REQUIRE(!is_merge_or_continue_target(block), "block_is_merge_or_continue_target");
  REQUIRE(!block.is_loop_header(), "block_is_loop_header");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  REQUIRE_OK(check_arithmetic(state, step));
  const Block block = state.module.block(step.block_after_loop_id());
  REQUIRE(block, "no_such_block");
  REQUIRE_OK(check_place(state, block));
  const Type counter = state.module.type(find_int_type(state.module, 32, true));
  REQUIRE(counter && find_bool_type(state.module) != 0, "missing_type");
  const Plan plan{predecessors(block).front(), find_scalar(state, counter, 0), find_scalar(state, counter, 1)};
  REQUIRE(plan.zero != 0 && plan.one != 0, "missing_constant");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Block after = module.block(step.block_after_loop_id());
  const Id entered_from = plan.predecessor.id();
  const Id type = module.def(step.initial_val_id()).type_id();
  const Id counter = module.def(plan.zero).type_id();
  const Block header = module.add_block_after(after.previous(), step.loop_id());
  const Block last =
      step.additional_block_id() != 0 ? module.add_block_after(header, step.additional_block_id()) : header;
  retarget(module, plan.predecessor.terminator(), after.id(), header.id());
  rename_predecessor(module, after, entered_from, last.id());

  Builder top(module, header);
  top.value(spv::OpPhi, counter, step.ctr_id(), {plan.zero, entered_from, step.incremented_ctr_id(), last.id()});
  top.value(spv::OpPhi, type, step.temp_id(), {step.initial_val_id(), entered_from, step.eventual_syn_id(), last.id()});
  Builder body(module, last);
  body.value(spv::OpISub, type, step.eventual_syn_id(), {step.temp_id(), step.step_val_id()});
  body.value(spv::OpIAdd, counter, step.incremented_ctr_id(), {step.ctr_id(), plan.one});
  body.value(spv::OpSLessThan, find_bool_type(module), step.cond_id(),
             {step.incremented_ctr_id(), step.num_iterations_id()});
  top.loop_merge(after.id(), last.id());
  if (last != header) top.branch(last.id());
  body.branch_if(step.cond_id(), header.id(), after.id());

  Builder(module, Position::start_of(after))
      .value(spv::OpPhi, type, step.syn_id(), {step.eventual_syn_id(), last.id()});
  state.facts.add_synonym(module, step.syn_id(), step.constant_id());
}

Id need_lanes(Proposer& p, Type type, const std::vector<uint64_t>& lanes) {
  Ids parts;
  for (const uint64_t bits : lanes) parts.push_back(p.need_scalar(type.scalar().id(), bits & width_mask(type.width())));
  return type.is_vector() ? p.need_composite(type.id(), parts) : parts.front();
}

void propose(Proposer& p) {
  const Block block =
      p.any_inst({spv::OpLabel}, [&](Inst label) { return !check_place(p.state, label.block()); }).block();
  if (!block || !p.has_room_for_blocks(block.function(), 2) || !p.has_steps_left(8)) return;
  // A constant that is used from here on gives the synonym something to replace.
  const auto fits = [&](Inst constant) { return !lanes_of(p.state, constant).empty(); };
  Inst constant;
  for (Inst inst = block.first(); inst && (!constant || p.random.coin()); inst = inst.next()) {
    if (inst.is_id(1) && fits(inst.def(1))) constant = inst.def(1);
  }
  if (!constant) constant = p.any_inst({spv::OpConstant, spv::OpConstantComposite}, fits);
  if (!constant) return;

  // Short loops get unrolled, and small numbers are often declared already.
  const uint32_t count = p.random.between(1, p.random.percent(70) ? 4 : kMostIterations);
  std::vector<uint64_t> initial = lanes_of(p.state, constant);
  std::vector<uint64_t> stride;
  for (uint64_t& lane : initial) {
    stride.push_back(p.random.percent(70) ? p.random.below(4) : p.random.next());
    lane += stride.back() * count;
  }
  p.need_bool_type();
  p.need_int(0, true);
  p.need_int(1, true);
  Step step;
  step.set_constant_id(constant.id());
  step.set_initial_val_id(need_lanes(p, constant.type(), initial));
  step.set_step_val_id(need_lanes(p, constant.type(), stride));
  step.set_num_iterations_id(p.need_int(count, true));
  step.set_block_after_loop_id(block.id());
  step.set_syn_id(p.fresh());
  step.set_loop_id(p.fresh());
  step.set_ctr_id(p.fresh());
  step.set_temp_id(p.fresh());
  step.set_eventual_syn_id(p.fresh());
  step.set_incremented_ctr_id(p.fresh());
  step.set_cond_id(p.fresh());
  if (p.random.coin()) step.set_additional_block_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Adds a short loop that counts down to an integer constant, as a synonym of it.",
    .why_safe = "The loop ends after a fixed number of turns, and nothing uses its result yet.",
    .sentence = "Adds the loop {%loop_id} before {%block_after_loop_id}; its result {%syn_id} equals {%constant_id}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "replace_id_with_synonym set_loop_control add_dead_continue add_dead_break",
});

}  // namespace morph::kinds::add_loop_to_create_int_constant_synonym
