// The search keeps a set of roots: steps that the test needs for their own sake. Bisecting finds one at a time, and
// whatever a root needs comes with it untested.

#include "engine/shrink/shrink.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "engine/shrink/bypass.h"
#include "engine/shrink/simpler_steps.h"
#include "engine/shrink/step_graph.h"
#include "engine/shrink/tester.h"
#include "engine/unbind.h"
#include "spirv/environment.h"

namespace morph {
namespace {

constexpr uint32_t kConfirmationsWhenInDoubt = 4;
constexpr uint32_t kMostCausesTried = 3;
// Steps. A result this short is not worth the tests of looking for another cause.
constexpr size_t kSmallEnough = 8;
// Bypassing replays the whole log for each step.
constexpr size_t kMostStepsToBypass = 150;

Subset first_of(const Subset& pool, size_t count) {
  return {pool.begin(), pool.begin() + static_cast<std::ptrdiff_t>(count)};
}

// Finds the shortest prefix of a list that is interesting, given that the whole list is.
class Bisection {
 public:
  explicit Bisection(const std::vector<double>& weights) : sums_(weights.size() + 1), high_(weights.size()) {
    std::partial_sum(weights.begin(), weights.end(), sums_.begin() + 1);
  }

  bool is_done() const { return high_ - low_ <= 1; }
  size_t length() const { return high_; }

  size_t probe() const {
    // Several items usually matter, so the last of them lies late until a probe has failed.
    const double share = low_ == 0 ? 0.62 : 0.5;
    const double target = sums_[low_] + share * (sums_[high_] - sums_[low_]);
    auto at = static_cast<size_t>(std::ranges::lower_bound(sums_, target) - sums_.begin());
    if (at > 0 && target - sums_[at - 1] < sums_[at] - target) --at;
    return std::clamp(at, low_ + 1, high_ - 1);
  }
  void record(bool interesting) { (interesting ? high_ : low_) = probe(); }

 private:
  std::vector<double> sums_;
  size_t low_ = 0;
  size_t high_;
};

class Shrinker {
 public:
  Shrinker(const Original& original, const Log& log, const InterestingnessTest& test, const ShrinkOptions& options)
      : original_(original),
        options_(options),
        graph_(starting_state(original, log), log),
        tester_(test, options),
        provenance_(replay(original, log, {.max_steps = 0}).variant.log.provenance()),
        first_overflow_id_(graph_.run({}).state.next_overflow_id) {}

  ShrinkResult run() {
    result_.start_steps = static_cast<uint32_t>(graph_.all().size());
    result_.start_is_interesting = attempt(graph_.all());
    if (result_.start_is_interesting) {
      find_cheapest_cause();
      if (simplify_steps()) drop_all_but_roots();
      bypass_scaffolding();
      result_.stopped_early = tester_.is_spent();
      confirm();
    }
    result_.tests = tester_.tests();
    return std::move(result_);
  }

 private:
  using Lookahead = std::function<std::optional<Words>()>;

  // Takes the subset as the new best if it is interesting.
  bool attempt(const Subset& subset) { return attempt(graph_.run(subset)); }

  bool attempt(const StepGraph::Run& run, const Lookahead& if_not = nullptr) {
    Words words = run.state.module.words();
    if (!tester_.is_interesting(words, if_not)) return false;
    kept_ = run.applied;
    roots_ = without(roots_, without(roots_, kept_));
    // While another cause is being tried, the best is still the one found before.
    if (result_.start_is_interesting && static_cast<int>(kept_.size()) > result_.best.log.transformation_size())
      return true;
    Log& log = result_.best.log = Log();
    for (const uint32_t index : kept_) *log.add_transformation() = graph_.step(index);
    *log.mutable_provenance() = provenance_;
    if (run.state.next_overflow_id != first_overflow_id_) {
      log.mutable_provenance()->set_first_overflow_id(first_overflow_id_);
    }
    result_.best.words = std::move(words);
    if (options_.on_progress) options_.on_progress(result_.best, tester_.tests());
    return true;
  }

