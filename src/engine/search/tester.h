#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <unordered_map>

#include "spirv/words.h"

namespace morph {

struct TestLimits {
  uint32_t max_tests = UINT32_MAX;
  uint32_t jobs = 1;
  // A candidate is interesting if any of this many runs says so.
  uint32_t repeat = 1;
  // Stops the search, which then gives its best so far.
  const std::atomic<bool>* cancel = nullptr;
};

// Whether one candidate is interesting.
struct Question {
  // The same for candidates that are the same.
  uint64_t key = 0;
  std::function<bool()> ask;
};

uint64_t key_of_module(const Words& module);

// Asks each question at most once, and keeps count.
class Tester {
 public:
  // Gives, one at a time, the questions that would come next if the answer is no.
  using Lookahead = std::function<std::optional<Question>()>;

  explicit Tester(const TestLimits& limits) : limits_(limits) {}

  // Spare jobs ask what `if_not` gives meanwhile. That changes no answer and no count, so any number of jobs gives the
  // same result.
  bool is_interesting(const Question& question, const Lookahead& if_not = nullptr);
  // Asks again, whatever is known.
  bool retest(const Question& question);

  uint32_t tests() const { return tests_; }
  bool is_cancelled() const { return limits_.cancel != nullptr && *limits_.cancel; }
  // Once this holds, every candidate not yet tested counts as not interesting.
  bool is_spent() const { return (tests_ > 0 && tests_ >= limits_.max_tests) || is_cancelled(); }

 private:
  struct Answer {
    bool interesting = false;
    bool counted = false;
  };

  bool run(const Question& question) const;

  TestLimits limits_;
  std::unordered_map<uint64_t, Answer> answers_;
  uint32_t tests_ = 0;
};

}  // namespace morph
