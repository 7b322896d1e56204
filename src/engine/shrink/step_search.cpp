#include "engine/shrink/step_search.h"

#include "spirv/environment.h"

namespace morph {

StepSearch::StepSearch(const Original& original, const Log& log, const InterestingnessTest& test,
                       const ShrinkOptions& options)
    : graph(starting_state(original, log), log),
      tester(
          {.max_tests = options.max_tests, .jobs = options.jobs, .repeat = options.repeat, .cancel = options.cancel}),
      original_(original),
      test_(test),
      options_(options),
      provenance_(replay(original, log, {.max_steps = 0}).variant.log.provenance()),
      first_overflow_id_(graph.run({}).state.next_overflow_id) {}

Question StepSearch::question_about(Words module) const {
  const uint64_t key = key_of_module(module);
  return {key, [this, words = std::move(module)] { return test_(words); }};
}

bool StepSearch::attempt(const StepGraph::Run& run, const Tester::Lookahead& if_not) {
  Words words = run.state.module.words();
  if (!tester.is_interesting(question_about(words), if_not)) return false;
  kept = run.applied;
  roots = common_to(roots, kept);
  if (best_.words.empty() || std::ssize(kept) <= best_.log.transformation_size()) take_as_best(run, std::move(words));
  return true;
}

bool StepSearch::attempt_if_valid(const StepGraph::Run& run) {
  return !variant_error(run.state.module.words(), original_.validator) && attempt(run);
}

void StepSearch::take_as_best(const StepGraph::Run& run, Words words) {
  best_ = {std::move(words)};
  for (const uint32_t index : run.applied) *best_.log.add_transformation() = graph.step(index);
  *best_.log.mutable_provenance() = provenance_;
  if (run.state.next_overflow_id != first_overflow_id_) {
    best_.log.mutable_provenance()->set_first_overflow_id(first_overflow_id_);
  }
  if (options_.on_progress) options_.on_progress(best_, tester.tests());
}

}  // namespace morph
