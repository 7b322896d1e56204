#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/capabilities.h"
#include "kinds/value_parts/known_values.h"

namespace morph::kinds::add_select_synonym {
namespace {

using Step = pb::TransformationAddSelectSynonym;

constexpr Word kSelectsWholes = spirv_version(1, 4);

struct Plan {
  Inst site;
  bool value_is_first = true;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst value = module.def(step.value_id());
  const Inst other = module.def(step.other_id());
  const Inst condition = module.def(step.condition_id());
  const Inst site = find_inst(module, step.insert_before());
  REQUIRE_OK(check_synonym_of(state, value, site));
  const Type type = value.type();
  const bool by_lane = condition.type().is_vector();
  REQUIRE(other.type() == type && condition.type().scalar().is_bool() &&
              (!by_lane || condition.type().lanes() == type.lanes()),
          "wrong_type");
  REQUIRE(by_lane || type.is_scalar() || module.version() >= kSelectsWholes, "version_too_low");
  REQUIRE_OK(check_new_operand(state, other, site));
  REQUIRE_OK(check_new_operand(state, condition, site));
  if (const std::optional<bool> truth = known_truth(state, condition)) return Plan{site, *truth};
  REQUIRE(other == value || state.facts.synonyms.are_synonyms(value.id(), other.id()), "not_synonyms");
  REQUIRE_SAFE(is_surely_defined(state, condition), "condition_may_be_undefined");
  return Plan{site};
}

void apply(State& state, const Step& step, const Plan& plan) {
  Words operands = {step.condition_id(), step.value_id(), step.other_id()};
  if (!plan.value_is_first) std::swap(operands[1], operands[2]);
  Builder(state.module, plan.site)
      .value(spv::OpSelect, state.module.def(step.value_id()).type_id(), step.fresh_id(), operands);
  state.facts.add_synonym(state.module, step.value_id(), step.fresh_id());
}

Id any_equal_arm(Proposer& p, Inst value, Inst site) {
  constexpr size_t kMostSynonymsTried = 8;
  for (const Part& synonym : p.facts.synonyms.of(value.id(), kMostSynonymsTried)) {
    const Inst other = p.module.def(synonym.id);
    if (synonym.path.empty() && other.type() == value.type() && p.state.analyses.available_before(other, site)) {
      return other.id();
    }
  }
  return value.id();
}

void choose_operands(Proposer& p, Inst value, Inst site, Step& step) {
  const bool by_lane = value.type().is_vector() && p.random.percent(20);
  const Id condition_type = find_vector_type(p.module, find_bool_type(p.module), by_lane ? value.type().lanes() : 1);
  const auto is_live = [&](Inst found) { return !is_constant(found) && is_surely_defined(p.state, found); };
  if (const Inst live = by_lane || p.random.percent(40) ? p.value_of_type(site, condition_type, is_live) : Inst()) {
    step.set_condition_id(live.id());
    step.set_other_id(any_equal_arm(p, value, site));
    return;
  }
  step.set_condition_id(any_known_condition(p, site));
  const Inst other = p.value_of_type(site, value.type_id(), [&](Inst found) { return found != value; });
  step.set_other_id(other ? other.id() : p.need_zero(value.type_id(), Relevance::Irrelevant));
}

void propose(Proposer& p) {
  if (!p.has_room(4)) return;
  const bool takes_wholes =
      p.module.version() >= kSelectsWholes || (p.random.percent(15) && need_version(p, kSelectsWholes));
  const Subject subject = any_subject(p, [&](Inst value) { return takes_wholes || value.type().is_scalar(); });
  if (!subject.value) return;
  const Aggregate chosen =
      takes_wholes && p.random.coin() ? aggregate_around(p, subject) : Aggregate{subject.value, {}};
  if (!chosen.whole) return;
  Step step;
  choose_operands(p, chosen.whole, subject.site, step);
  const Id id = p.fresh();
  step.set_value_id(chosen.whole.id());
  step.set_fresh_id(id);
  *step.mutable_insert_before() = describe(subject.site);
  if (p.submit(step)) submit_replacement(p, subject.use, Part(id, chosen.path));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Passes a value through an OpSelect, from SPIR-V 1.4 also a whole vector, array or struct.",
    .why_safe = "The condition is known to pick the value, or both arms hold it.",
    .sentence = "Makes {%fresh_id} a synonym of {%value_id}, as a select between it and {%other_id} on "
                "{%condition_id}, before {insert_before}.",
    .propose = propose,
    .follow_ups = "replace_id_with_synonym replace_opselect_with_conditional_branch "
                  "replace_boolean_constant_with_constant_binary add_opaque_predicate",
});

}  // namespace morph::kinds::add_select_synonym
