#include "api/access.h"
#include "base/limits.h"
#include "engine/generate.h"
#include "engine/shrink/shrink.h"
#include "spirv/environment.h"

namespace spirv_morph {
namespace {

Variant public_variant(const Module& given, const morph::Original& original, morph::Variant variant) {
  try {
    return {derived_module(original, Access::content(given).requested, "the variant of " + original.name,
                           std::move(variant.words)),
            Access::make<Log>(std::move(variant.log))};
  } catch (const morph::Error& error) {
    morph::fail("{}; this is a bug in spirv-morph", error.what());
  }
}

// The module with the facts and the rules that the log was made under.
morph::Original original_for(const Module& module, const morph::Log& log, bool accept_other_module) {
  const morph::Original& given = original_of(module);
  const std::string& hash = log.provenance().input_hash();
  if (hash == given.hash()) {
    return morph::make_original_for(log, given.name, given.words, Access::content(module).requested);
  }
  if (hash.empty() || accept_other_module) return given;
  morph::fail("{}: the log was made for another module (hash {}, not {})", given.name, hash, given.hash());
}

}  // namespace

Variant generate(const Module& original, const GenerateOptions& options) {
  return with_public_errors([&] {
    if (options.steps > morph::kMaxSteps) morph::fail("the steps are above the limit of {}", morph::kMaxSteps);
    morph::GenerateOptions chosen;
    chosen.seed = options.seed;
    chosen.steps = options.steps;
    chosen.donors = &Access::content(options.donors).donors;
    chosen.only_kinds = options.kinds;
    chosen.classic = options.classic;
    chosen.inexact_floats = options.inexact_floats;
    chosen.features =
        morph::within(Access::content(original).requested.target_env, morph::parse_features(options.allow));
    return public_variant(original, original_of(original), morph::generate(original_of(original), chosen));
  });
}

Variant replay(const Module& original, const Log& log, const ReplayOptions& options) {
  return with_public_errors([&] {
    const morph::Log& steps = Access::content(log).log;
    const morph::Original start = original_for(original, steps, options.accept_other_module);
    return public_variant(original, start, morph::replay(start, steps, {.max_steps = options.max_steps}).variant);
  });
}

ShrinkResult shrink(const Module& original, const Log& log, const Test& test, const ShrinkOptions& options) {
  return with_public_errors([&] {
    if (!test) morph::fail("shrinking needs a test");
    if (options.jobs == 0 || options.repeat == 0) morph::fail("jobs and repeat must be at least 1");
    const morph::Log& steps = Access::content(log).log;
    const morph::Original start = original_for(original, steps, false);
    morph::ShrinkOptions chosen{.max_tests = options.max_tests, .jobs = options.jobs, .repeat = options.repeat};
    if (options.on_progress) {
      chosen.on_progress = [&](const morph::Variant& best, uint32_t /*tests*/) {
        options.on_progress(public_variant(original, start, best));
      };
    }
    morph::ShrinkResult found = morph::shrink(start, steps, test, chosen);
    ShrinkResult result{.tests = found.tests, .stopped_early = found.stopped_early, .flaky = found.flaky};
    if (found.start_is_interesting) result.best = public_variant(original, start, std::move(found.best));
    return result;
  });
}

}  // namespace spirv_morph