  // A log can hold several causes of one failure, and the first that is found need not be the smallest.
  void find_cheapest_cause() {
    Subset others = graph_.all();
    Subset best_kept = kept_;
    Subset best_roots;
    for (uint32_t causes = 1;; ++causes) {
      find_roots([&] { return graph_.completed(graph_.with_makers(roots_, kept_), roots_, kept_).applied; });
      do {
        drop_all_but_roots();
      } while (drop_a_needless_root());
      if (kept_.size() <= best_kept.size()) std::tie(best_kept, best_roots) = std::tie(kept_, roots_);
      if (causes == kMostCausesTried || best_kept.size() <= kSmallEnough || roots_.empty()) break;
      others = without(others, {roots_.back()});
      roots_.clear();
      if (!attempt(others)) break;
    }
    kept_ = best_kept;
    roots_ = best_roots;
  }

  // Adds roots until `support`, the roots with what they need, is interesting alone.
  void find_roots(const std::function<Subset()>& support) {
    while (!tester_.is_spent()) {
      const Subset anchor = support();
      const Subset pool = without(kept_, anchor);
      if (pool.empty() || (!roots_.empty() && attempt(anchor))) return;
      std::vector<double> weights;
      for (const uint32_t index : pool) weights.push_back(graph_.weight(index));
      const auto candidate = [&](size_t length) {
        return graph_.completed(without(kept_, without(kept_, united(anchor, first_of(pool, length)))), roots_, kept_);
      };
      Bisection search(weights);
      while (!search.is_done() && !tester_.is_spent()) {
        search.record(attempt(candidate(search.probe()), [&, ahead = search]() mutable -> std::optional<Words> {
          if (!ahead.is_done()) ahead.record(false);
          if (ahead.is_done()) return std::nullopt;
          return candidate(ahead.probe()).state.module.words();
        }));
      }
      if (roots_.empty() && search.length() == 1 && attempt(Subset())) return;
      // If the step was skipped in the last candidate, that was a smaller one, so the loop still ends.
      if (includes(kept_, {pool[search.length() - 1]})) roots_ = united(roots_, {pool[search.length() - 1]});
    }
  }

  void drop_all_but_roots() {
    find_roots([&] { return graph_.minimal(roots_, kept_); });
  }

  // A root was needed when it was found, but perhaps only to undo or outweigh a step that has gone since.
  bool drop_a_needless_root() {
    for (const uint32_t root : Subset(roots_.rbegin(), roots_.rend())) {
      const Subset others = graph_.minimal(without(roots_, {root}), kept_);
      if (includes(others, {root}) || tester_.is_spent()) continue;
      // The failure may lie in the steps that came with it.
      if (attempt(others) || attempt(without(kept_, {root}))) return in_doubt_ = true;
    }
    return false;
  }

  // Tests the log with one step replaced, provided that no root is lost and the module is valid.
  bool attempt_with(uint32_t index, pb::Transformation simpler) {
    pb::Transformation old = graph_.replace(index, std::move(simpler));
    const StepGraph::Run run = graph_.run(kept_);
    const bool taken = includes(run.applied, united(roots_, {index})) &&
                       !variant_error(run.state.module.words(), original_.validator) && attempt(run);
    if (!taken) graph_.replace(index, std::move(old));
    return taken;
  }

  bool cut_donated_body(uint32_t index) {
    const DonatedBody body(graph_.step(index));
    bool changed = false;
    Subset kept = body.parts();
    const auto keep = [&](const Subset& parts) {
      const Subset needed = body.with_needs(parts);
      if (needed == kept) return true;
      if (!attempt_with(index, body.keeping(parts))) return false;
      kept = needed;
      return changed = true;
    };
    for (Subset anchor = body.with_needs({}); !keep(anchor) && !tester_.is_spent();) {
      const Subset pool = without(kept, anchor);
      Bisection search(std::vector<double>(pool.size(), 1));
      while (!search.is_done()) search.record(keep(united(anchor, first_of(pool, search.probe()))));
      anchor = body.with_needs(united(anchor, {pool[search.length() - 1]}));
    }
    return changed;
  }

