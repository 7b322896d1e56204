// Choosing which steps to bypass.

#include "engine/shrink/bypass.h"
#include "engine/shrink/step_search.h"

namespace morph {
namespace {

// Bypassing replays the whole log for each step.
constexpr size_t kMostStepsToBypass = 150;

// Tests the log with every step of `scaffolding` bypassed that can be. Whether any was.
bool attempt_bypassing(StepSearch& search, const Subset& scaffolding, Reach reach) {
  const StepGraph before = search.graph;
  Subset rest = search.kept;
  for (size_t at = scaffolding.size(); at-- > 0;) {
    const uint32_t step = scaffolding[at];
    if (includes(rest, {step}) && bypass(search.graph, rest, search.roots, step, reach)) rest = without(rest, {step});
  }
  const bool is_taken = rest.size() < search.kept.size() && search.attempt_if_valid(search.graph.run(rest));
  if (!is_taken) search.graph = before;
  return is_taken;
}

}  // namespace

// All at once if the test allows, and otherwise in halves.
void bypass_scaffolding(StepSearch& search) {
  if (search.kept.size() > kMostStepsToBypass) return;
  std::vector<Subset> groups = {without(search.kept, search.roots)};
  while (!groups.empty() && !search.tester.is_spent()) {
    const Subset group = common_to(groups.back(), search.kept);
    groups.pop_back();
    if (group.empty() || attempt_bypassing(search, group, Reach::Near)) continue;
    if (group.size() == 1 || search.kept.size() <= kFewEnoughSteps) continue;
    const Subset first_half = first_of(group, group.size() / 2);
    groups.insert(groups.end(), {first_half, without(group, first_half)});
  }
  // Most bugs do not survive a move, so this gets one test.
  if (!search.tester.is_spent()) attempt_bypassing(search, without(search.kept, search.roots), Reach::Anywhere);
}

}  // namespace morph
