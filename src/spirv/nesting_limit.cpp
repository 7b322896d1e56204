#include "spirv/nesting_limit.h"

#include <unordered_map>

#include "base/error.h"

namespace morph {

// A block comes after those that dominate it, so the first branch or merge to name it gives its depth.
void check_nesting_limit(std::span<const Word> module, std::string_view name) {
  std::unordered_map<Id, uint32_t> depths;
  uint32_t depth = 0;
  for (size_t at = kHeaderWords; at < module.size();) {
    const Word opcode = module[at] & spv::OpCodeMask;
    const size_t length = module[at] >> spv::WordCountShift;
    if (length == 0 || length > module.size() - at) return;
    const std::span<const Word> operands = module.subspan(at + 1, length - 1);
    at += length;
    if (operands.empty()) continue;
    if (opcode == spv::OpLabel) {
      depth = depths[operands[0]];
      if (depth > kMaxNesting)
        fail("{}: block %{} is nested deeper than the limit of {}", name, operands[0], kMaxNesting);
    } else if (opcode == spv::OpSelectionMerge || opcode == spv::OpLoopMerge) {
      depths.emplace(operands[0], depth++);
    } else if (opcode == spv::OpBranch) {
      depths.emplace(operands[0], depth);
    } else if (opcode == spv::OpBranchConditional && operands.size() >= 3) {
      for (const Id target : operands.subspan(1, 2)) depths.emplace(target, depth);
    } else if (opcode == spv::OpSwitch) {
      // With a 32-bit selector, every second word is a target. A wider one has only some of its cases counted.
      for (size_t word = 1; word < operands.size(); word += 2) depths.emplace(operands[word], depth);
    }
  }
}

}  // namespace morph
