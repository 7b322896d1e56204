#include "hunt/soak/soak.h"

#include <algorithm>

#include "analysis/image_values.h"
#include "analysis/verifier.h"
#include "base/error.h"
#include "base/random.h"
#include "engine/search/search.h"
#include "kinds/registry.h"
#include "log/fields.h"
#include "log/log_file.h"
#include "run/run_facts.h"
#include "run/subject.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

using Agreement = run::Comparison::Verdict;

Log subsequence_of(const Log& log, Random& random) {
  const uint32_t kept_percent = random.pick({50U, 80U, 92U, 98U});
  Log thinned;
  *thinned.mutable_provenance() = log.provenance();
  for (const pb::Transformation& step : log.transformation()) {
    if (random.percent(kept_percent)) *thinned.add_transformation() = step;
  }
  return thinned;
}

Log corrupted(Log log, Id bound, Random& random) {
  for (pb::Transformation& step : *log.mutable_transformation()) {
    const std::vector<NumberField> numbers = random.percent(15) ? number_fields(step) : std::vector<NumberField>();
    if (numbers.empty()) continue;
    const NumberField number = random.pick(numbers);
    const uint32_t old = number.get();
    number.set(random.pick({0U, old + 1, old - 1, random.below(8), random.below(bound), random.below(old + 1ULL),
                            random.pick(numbers).get(), random.word()}));
  }
  return log;
}

class SoakRun {
 public:
  SoakRun(Original original, const SoakOptions& options) : original_(std::move(original)), options_(options) {
    expected_.status = run::Status::Inconclusive;
    try {
      inputs_ = run::bind_to_made_up_inputs(original_, options.generate.seed, options.size);
    } catch (const Error&) {
      // Its inputs would pass the limit, so its variants are only validated.
      return;
    }
    if (options.interpret)
      expected_ = run::interpret(original_.state.module, inputs_, {.subject = run::Subject::Original});
    if (expected_.status == run::Status::Result && options.generate.seed % 2 == 1) run::bind_to_run(original_, inputs_);
  }

  SoakTally run() {
    const Variant variant = generate(original_, options_.generate);
    count_kinds(variant.log);
    const Replay again = replay(original_, decode_log(variant.log.SerializeAsString(), "the log"));
    ++tally_.variants;
    if (original_.state.module.words() != original_.words) {
      tally_.faults.push_back({options_.generate.seed, "the original is not written back word for word", {}});
    } else if (variant.log.transformation().empty()) {
      tally_.faults.push_back({options_.generate.seed, "the variant has no step", variant.log});
    } else if (again.variant.words != variant.words || !again.skipped.empty()) {
      tally_.faults.push_back({options_.generate.seed, "the log does not replay to the variant", variant.log});
    } else if (examine(again, true)) {
      Random random(~options_.generate.seed);
      for (; tally_.subsequences < options_.subsequences; ++tally_.subsequences) {
        examine(replay(original_, subsequence_of(variant.log, random)), true);
      }
      for (; tally_.corruptions < options_.corruptions; ++tally_.corruptions) {
        examine(replay(original_, corrupted(variant.log, again.state.module.bound(), random)), false);
      }
    }
    return std::move(tally_);
  }

 private:
  void count_kinds(const Log& log) {
    for (const pb::Transformation& step : log.transformation()) ++tally_.steps_by_kind[kind_of(step)->name];
    tally_.kinds_in_variant.push_back(static_cast<uint32_t>(std::ranges::count_if(
        tally_.steps_by_kind, [](const auto& entry) { return !kind_named(entry.first)->kind->info.prepares; })));
  }

  run::Comparison judge(const Replay& result, bool runs) const {
    if (const auto error = verification_error(result.state.module, result.state.analyses))
      return {Agreement::Different, "broken IR: " + *error};
    if (const auto error = variant_error(result.variant.words, original_.validator)) {
      return {Agreement::Different, "invalid: " + *error};
    }
    if (const auto error = stray_image_error(result.state.module, original_.state.module)) {
      return {Agreement::Different, "invalid: " + *error};
    }
    if (!runs || expected_.status != run::Status::Result) return {Agreement::Inconclusive};
    return run::judge_variant(result.state, inputs_, expected_);
  }

  // Returns whether it is free of faults.
  bool examine(const Replay& result, bool runs) {
    const run::Comparison comparison = judge(result, runs);
    if (comparison.verdict == Agreement::Different) {
      report(result.variant.log, runs);
      return false;
    }
    if (comparison.verdict == Agreement::Same) {
      ++tally_.judged;
      if (options_.driver) compare_on_driver(result.variant);
    }
    return true;
  }

  // A fault may lie in the facts, so each candidate is judged with its state, which shrink() does not give.
  void report(const Log& log, bool runs) {
    const auto replayed = [&](const Subset& steps) {
      Log part;
      *part.mutable_provenance() = log.provenance();
      for (const uint32_t index : steps) *part.add_transformation() = log.transformation(static_cast<int>(index));
      return replay(original_, part);
    };
    const Replay least =
        replayed(needed_items(static_cast<size_t>(log.transformation_size()), [&](const Subset& steps) {
          return judge(replayed(steps), runs).verdict == Agreement::Different;
        }));
    tally_.faults.push_back({options_.generate.seed, judge(least, runs).detail, least.variant.log});
  }

  void compare_on_driver(const Variant& variant) {
    if (!on_driver_) on_driver_ = options_.driver(original_.words, inputs_);
    if (on_driver_->status != run::Status::Result) return;
    const run::Outcome actual = options_.driver(variant.words, inputs_);
    const run::Comparison comparison =
        run::compare(*on_driver_, actual, inputs_, run::Strictness::WithinBounds, &expected_);
    if (comparison.verdict == Agreement::Same) ++tally_.driver_agreed;
    if (comparison.verdict == Agreement::Different || actual.status != run::Status::Result) {
      tally_.driver_differences.push_back({options_.generate.seed, comparison.detail, variant.log});
    }
  }

  Original original_;
  const SoakOptions& options_;
  run::Inputs inputs_;
  run::Outcome expected_;
  std::optional<run::Outcome> on_driver_;
  SoakTally tally_;
};

}  // namespace

void SoakTally::add(const SoakTally& other) {
  variants += other.variants;
  subsequences += other.subsequences;
  corruptions += other.corruptions;
  judged += other.judged;
  driver_agreed += other.driver_agreed;
  driver_differences.insert(driver_differences.end(), other.driver_differences.begin(), other.driver_differences.end());
  faults.insert(faults.end(), other.faults.begin(), other.faults.end());
  for (const auto& [kind, steps] : other.steps_by_kind) steps_by_kind[kind] += steps;
  kinds_in_variant.insert(kinds_in_variant.end(), other.kinds_in_variant.begin(), other.kinds_in_variant.end());
}

SoakTally soak(Original original, const SoakOptions& options) { return SoakRun(std::move(original), options).run(); }

}  // namespace morph::hunt
