#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analysis/control_flow.h"

namespace morph {

// A two-way selection whose arms are straight lines.
struct Diamond {
  // Nothing for any other shape. `header` is reachable, and so is its merge block.
  static std::optional<Diamond> at(const ControlFlow& flow, Block header);

  Block header;
  // Where the arms meet: the merge block, or one that leads to it.
  Block join;
  // The blocks that run if the condition is false, and those that run if it is true. Both are empty if the two targets
  // are the same.
  std::array<std::vector<Block>, 2> arms;

  const std::vector<Block>& arm(bool condition) const { return arms[condition ? 1 : 0]; }
  // The join's predecessor on that side.
  Block end_of_arm(bool condition) const { return arm(condition).empty() ? header : arm(condition).back(); }
  bool has_one_target() const { return arms[0].empty() && arms[1].empty(); }
};

}  // namespace morph
