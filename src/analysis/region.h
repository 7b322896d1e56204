#pragma once

#include <optional>
#include <vector>

#include "analysis/analyses.h"
#include "analysis/edges.h"

namespace morph {

// The blocks on the paths from one block to another. Good until control flow next changes.
class Region {
 public:
  // Nothing unless every path from `entry` comes to `exit` before it leaves the function.
  static std::optional<Region> between(Block entry, Block exit);

  Block entry() const { return entry_; }
  Block exit() const { return exit_; }
  // In layout order.
  const std::vector<Block>& blocks() const { return blocks_; }
  bool contains(Block block) const;
  // All but the labels, in layout order.
  std::vector<Inst> insts() const;

  // Edges from outside, unreachable blocks included, lead to the entry alone, and none from inside does.
  bool has_single_entry() const;
  // A header is inside exactly if its merge block and continue target are. The exit's own construct is not counted.
  bool holds_whole_constructs() const;

  // The exit's merge instruction and terminator lead out of the region, and so they count as outside it.
  bool holds(Inst inst) const;
  // The uses of a result by code that the region does not hold.
  std::vector<Use> uses_outside(Inst def) const;
  // The function's parameters and results that are defined outside and used inside, in the order of their definitions.
  std::vector<Inst> inputs() const;
  // The results that are defined inside and used outside, in layout order.
  std::vector<Inst> outputs() const;

 private:
  Block entry_;
  Block exit_;
  std::vector<Block> blocks_;
};

// Whether the block or a callee has an instruction whose result depends on which invocations reach it together.
bool is_convergent(const Analyses& analyses, Block block);

// The block that every edge into this one comes from. Nothing if there are none, or several.
Block only_predecessor(Block block);

}  // namespace morph
