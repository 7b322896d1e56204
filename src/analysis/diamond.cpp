#include "analysis/diamond.h"

#include <algorithm>

namespace morph {

std::optional<Diamond> Diamond::at(const ControlFlow& flow, Block header) {
  const Inst branch = header.terminator();
  // A conditional branch out of the selection is legal only while its target is a merge block.
  const auto may_stay = [&](Block from) {
    const Inst edge = from.terminator();
    return from == header || edge.is(spv::OpBranch) || (edge.is(spv::OpBranchConditional) && edge[1] == edge[2]) ||
           flow.structurally_dominates(header.merge_block(), from);
  };
  if (!std::ranges::all_of(predecessors(header.merge_block()), may_stay)) return std::nullopt;
  if (branch[1] == branch[2]) return Diamond{header, branch.def(1).block(), {}};

  Diamond diamond{header, header.merge_block(), {}};
  std::vector<Block> before = predecessors(diamond.join);
  while (before.size() == 1 && before.front() != header) {
    diamond.join = before.front();
    before = predecessors(diamond.join);
  }
  if (before.size() != 2) return std::nullopt;
  for (const uint32_t side : {0U, 1U}) {
    for (Block block = branch.def(2 - side).block(); block != diamond.join; block = block.terminator().def(0).block()) {
      if (block.merge() || !block.terminator().is(spv::OpBranch) || predecessors(block).size() != 1)
        return std::nullopt;
      diamond.arms[side].push_back(block);
    }
  }
  return diamond;
}

}  // namespace morph
