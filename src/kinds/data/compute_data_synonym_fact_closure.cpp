#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::compute_data_synonym_fact_closure {
namespace {

using Step = pb::TransformationComputeDataSynonymFactClosure;

Checked<> check(const State& /*state*/, const Step& /*step*/) { return Nothing{}; }

void apply(State& state, const Step& step) {
  state.facts.synonyms.close(state.module, step.maximum_equivalence_class_size());
}

void propose(Proposer& p) {
  // It always applies, so it is rationed: a run of them would fill the log and deduce nothing.
  if (!p.facts.synonyms.ids().empty() && p.random.percent(30)) submit_closure(p);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Deduces that two composites are synonyms when all of their parts are.",
    .why_safe = "It changes only the facts.",
    .sentence = "Deduces synonyms among composites, from classes of up to {maximum_equivalence_class_size} parts.",
    .prepares = true,
    .propose = propose,
    .weight = 2,
    .follow_ups = "replace_id_with_synonym",
});

}  // namespace morph::kinds::compute_data_synonym_fact_closure
