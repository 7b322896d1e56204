#pragma once

#include <vector>

#include "engine/shrink/step_graph.h"

namespace morph {

// The same step on smaller regions, smallest first. `module` is what it applies to. Empty for other kinds.
std::vector<pb::Transformation> with_smaller_regions(const Module& module, const pb::Transformation& step);

// The body of a donated function, from which parts can be cut.
class DonatedBody {
 public:
  explicit DonatedBody(pb::Transformation step);

  // The instructions that can be kept or cut. A merge instruction stands for its whole construct.
  const Subset& parts() const { return parts_; }
  // Those parts, what they use, and the control flow around them.
  Subset with_needs(const Subset& kept) const;
  // The step with only the parts in with_needs(kept). The function is usually valid, but not always.
  pb::Transformation keeping(const Subset& kept) const;

 private:
  struct Line {
    spv::Op opcode = spv::OpNop;
    // Positions: of its block's label, and of the definitions of its operands.
    uint32_t block = 0;
    Subset uses;
    // The merge instruction of the innermost construct around it, or 0.
    uint32_t construct = 0;
  };

  std::vector<bool> needed_lines(const Subset& kept) const;

  pb::Transformation step_;
  std::vector<Line> lines_;
  Subset parts_;
};

}  // namespace morph
