#pragma once

#include "engine/search/tester.h"
#include "engine/shrink/shrink.h"
#include "engine/shrink/step_graph.h"

namespace morph {

// What the phases of one shrink share. Its roots are the steps that the test needs for their own sake. Bisecting finds
// one at a time, and whatever a root needs comes with it untested.
class StepSearch {
 public:
  StepSearch(const Original& original, const Log& log, const InterestingnessTest& test, const ShrinkOptions& options);

  // Each makes the steps the kept ones if their variant is interesting, and says whether it was.
  bool attempt(const Subset& subset) { return attempt(graph.run(subset)); }
  bool attempt(const StepGraph::Run& run, const Tester::Lookahead& if_not = nullptr);
  // For steps that have been rewritten, and so may no longer give a valid module.
  bool attempt_if_valid(const StepGraph::Run& run);

  Question question_about(Words module) const;
  // The shortest interesting variant so far. While another cause is being tried, that is not the kept one.
  const Variant& best() const { return best_; }

  StepGraph graph;
  Tester tester;
  Subset kept;
  Subset roots;
  // The answers contradicted each other, as those of a flaky test would.
  bool is_in_doubt = false;

 private:
  void take_as_best(const StepGraph::Run& run, Words words);

  const Original& original_;
  const InterestingnessTest& test_;
  const ShrinkOptions& options_;
  pb::Provenance provenance_;
  // Fixed by the whole log, so that a step draws the same ids whichever others are dropped.
  Id first_overflow_id_;
  Variant best_;
};

// Steps. A result this short is not worth the tests of looking for a shorter one in another way.
constexpr size_t kFewEnoughSteps = 8;

// The phases, in their order.

// A log can hold several causes of one failure, and the first that is found need not be the smallest.
void find_cheapest_cause(StepSearch& search);
// Cuts donated functions and regions down. Whether any changed.
bool simplify_steps(StepSearch& search);
void drop_all_but_roots(StepSearch& search);
// Removes steps that are kept only because a root names what they made.
void bypass_scaffolding(StepSearch& search);

}  // namespace morph
