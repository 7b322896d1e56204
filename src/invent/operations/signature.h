#pragma once

#include "invent/operations/operation.h"
#include "invent/program.h"

namespace morph::invent {

// The widths, sign and extents that the slots of one row share, as far as they are settled.
class Signature {
 public:
  explicit Signature(const Policy& policy) : mixes_signs_(policy.has(Feature::MixedSigns)) {}

  // False, with nothing settled, if the slot cannot have this type.
  bool bind(const Slot& slot, const Type* type);
  // Draws what is not settled yet. Null if the policy has no width that fits.
  const Type* resolve(Program& program, const Slot& slot);

 private:
  // Whether it must be signed, if it has no choice.
  std::optional<bool> required_sign(const Slot& slot) const;
  bool bind_width(const Slot& slot, uint32_t width);
  bool bind_extent(Slot::Extent extent, uint32_t size);
  uint32_t resolve_width(Program& program, const Slot& slot);
  uint32_t resolve_extent(Program& program, Slot::Extent extent);

  bool mixes_signs_;
  // By Kind. 0 is unsettled.
  std::array<uint32_t, 3> widths_ = {1};
  uint32_t other_width_ = 0;
  std::optional<bool> is_signed_;
  // By Slot::Extent.
  std::array<uint32_t, 8> extents_ = {1, 2, 3, 4};
};

Range range_of(const Slot& slot, const Type* result);

}  // namespace morph::invent
