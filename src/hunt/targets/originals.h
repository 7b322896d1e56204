#pragma once

#include "hunt/targets/target.h"

namespace morph::hunt {

// How an original fares on a target, over all its sets of inputs.
struct OriginalTrial {
  // On the set that fails, or else on the first.
  OriginalRun run;
  std::optional<Shader> failing;
  size_t failing_set = 0;
  // Those that its variants can be tested on.
  std::vector<size_t> usable_sets;
  // Over those. Nothing is counted for a target that gives no result.
  run::Coverage coverage;
  // Empty if nothing is lost.
  std::string set_aside_because;
};

OriginalTrial try_original(Target& target, const ShaderFile& file, const std::vector<run::Style>& input_sets);

}  // namespace morph::hunt
