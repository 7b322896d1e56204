#include "engine/shrink/shrink.h"

#include <algorithm>

#include "engine/shrink/step_search.h"
#include "engine/unbind.h"

namespace morph {
namespace {

constexpr uint32_t kConfirmationsWhenInDoubt = 4;

bool is_flaky(StepSearch& search, uint32_t confirmations) {
  if (search.is_in_doubt) confirmations = std::max(confirmations, kConfirmationsWhenInDoubt);
  for (uint32_t i = 0; i < confirmations && !search.tester.is_spent(); ++i) {
    if (!search.tester.retest(search.question_about(search.best().words))) return !search.tester.is_cancelled();
  }
  return false;
}

}  // namespace

ShrinkResult shrink(const Original& original, const Log& log, const InterestingnessTest& test,
                    const ShrinkOptions& options) {
  StepSearch search(original, log, test, options);
  ShrinkResult result;
  result.start_steps = static_cast<uint32_t>(search.graph.all().size());
  result.start_is_interesting = search.attempt(search.graph.all());
  if (result.start_is_interesting) {
    find_cheapest_cause(search);
    if (simplify_steps(search)) drop_all_but_roots(search);
    bypass_scaffolding(search);
    result.stopped_early = search.tester.is_spent();
    result.flaky = is_flaky(search, options.confirmations);
  }
  result.best = search.best();
  result.tests = search.tester.tests();
  if (drop_unused_run_facts(original, result.best) && options.on_progress) {
    options.on_progress(result.best, result.tests);
  }
  return result;
}

}  // namespace morph
