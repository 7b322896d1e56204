#include "spirv/declaration_limits.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "spirv/grammar.h"

namespace morph {
namespace {

struct Extent {
  uint32_t depth = 0;
  uint64_t types = 0;
};

class Extents {
 public:
  explicit Extents(std::string_view name) : name_(name) {}

  void add(Word opcode, std::span<const Word> words) {
    // Nothing walks through a pointer that may close a cycle, so it keeps the extent that it gets here.
    if (opcode == spv::OpTypeForwardPointer && !words.empty()) by_id_.emplace(words[0], Extent{1, 1});
    const OpInfo* info = op_info(opcode);
    if (info == nullptr || !info->has_result) return;
    const size_t first_operand = info->has_type ? 2 : 1;
    if (words.size() < first_operand) return;
    const Id id = words[first_operand - 1];
    Extent extent = sum_of_parts(opcode, words.subspan(first_operand));
    extent = {extent.depth + 1, info->has_type ? 0 : extent.types + 1};
    if (extent.depth > kMaxDeclarationDepth) {
      fail("{}: %{} is nested deeper than the limit of {}", name_, id, kMaxDeclarationDepth);
    }
    if (extent.types > kMaxUnfoldedTypes) {
      fail("{}: the type %{} unfolds to more than the limit of {} types", name_, id, kMaxUnfoldedTypes);
    }
    by_id_.emplace(id, extent);
  }

 private:
  Extent sum_of_parts(Word opcode, std::span<const Word> operands) {
    roles_.resize(operands.size());
    classify_operands(opcode, operands, {}, roles_);
    Extent sum;
    for (size_t word = 0; word < operands.size(); ++word) {
      const auto part = roles_[word] == Role::Id ? by_id_.find(operands[word]) : by_id_.end();
      if (part != by_id_.end()) sum = {std::max(sum.depth, part->second.depth), sum.types + part->second.types};
    }
    return sum;
  }

  std::string_view name_;
  std::unordered_map<Id, Extent> by_id_;
  std::vector<Role> roles_;
};

}  // namespace

void check_declaration_limits(std::span<const Word> module, std::string_view name) {
  Extents extents(name);
  for (size_t at = kHeaderWords; at < module.size();) {
    const Word opcode = module[at] & spv::OpCodeMask;
    const size_t length = module[at] >> spv::WordCountShift;
    if (opcode == spv::OpFunction || length == 0 || length > module.size() - at) return;
    // The validator lets some of these pass, and no kind could tell such a type from the signed one.
    if (opcode == spv::OpTypeInt && length == 4 && module[at + 3] > 1) {
      fail("{}: the integer type %{} has the signedness {}, not 0 or 1", name, module[at + 1], module[at + 3]);
    }
    // Debug information is never walked, and its chains can be long.
    if (opcode != spv::OpExtInst) extents.add(opcode, module.subspan(at + 1, length - 1));
    at += length;
  }
}

}  // namespace morph
