#include "edit/precision.h"

#include <algorithm>
#include <set>

#include "ir/annotations.h"

namespace morph {

bool has_relaxed_member(Type type) {
  const auto relaxes_member = [](Inst decorate) {
    return decorate.is(spv::OpMemberDecorate) && decorate[2] == spv::DecorationRelaxedPrecision;
  };
  std::set<Id> seen;
  for (std::vector<Type> pending = {type}; !pending.empty();) {
    Type inner = pending.back();
    pending.pop_back();
    while (inner.is_array()) inner = inner.part();
    if (!inner.is_struct() || !seen.insert(inner.id()).second) continue;
    if (std::ranges::any_of(decorations(inner.module(), inner.id()), relaxes_member)) return true;
    for (uint32_t member = 0; member < inner.size(); ++member) pending.push_back(inner.part(member));
  }
  return false;
}

}  // namespace morph
