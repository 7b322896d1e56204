// Finding the steps that a test needs for their own sake.

#include "engine/search/search.h"
#include "engine/shrink/step_search.h"

namespace morph {
namespace {

constexpr uint32_t kMostCausesTried = 3;

// The length of the shortest prefix of `pool` that is interesting together with `anchor`.
size_t shortest_prefix(StepSearch& search, const Subset& anchor, const Subset& pool) {
  const auto with_prefix = [&](size_t length) {
    const Subset steps = common_to(search.kept, united(anchor, first_of(pool, length)));
    return search.graph.completed(steps, search.roots, search.kept);
  };
  std::vector<double> weights;
  for (const uint32_t index : pool) weights.push_back(search.graph.weight(index));
  Bisection bisection(weights);
  while (!bisection.is_done() && !search.tester.is_spent()) {
    const auto if_not = [&, ahead = bisection]() mutable -> std::optional<Question> {
      if (!ahead.is_done()) ahead.record(false);
      if (ahead.is_done()) return std::nullopt;
      return search.question_about(with_prefix(ahead.probe()).state.module.words());
    };
    bisection.record(search.attempt(with_prefix(bisection.probe()), if_not));
  }
  return bisection.length();
}

// Adds roots until `support`, the roots with what they need, is interesting alone.
void find_roots(StepSearch& search, const std::function<Subset()>& support) {
  while (!search.tester.is_spent()) {
    const Subset anchor = support();
    const Subset pool = without(search.kept, anchor);
    if (pool.empty() || (!search.roots.empty() && search.attempt(anchor))) return;
    const size_t length = shortest_prefix(search, anchor, pool);
    if (search.roots.empty() && length == 1 && search.attempt(Subset())) return;
    // If the step was skipped in the last candidate, that was a smaller one, so the loop still ends.
    search.roots = united(search.roots, common_to(search.kept, {pool[length - 1]}));
  }
}

// A root was needed when it was found, but perhaps only to undo or outweigh a step that has gone since.
bool drop_a_needless_root(StepSearch& search) {
  for (const uint32_t root : Subset(search.roots.rbegin(), search.roots.rend())) {
    const Subset others = search.graph.minimal(without(search.roots, {root}), search.kept);
    if (includes(others, {root}) || search.tester.is_spent()) continue;
    // The failure may lie in the steps that came with it.
    if (search.attempt(others) || search.attempt(without(search.kept, {root}))) {
      search.is_in_doubt = true;
      return true;
    }
  }
  return false;
}

void isolate_one_cause(StepSearch& search) {
  find_roots(search, [&] {
    const Subset with_makers = search.graph.with_makers(search.roots, search.kept);
    return search.graph.completed(with_makers, search.roots, search.kept).applied;
  });
  do {
    drop_all_but_roots(search);
  } while (drop_a_needless_root(search));
}

}  // namespace

void drop_all_but_roots(StepSearch& search) {
  find_roots(search, [&] { return search.graph.minimal(search.roots, search.kept); });
}

void find_cheapest_cause(StepSearch& search) {
  Subset others = search.graph.all();
  Subset best_kept = search.kept;
  Subset best_roots;
  for (uint32_t causes = 1;; ++causes) {
    isolate_one_cause(search);
    if (search.kept.size() <= best_kept.size()) {
      best_kept = search.kept;
      best_roots = search.roots;
    }
    if (causes == kMostCausesTried || best_kept.size() <= kFewEnoughSteps || search.roots.empty()) break;
    // Another cause shows if the log still fails without this one's last step.
    others = without(others, {search.roots.back()});
    search.roots.clear();
    if (!search.attempt(others)) break;
  }
  search.kept = best_kept;
  search.roots = best_roots;
}

}  // namespace morph
