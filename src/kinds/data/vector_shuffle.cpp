#include <algorithm>

#include "analysis/operands.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::vector_shuffle {
namespace {

using Step = pb::TransformationVectorShuffle;

struct Plan {
  Inst site;
  Id type = 0;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst site = find_inst(module, step.instruction_to_insert_before());
  REQUIRE_OK(check_site(site));
  REQUIRE_OK(check_new_operand(state, module.def(step.vector1()), site));
  REQUIRE_OK(check_new_operand(state, module.def(step.vector2()), site));
  const Type first = module.type_of(step.vector1());
  const Type second = module.type_of(step.vector2());
  REQUIRE(first.is_vector() && second.is_vector() && first.part() == second.part(), "wrong_type");
  REQUIRE(state.analyses.traits(first).is_data(), "type_is_not_data");
  for (const Word lane : step.component()) {
    REQUIRE(lane == kUndefinedLane || lane < first.lanes() + second.lanes(), "index_out_of_range");
  }
  const Id type = module.find(spv::OpTypeVector, 0, {first.part().id(), static_cast<Word>(step.component_size())});
  REQUIRE(type != 0, "missing_type");
  return Plan{site, type};
}

void apply(State& state, const Step& step, const Plan& plan) {
  Words operands = {step.vector1(), step.vector2()};
  operands.insert(operands.end(), step.component().begin(), step.component().end());
  Builder(state.module, plan.site).value(spv::OpVectorShuffle, plan.type, step.fresh_id(), operands);
  const uint32_t first_lanes = state.module.type_of(step.vector1()).lanes();
  Word position = 0;
  for (const Word lane : step.component()) {
    const Part source = lane < first_lanes ? Part(step.vector1(), {lane}) : Part(step.vector2(), {lane - first_lanes});
    if (lane != kUndefinedLane) relate_parts(state, {step.fresh_id(), {position}}, source);
    ++position;
  }
}

Id submit_shuffle(Proposer& p, Inst site, Id first, Id second, const Words& lanes) {
  p.need_vector_type(p.module.type_of(first).part().id(), static_cast<uint32_t>(lanes.size()));
  Step step;
  step.set_vector1(first);
  step.set_vector2(second);
  assign(step.mutable_component(), lanes);
  return submit_before(p, site, step);
}

// One shuffle scatters the vector's lanes among those of another, and a second gathers them again.
void propose(Proposer& p) {
  const Subject subject =
      any_subject(p, [](Inst value) { return value.type().is_vector() && value.type().lanes() <= 4; });
  if (!subject.value) return;
  const Type type = subject.value.type();
  const Inst found = p.any_value(subject.site, [&](Inst value) {
    return value.type().is_vector() && value.type().part() == type.part() && may_gain_uses(value);
  });
  const Inst other = found ? found : subject.value;
  const uint32_t other_lanes = other.type().lanes();

  Words scatter(p.random.between(type.lanes(), 4));
  for (Word lane = 0; lane < scatter.size(); ++lane) {
    if (lane < type.lanes()) {
      scatter[lane] = other_lanes + lane;
    } else {
      scatter[lane] = p.random.percent(15) ? kUndefinedLane : p.random.below(other_lanes);
    }
  }
  p.random.shuffle(scatter);
  const Id mixed = submit_shuffle(p, subject.site, other.id(), subject.value.id(), scatter);
  if (mixed == 0 || !subject.use) return;

  Words gather;
  for (Word lane = 0; lane < type.lanes(); ++lane) {
    const auto moved_to = static_cast<Word>(std::ranges::find(scatter, other_lanes + lane) - scatter.begin());
    gather.push_back(p.random.percent(80) ? moved_to : static_cast<Word>(scatter.size()) + lane);
  }
  submit_closed_replacement(p, subject.use, submit_shuffle(p, subject.site, mixed, subject.value.id(), gather));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Builds a vector from lanes of two others.",
    .why_safe = "Nothing uses it yet, and each defined lane is a synonym of the lane that it came from.",
    .sentence = "Shuffles lanes {component} of {%vector1} and {%vector2} into {%fresh_id}, before "
                "{instruction_to_insert_before}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "vector_shuffle composite_extract replace_id_with_synonym",
});

}  // namespace morph::kinds::vector_shuffle