  bool shrink_region(uint32_t index) {
    const Subset before(kept_.begin(), std::ranges::lower_bound(kept_, index));
    const State state = graph_.run(before).state;
    const auto takes_one = [&] {
      return std::ranges::any_of(with_smaller_regions(state.module, graph_.step(index)),
                                 [&](const pb::Transformation& smaller) { return attempt_with(index, smaller); });
    };
    bool changed = false;
    while (takes_one()) changed = true;
    return changed;
  }

  // Last first, so that a donated caller loses its calls before its callees are looked at.
  bool simplify_steps() {
    bool changed = false;
    const Subset steps = kept_;
    for (size_t at = steps.size(); at-- > 0 && !tester_.is_spent();) {
      const uint32_t index = steps[at];
      const bool is_function = graph_.step(index).has_add_function();
      if (!includes(changed && is_function ? graph_.minimal(roots_, kept_) : kept_, {index})) continue;
      changed |= is_function ? cut_donated_body(index) : shrink_region(index);
    }
    return changed;
  }

  // Tests the log with every step of `scaffolding` bypassed that can be. Whether any was.
  bool attempt_bypassing(const Subset& scaffolding, Reach reach) {
    const StepGraph before = graph_;
    Subset rest = kept_;
    for (size_t at = scaffolding.size(); at-- > 0;) {
      if (includes(rest, {scaffolding[at]}) && bypass(graph_, rest, roots_, scaffolding[at], reach)) {
        rest = without(rest, {scaffolding[at]});
      }
    }
    const StepGraph::Run run = graph_.run(rest);
    const bool taken =
        rest.size() < kept_.size() && !variant_error(run.state.module.words(), original_.validator) && attempt(run);
    if (!taken) graph_ = before;
    return taken;
  }

  // Steps that are kept only because a root names what they made: all at once if the test allows, else in halves.
  void bypass_scaffolding() {
    if (kept_.size() > kMostStepsToBypass) return;
    for (std::vector<Subset> groups = {without(kept_, roots_)}; !groups.empty() && !tester_.is_spent();) {
      const Subset group = without(groups.back(), without(groups.back(), kept_));
      groups.pop_back();
      if (group.empty() || attempt_bypassing(group, Reach::Near) || group.size() == 1 || kept_.size() <= kSmallEnough)
        continue;
      groups.push_back(first_of(group, group.size() / 2));
      groups.push_back(without(group, groups.back()));
    }
    // Most bugs do not survive a move, so this gets one test.
    if (!tester_.is_spent()) attempt_bypassing(without(kept_, roots_), Reach::Anywhere);
  }

  void confirm() {
    const uint32_t times =
        in_doubt_ ? std::max(kConfirmationsWhenInDoubt, options_.confirmations) : options_.confirmations;
    for (uint32_t i = 0; i < times && !result_.flaky && !tester_.is_spent(); ++i) {
      result_.flaky = !tester_.retest(result_.best.words) && !(options_.cancel != nullptr && *options_.cancel);
    }
  }

  const Original& original_;
  const ShrinkOptions& options_;
  StepGraph graph_;
  Tester tester_;
  pb::Provenance provenance_;
  // Fixed by the whole log, so that a step draws the same ids whichever others are dropped.
  Id first_overflow_id_;
  Subset kept_;
  Subset roots_;
  bool in_doubt_ = false;
  ShrinkResult result_;
};

}  // namespace

ShrinkResult shrink(const Original& original, const Log& log, const InterestingnessTest& test,
                    const ShrinkOptions& options) {
  ShrinkResult result = Shrinker(original, log, test, options).run();
  if (drop_unused_run_facts(original, result.best) && options.on_progress)
    options.on_progress(result.best, result.tests);
  return result;
}

}  // namespace morph
