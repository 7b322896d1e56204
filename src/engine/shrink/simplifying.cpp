// Replacing a step by a simpler one of its kind.

#include <algorithm>

#include "engine/search/search.h"
#include "engine/shrink/simpler_steps.h"
#include "engine/shrink/step_search.h"

namespace morph {
namespace {

// Tests the log with one step replaced, provided that no root is lost.
bool attempt_with(StepSearch& search, uint32_t index, pb::Transformation simpler) {
  pb::Transformation old = search.graph.replace(index, std::move(simpler));
  const StepGraph::Run run = search.graph.run(search.kept);
  const bool is_taken = includes(run.applied, united(search.roots, {index})) && search.attempt_if_valid(run);
  if (!is_taken) search.graph.replace(index, std::move(old));
  return is_taken;
}

bool cut_donated_body(StepSearch& search, uint32_t index) {
  const DonatedBody body(search.graph.step(index));
  Subset kept = body.parts();
  const auto keep = [&](const Subset& parts) {
    const Subset needed = body.with_needs(parts);
    if (needed != kept && !attempt_with(search, index, body.keeping(parts))) return false;
    kept = needed;
    return true;
  };
  for (Subset anchor = body.with_needs({}); !keep(anchor) && !search.tester.is_spent();) {
    const Subset pool = without(kept, anchor);
    Bisection bisection(pool.size());
    while (!bisection.is_done()) bisection.record(keep(united(anchor, first_of(pool, bisection.probe()))));
    anchor = body.with_needs(united(anchor, {pool[bisection.length() - 1]}));
  }
  return kept != body.parts();
}

bool shrink_region(StepSearch& search, uint32_t index) {
  const Subset before(search.kept.begin(), std::ranges::lower_bound(search.kept, index));
  const State state = search.graph.run(before).state;
  const auto is_taken = [&](const pb::Transformation& smaller) { return attempt_with(search, index, smaller); };
  bool changed = false;
  while (std::ranges::any_of(with_smaller_regions(state.module, search.graph.step(index)), is_taken)) changed = true;
  return changed;
}

}  // namespace

// Last first, so that a donated caller loses its calls before its callees are looked at.
bool simplify_steps(StepSearch& search) {
  bool changed = false;
  const Subset steps = search.kept;
  for (size_t at = steps.size(); at-- > 0 && !search.tester.is_spent();) {
    const uint32_t index = steps[at];
    const bool is_function = search.graph.step(index).has_add_function();
    const Subset needed = changed && is_function ? search.graph.minimal(search.roots, search.kept) : search.kept;
    if (!includes(needed, {index})) continue;
    changed |= is_function ? cut_donated_body(search, index) : shrink_region(search, index);
  }
  return changed;
}

}  // namespace morph
