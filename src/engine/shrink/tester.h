#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/shrink/shrink.h"

namespace morph {

// Runs the interestingness test, at most once for each module.
class Tester {
 public:
  Tester(const InterestingnessTest& test, const ShrinkOptions& options) : test_(test), options_(options) {}

  // `if_not` gives, one at a time, the modules that would be asked about next if this one is not interesting. Spare
  // jobs test those meanwhile. That changes no answer and no count, so any number of jobs gives the same result.
  bool is_interesting(const Words& module, const std::function<std::optional<Words>()>& if_not = nullptr);
  // Tests it again, whatever is known.
  bool retest(const Words& module);

  uint32_t tests() const { return tests_; }
  // Once this holds, every module not yet tested counts as not interesting.
  bool is_spent() const;

 private:
  struct Answer {
    bool interesting = false;
    bool counted = false;
  };

  bool run(const Words& module) const;

  const InterestingnessTest& test_;
  const ShrinkOptions& options_;
  std::unordered_map<uint64_t, Answer> answers_;
  uint32_t tests_ = 0;
};

}  // namespace morph
