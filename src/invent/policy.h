#pragma once

#include "base/random.h"
#include "invent/invent.h"
#include "invent/model/types.h"

namespace morph::invent {

// Rows of a table, each with its chance.
class Weights {
 public:
  void add(uint32_t weight) { sums_.push_back(total() + weight); }
  uint32_t total() const { return sums_.empty() ? 0 : sums_.back(); }
  // Some row has a weight.
  size_t draw(Random& random) const;

 private:
  std::vector<uint32_t> sums_;
};

// The habits of one shader. Each keeps to a few types and favours a few operations, so that a compiler's rule that
// needs three particular instructions in a row is met far more often than under an even draw.
struct Policy {
  Stage stage = Stage::Compute;
  Word version = 0;
  FeatureSet features;
  uint32_t instructions = 0;
  std::vector<std::string> avoided_operations;

  // Drawn from evenly, so a repeat is a weight.
  std::vector<uint32_t> int_widths;
  std::vector<uint32_t> float_widths;
  std::vector<uint32_t> lanes;

  // All of these are percentages. Of numbers:
  uint32_t floats = 0;
  uint32_t signed_ints = 0;
  uint32_t small_ints = 0;
  uint32_t ragged_floats = 0;
  // Of operands:
  uint32_t mixed_signs = 0;
  uint32_t constants = 0;
  uint32_t repeats = 0;
  uint32_t dynamic_indices = 0;
  // Of constants:
  uint32_t nulls = 0;
  uint32_t specialised = 0;
  // Of inputs:
  uint32_t uniform_inputs = 0;
  // Of values:
  uint32_t spills = 0;
  uint32_t direct_stores = 0;
  // Of instructions that can take a hint or a decoration:
  uint32_t hints = 0;

  // How many operations deep an operand may be made to order, and how deep constructs nest.
  uint32_t operand_depth = 0;
  uint32_t nesting = 0;
  uint32_t most_points = 0;

  bool has(Feature feature) const { return features.has(feature); }
  bool has_version(Word minor) const { return version >= spirv_version(1, minor); }
};

Policy draw_policy(const Options& options, Random& random);

}  // namespace morph::invent
