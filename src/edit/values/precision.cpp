#include "edit/values/precision.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/annotations.h"
#include "ir/constants.h"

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

bool is_relaxed_at(Inst variable, const Words& path) {
  const Module& module = variable.module();
  Type type = variable.type().pointee();
  for (const Word index : path) {
    if (type.is_struct() && member_decoration(module, type.id(), index, spv::DecorationRelaxedPrecision)) return true;
    type = type.part(index);
  }
  return decoration(module, variable.id(), spv::DecorationRelaxedPrecision).has_value();
}

bool survives_relaxing(Inst constant) {
  const Type type = constant.type();
  const uint64_t bits = constant[0];
  if (type.width() != 32 || bits == 0) return true;
  if (type.is_int()) return type.is_signed() ? sign_extend(bits, 16) == sign_extend(bits, 32) : bits <= width_mask(16);
  // Ten of the 23 bits of the fraction are kept.
  const double magnitude = std::abs(float_value(bits, 32));
  return (bits & width_mask(13)) == 0 && magnitude >= 0x1p-14 && magnitude < 0x1p14;
}

}  // namespace morph
