#include "api/access.h"
#include "reduce/reduce.h"

namespace spirv_morph {

ReduceResult reduce(const Module& module, const Test& test, const ReduceOptions& options) {
  return with_public_errors([&] {
    if (!test) morph::fail("reducing needs a test");
    if (options.repeat == 0) morph::fail("repeat must be at least 1");
    // Its facts do not hold for what is left of it.
    const morph::Original& original = original_of(module);
    const auto public_module = [&](const Words& words) {
      return Access::make<Module>(morph::make_original("the reduced " + original.name, words, original.validator),
                                  Access::content(module).requested);
    };
    morph::reduce::Case start{original.words};
    morph::reduce::ReduceOptions chosen{.validator = original.validator,
                                        .limits = {.max_tests = options.max_tests, .repeat = options.repeat}};
    if (options.defined_on) {
      start.inputs = Access::content(*options.defined_on).inputs;
      chosen.running = morph::reduce::Running::OnFixedInputs;
    }
    if (options.on_progress) {
      chosen.on_progress = [&](const Words& best, const morph::run::Inputs& /*inputs*/, uint32_t /*tests*/) {
        options.on_progress(public_module(best));
      };
    }
    const morph::reduce::ReduceResult found = morph::reduce::reduce(
        std::move(start), [&](const Words& words, const morph::run::Inputs& /*inputs*/) { return test(words); },
        chosen);
    ReduceResult result{.tests = found.tests, .stopped_early = found.stopped_early};
    if (found.start_is_interesting) result.best = public_module(found.best.module);
    return result;
  });
}

}  // namespace spirv_morph
