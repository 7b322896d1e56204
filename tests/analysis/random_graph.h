#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/random.h"
#include "ir/module.h"
#include "spirv/tools.h"

namespace morph::test {

// An unstructured function: loops with several entries, equal targets and unreachable blocks all occur.
struct RandomGraph {
  explicit RandomGraph(uint64_t seed) {
    Random random(seed);
    successors.resize(random.between(2, 10));
    for (std::vector<uint32_t>& targets : successors) {
      targets.resize(random.pick({0U, 1U, 1U, 1U, 2U, 2U, 2U, 3U}));
      for (uint32_t& target : targets) target = random.between(1, size() - 1);
    }
  }

  uint32_t size() const { return static_cast<uint32_t>(successors.size()); }
  static Id label(uint32_t node) { return 100 + node; }

  // By plain search: whether a path leads from `from` to `to` without touching `avoided`.
  bool has_path(uint32_t from, uint32_t to, uint32_t avoided = UINT32_MAX) const {
    std::vector<bool> seen(size());
    for (std::vector<uint32_t> stack = {from}; !stack.empty();) {
      const uint32_t node = stack.back();
      stack.pop_back();
      if (node == avoided || seen[node]) continue;
      seen[node] = true;
      stack.insert(stack.end(), successors[node].begin(), successors[node].end());
    }
    return seen[to];
  }
  bool dominates(uint32_t a, uint32_t b) const { return has_path(0, b) && !has_path(0, b, a); }

  // A kernel with those blocks, in order. %3 is an integer type and %4 a constant of it.
  Module module() const {
    std::string text =
        "OpCapability Kernel OpCapability Addresses OpCapability Linkage OpMemoryModel Physical32 OpenCL\n"
        "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeInt 32 0 %4 = OpConstant %3 0\n"
        "%5 = OpTypeBool %6 = OpConstantTrue %5 %7 = OpFunction %1 None %2\n";
    for (uint32_t node = 0; node < size(); ++node) {
      const char* terminators[] = {"OpReturn", "OpBranch", "OpBranchConditional %6", "OpSwitch %4"};
      const std::vector<uint32_t>& targets = successors[node];
      text += fmt::format("%{} = OpLabel {}", label(node), terminators[targets.size()]);
      for (size_t i = 0; i < targets.size(); ++i) {
        text += fmt::format(" {} %{}\n", targets.size() == 3 && i > 0 ? std::to_string(i) : "", label(targets[i]));
      }
      text += '\n';
    }
    return Module(assemble("; Version: 1.0\n" + text + "OpFunctionEnd\n", "the graph"));
  }

  std::vector<std::vector<uint32_t>> successors;
};

}  // namespace morph::test
