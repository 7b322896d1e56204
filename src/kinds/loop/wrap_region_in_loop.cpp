#include "edit/values/new_uses.h"
#include "edit/values/renaming.h"
#include "ir/annotations.h"
#include "kinds/flow_parts/enclosure.h"
#include "kinds/flow_parts/selector.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::wrap_region_in_loop {
namespace {

using Step = pb::TransformationWrapRegionInLoop;

enum Form : uint8_t {
  // do { ... } while (false)
  kDoWhileFalse,
  // while (true) { ...; break; }, whose continue target is unreachable
  kBreak,
  // while (true) { ...; if (true) break; }, whose continue target is dead
  kBreakIfTrue,
  // i = start; do { ... } while ((i += stride) < limit)
  kCountedDoWhile,
  // for (i = start; i < limit; i += stride) { ... }
  kCountedFor,
  kFormCount,
};

// A loop without a counter has the first three. kCountedFor also has two phis for each carried result.
enum FreshId : uint8_t { kHeader, kContinueTarget, kMergeBlock, kCounter, kNextCounter, kTest, kFirstPhi };
enum ConstantId : uint8_t { kStart, kStride, kLimit, kConstantCount };

struct Plan {
  Region region;
  std::vector<Inst> carried;
};

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

bool is_counted(const Step& step) { return step.form() >= kCountedDoWhile; }

size_t ids_needed(const Step& step, size_t carried) {
  return is_counted(step) ? kFirstPhi + 2 * carried : size_t{kCounter};
}

bool runs_once(Word start, Word stride, Word limit, bool is_signed) {
  const Word bias = is_signed ? 0x80000000 : 0;
  return start + bias < limit + bias && start + stride + bias >= limit + bias;
}

Refusal check_counter(const State& state, const Step& step) {
  REQUIRE(step.constant_ids_size() == kConstantCount, "missing_constant");
  REQUIRE(find_bool_type(state.module) != 0, "missing_type");
  const Type type = state.module.type_of(step.constant_ids(kStart));
  Words words;
  for (const Id id : step.constant_ids()) {
    const auto word = reliable_word(state, state.module.def(id));
    REQUIRE(word, "not_an_integer_constant");
    REQUIRE(state.module.type_of(id) == type, "wrong_type");
    words.push_back(*word);
  }
  REQUIRE(runs_once(words[kStart], words[kStride], words[kLimit], type.is_signed()), "iteration_count_out_of_range");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  REQUIRE(step.form() < kFormCount, "no_such_form");
  if (is_counted(step)) {
    REQUIRE_OK(check_counter(state, step));
  } else {
    REQUIRE(step.form() == kBreak || find_bool(state, step.form() == kBreakIfTrue) != 0, "missing_constant");
  }
  Checked<Region> found = find_enclosable(state, step.entry_block_id(), step.exit_block_id());
  REQUIRE_OK(found.refusal);
  Plan plan{std::move(found.plan), {}};
  if (step.form() == kCountedFor) {
    Checked<std::vector<Inst>> carried = results_to_carry(state, plan.region);
    REQUIRE_OK(carried.refusal);
    plan.carried = std::move(carried.plan);
  }
  REQUIRE(fresh_ids(step).size() >= ids_needed(step, plan.carried.size()), "fresh_id_missing");
  return plan;
}

void add_counter(Module& module, const Step& step, const Enclosure& loop, Block latch) {
  const Ids ids = fresh_ids(step);
  const Type type = module.type_of(step.constant_ids(kStart));
  Builder(module, loop.header)
      .value(spv::OpPhi, type.id(), ids[kCounter],
             {step.constant_ids(kStart), loop.predecessor.id(), ids[kNextCounter], latch.id()});
  Builder(module, latch).value(spv::OpIAdd, type.id(), ids[kNextCounter], {ids[kCounter], step.constant_ids(kStride)});
  const bool tests_first = step.form() == kCountedFor;
  Builder(module, tests_first ? loop.header : latch)
      .value(type.is_signed() ? spv::OpSLessThan : spv::OpULessThan, find_bool_type(module), ids[kTest],
             {ids[tests_first ? kCounter : kNextCounter], step.constant_ids(kLimit)});
}

// Ends the header, the region's exit and the continue target.
void add_branches(State& state, const Step& step, const Enclosure& loop, Block latch) {
  const Id header = loop.header.id();
  const Id merge = loop.merge.id();
  Builder top(state.module, loop.header);
  top.loop_merge(merge, latch.id());
  if (step.form() == kCountedFor) {
    top.branch_if(step.fresh_ids(kTest), step.entry_block_id(), merge);
  } else {
    top.branch(step.entry_block_id());
  }

  Builder body(state.module, state.module.block(step.exit_block_id()));
  if (step.form() == kBreakIfTrue) {
    body.branch_if(find_bool(state, true), merge, latch.id());
  } else {
    body.branch(step.form() == kBreak ? merge : latch.id());
  }

  Builder bottom(state.module, latch);
  if (step.form() == kDoWhileFalse || step.form() == kCountedDoWhile) {
    bottom.branch_if(is_counted(step) ? step.fresh_ids(kTest) : find_bool(state, false), header, merge);
  } else {
    bottom.branch(header);
  }
}

// A header's phi is available inside the loop, where it does not hold the result yet. Users that read it directly could
// make it a synonym of that result, so they read a second phi after the loop.
void carry_out_of_loop(State& state, const Plan& plan, const Enclosure& loop, Block latch, std::span<const Id> ids) {
  const size_t count = plan.carried.size();
  carry_results(state, plan.region, plan.carried, loop.header, latch, loop.predecessor, ids);
  Module& module = state.module;
  Builder builder(module, loop.merge.first());
  for (size_t i = 0; i < count; ++i) {
    const Id after = ids[count + i];
    for (const Use use : module.uses(ids[i]).to_vector()) {
      if (!is_annotation(use)) module.set_operand(use.inst(), use.word(), after);
    }
    builder.value(spv::OpPhi, plan.carried[i].type_id(), after, {ids[i], loop.header.id()});
    decorate_as_stand_in(module, ids[i], after);
  }
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Ids ids = fresh_ids(step);
  const Enclosure loop = open_enclosure(state, plan.region, ids[kHeader], ids[kMergeBlock]);
  const Block latch = module.add_block_after(plan.region.exit(), ids[kContinueTarget]);
  if (step.form() == kBreak || step.form() == kBreakIfTrue || state.facts.is_dead(plan.region.exit())) {
    state.facts.dead_blocks.insert(latch.id());
  }
  if (is_counted(step)) add_counter(module, step, loop, latch);
  add_branches(state, step, loop, latch);
  // Only this form's header runs once.
  if (step.form() == kCountedDoWhile) state.facts.add_synonym(module, ids[kCounter], step.constant_ids(kStart));
  if (step.form() == kCountedFor) carry_out_of_loop(state, plan, loop, latch, std::span(ids).subspan(kFirstPhi));
}

// Compilers treat a continue construct apart, and front ends seldom put a loop there.
std::optional<Stretch> any_continue_target(Proposer& p) {
  const Block block = p.any_inst({spv::OpLoopMerge}).block().continue_target();
  if (!block || block.is_loop_header() || !p.state.analyses.reachable(block)) return std::nullopt;
  const Inst stop = block.exit();
  std::optional<Region> around = Region::between(block, block);
  if (!around || block.first_non_phi() == stop) return std::nullopt;
  return Stretch{block.first_non_phi(), stop, std::move(*around)};
}

// A constant operand in the region, for which the counter can stand.
Use any_constant_operand(Proposer& p, const Region& region) {
  Use picked;
  uint32_t seen = 0;
  for (const Inst inst : region.insts()) {
    for (uint32_t word = 0; word < inst.size(); ++word) {
      if (!inst.is_id(word) || !reliable_word(p.state, inst.def(word))) continue;
      if (!check_computed_replacement(p.state, Use(inst, word)) && p.random.below(++seen) == 0)
        picked = Use(inst, word);
    }
  }
  return picked;
}

// Starts at the constant if there is one. False if the counter would wrap around.
bool pick_counter(Proposer& p, Inst constant, Step& step) {
  const Id type = constant ? constant.type_id() : p.need_int_type(32, p.random.coin());
  const Word start = constant ? constant[0] : p.random.coin() ? 0 : any_literal(p);
  const Word stride = p.random.percent(60) ? 1 : p.random.between(2, 5);
  const Word limit = start + p.random.between(1, stride);
  if (!runs_once(start, stride, limit, p.module.type(type).is_signed())) return false;
  p.need_bool_type();
  step.add_constant_ids(constant ? constant.id() : p.need_scalar(type, start));
  step.add_constant_ids(p.need_scalar(type, stride));
  step.add_constant_ids(p.need_scalar(type, limit));
  return true;
}

void propose(Proposer& p) {
  if (check_structured(p.module)) return;
  const std::optional<Stretch> stretch = p.random.percent(20) ? any_continue_target(p) : any_stretch(p);
  if (!stretch || !p.has_room_for_blocks(stretch->first.function(), 6)) return;
  const std::optional<Region> region = isolate(p, *stretch);
  if (!region || find_enclosable(p.state, region->entry().id(), region->exit().id()).refusal) return;
  Step step;
  step.set_entry_block_id(region->entry().id());
  step.set_exit_block_id(region->exit().id());
  step.set_form(p.random.below(kFormCount));
  const std::optional<size_t> phis = step.form() == kCountedFor ? prepare_to_carry(p, *region) : size_t{0};
  if (!phis) step.set_form(kCountedDoWhile);
  const Use use = step.form() == kCountedDoWhile ? any_constant_operand(p, *region) : Use();
  if (is_counted(step) && !pick_counter(p, p.module.def(use.id()), step)) return;
  if (step.form() == kDoWhileFalse || step.form() == kBreakIfTrue) p.need_bool(step.form() == kBreakIfTrue);
  const Ids ids = p.fresh(ids_needed(step, phis.value_or(0)));
  assign(step.mutable_fresh_ids(), ids);
  if (p.submit(step) && use) submit_replacement(p, use, ids[kCounter]);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Puts a region inside a loop that runs once.",
    .why_safe = "A break, a constant condition or a counter ends the loop after the first turn.",
    .sentence = "Wraps the blocks from {%entry_block_id} to {%exit_block_id} in a loop that runs once.",
    .propose = propose,
    .follow_ups = "peel_loop unroll_loop add_dead_break add_dead_continue add_dead_multi_level_break set_loop_control "
                  "replace_boolean_constant_with_constant_binary replace_constant_with_uniform",
});

}  // namespace morph::kinds::wrap_region_in_loop
