#include "analysis/type_traits.h"

#include <algorithm>

#include "ir/annotations.h"

namespace morph {
namespace {

constexpr uint64_t kManyScalars = 1 << 30;

uint32_t distinct_parts(Type type) {
  if (type.is_struct()) return type.size();
  return type.part() ? 1 : 0;
}

TypeTraits traits_of_shell(Type type) {
  const Module& module = type.module();
  TypeTraits traits;
  traits.pointer = type.is_pointer();
  traits.runtime_sized = type.is(spv::OpTypeRuntimeArray);
  traits.opaque = !type.is_scalar() && !type.is_composite() && !traits.pointer && !traits.runtime_sized;
  traits.specialised = type.is_array() && type.part_count() == 0;
  traits.storage_only = (type.is_int() && !computes_with_int(module, type.width())) ||
                        (type.is_float() && !computes_with_float(module, type.width()));
  traits.has_float = type.is_float();
  traits.has_bool = type.is_bool();
  traits.scalars = type.is_scalar() ? 1 : 0;
  traits.depth = 1;
  for (const Inst inst : decorations(module, type.id())) {
    const Word which = inst[inst.is(spv::OpMemberDecorate, spv::OpMemberDecorateString) ? 2 : 1];
    traits.interface |=
        which == spv::DecorationBlock || which == spv::DecorationBufferBlock || which == spv::DecorationBuiltIn;
    traits.explicit_layout |= which == spv::DecorationOffset || which == spv::DecorationArrayStride;
  }
  return traits;
}

void include_part(TypeTraits& whole, const TypeTraits& part, uint64_t copies) {
  whole.opaque |= part.opaque;
  whole.pointer |= part.pointer;
  whole.runtime_sized |= part.runtime_sized;
  whole.specialised |= part.specialised;
  whole.interface |= part.interface;
  whole.explicit_layout |= part.explicit_layout;
  whole.storage_only |= part.storage_only;
  whole.has_float |= part.has_float;
  whole.has_bool |= part.has_bool;
  whole.scalars = static_cast<uint32_t>(std::min(kManyScalars, whole.scalars + part.scalars * copies));
  whole.depth = std::max(whole.depth, part.depth + 1);
}

}  // namespace

TypeTraits TypeTraitsCache::of(Type type) {
  if (!type) return {.opaque = true};
  if (type.index() < traits_.size() && traits_[type.index()].depth != 0) return traits_[type.index()];
  const auto known = [&](Type part) { return part.index() < traits_.size() && traits_[part.index()].depth != 0; };
  for (std::vector<Type> pending = {type}; !pending.empty();) {
    const Type top = pending.back();
    const size_t waiting = pending.size();
    for (uint32_t i = 0; i < distinct_parts(top); ++i) {
      if (top.part(i) && !known(top.part(i))) pending.push_back(top.part(i));
    }
    if (pending.size() != waiting) continue;
    pending.pop_back();
    TypeTraits traits = traits_of_shell(top);
    for (uint32_t i = 0; i < distinct_parts(top); ++i) {
      include_part(traits, of(top.part(i)), top.is_struct() ? 1 : std::max(1U, top.part_count()));
    }
    if (top.index() >= traits_.size()) traits_.resize(top.module().inst_rows());
    traits_[top.index()] = traits;
  }
  return traits_[type.index()];
}

bool computes_with_int(const Module& module, uint32_t width) {
  return width == 32 || (width == 8 && module.has_capability(spv::CapabilityInt8)) ||
         (width == 16 && module.has_capability(spv::CapabilityInt16)) ||
         (width == 64 && module.has_capability(spv::CapabilityInt64));
}

bool computes_with_float(const Module& module, uint32_t width) {
  return width == 32 || (width == 16 && module.has_capability(spv::CapabilityFloat16)) ||
         (width == 64 && module.has_capability(spv::CapabilityFloat64));
}

}  // namespace morph
