#include "hunt/campaign/shapes.h"

#include <algorithm>

#include "analysis/control_flow.h"

namespace morph::hunt {
namespace {

constexpr uint32_t kOperandsInAShape = 2;
constexpr size_t kManyPredecessors = 3;

uint64_t shape_of(Inst inst) {
  Words shape = {inst.opcode(), inst.type().opcode()};
  for (uint32_t word = 0; word < std::min(inst.size(), kOperandsInAShape); ++word) {
    if (inst.is_id(word)) shape.push_back(inst.def(word).opcode());
  }
  return hash_words(shape);
}

Word exit_of(Block block) { return Word{block.merge().opcode()} << 16 | Word{block.terminator().opcode()}; }

uint64_t shape_of(Block block) {
  Words shape;
  for (const Block source : predecessors(block)) shape.push_back(exit_of(source));
  std::ranges::sort(shape);
  shape.resize(kManyPredecessors);
  shape.insert(shape.end(), {block.label().next().is(spv::OpPhi), exit_of(block), exit_of(block.merge_block()),
                             exit_of(block.continue_target())});
  return hash_words(shape);
}

}  // namespace

std::vector<uint64_t> shapes_of(const Words& words) {
  const Module module(words);
  std::vector<uint64_t> shapes;
  for (const Function function : module.functions()) {
    for (const Block block : function.blocks()) {
      shapes.push_back(shape_of(block));
      for (const Inst inst : block.insts()) shapes.push_back(shape_of(inst));
    }
  }
  std::ranges::sort(shapes);
  shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
  return shapes;
}

}  // namespace morph::hunt
