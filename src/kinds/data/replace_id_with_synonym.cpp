#include <algorithm>

#include "edit/declarations/variables.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::replace_id_with_synonym {
namespace {

using Step = pb::TransformationReplaceIdWithSynonym;

Checked<Use> check(const State& state, const Step& step) {
  const Use use = find_use(state.module, step.id_use_descriptor());
  REQUIRE(use, "no_such_use");
  REQUIRE(state.facts.synonyms.are_synonyms(use.id(), step.synonymous_id()), "not_synonyms");
  REQUIRE_OK(check_replacement(state, use, state.module.def(step.synonymous_id())));
  REQUIRE_SAFE(!state.module.def(step.synonymous_id()).is(spv::OpUndef), "undefined_value_in_live_code");
  return use;
}

void apply(State& state, const Step& step, const Use& use) {
  state.module.set_operand(use.inst(), use.word(), step.synonymous_id());
  list_in_interfaces(state.module, use.inst().function(), step.synonymous_id());
}

// Whether it replaced the operand by one of its synonyms, whole or extracted from a composite.
bool try_synonyms(Proposer& p, Use use) {
  constexpr size_t kMostSynonymsTried = 12;
  if (!use || check_computed_replacement(p.state, use)) return false;
  std::vector<Part> synonyms = p.facts.synonyms.of(use.id(), kMostSynonymsTried);
  p.random.shuffle(synonyms);
  const Inst site = site_for(use);
  // What is extracted in a dead block is a synonym of nothing.
  const bool may_extract = !p.facts.is_dead(site.block()) && p.state.analyses.reachable(site.block());
  return std::ranges::any_of(synonyms, [&](const Part& synonym) {
    const Inst value = p.module.def(synonym.id);
    // Going back to a plain constant would undo the work of other steps.
    if (synonym.path.empty() ? is_constant(value) && p.random.percent(85) : !may_extract) return false;
    return p.state.analyses.available_before(value, site) && submit_replacement(p, use, synonym);
  });
}

void propose(Proposer& p) {
  const Ids& ids = p.facts.synonyms.ids();
  for (int tries = 0; tries < 4 && !ids.empty(); ++tries) {
    const size_t among = p.random.coin() ? ids.size() : std::min<size_t>(ids.size(), 24);
    if (try_synonyms(p, p.any_use(ids[ids.size() - 1 - p.random.below(among)]))) return;
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces an operand by a synonym.",
    .why_safe = "The two hold the same bits.",
    .sentence = "Replaces {id_use_descriptor} by its synonym {%synonymous_id}.",
    .propose = propose,
    .weight = 25,
    .follow_ups = "replace_id_with_synonym",
});

}  // namespace morph::kinds::replace_id_with_synonym
