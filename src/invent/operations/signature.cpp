#include "invent/operations/signature.h"

#include <algorithm>

namespace morph::invent {
namespace {

bool settle_on(uint32_t& settled, uint32_t value) {
  if (settled == 0) settled = value;
  return settled == value;
}

// 0 if there is none.
template <typename Fits>
uint32_t pick_where(Random& random, std::vector<uint32_t> choices, Fits fits) {
  std::erase_if(choices, std::not_fn(fits));
  return choices.empty() ? 0 : random.pick(choices);
}

}  // namespace

std::optional<bool> Signature::required_sign(const Slot& slot) const {
  if (slot.sign == Slot::Sign::Unsigned) return false;
  if (mixes_signs_ || slot.sign < Slot::Sign::ReadAsSigned) return std::nullopt;
  return slot.sign == Slot::Sign::ReadAsSigned;
}

bool Signature::bind_width(const Slot& slot, uint32_t width) {
  uint32_t& main = widths_[static_cast<size_t>(slot.kind)];
  switch (slot.width) {
    case Slot::Width::Main:
      return settle_on(main, width);
    case Slot::Width::MainUpTo32:
      return width <= 32 && settle_on(main, width);
    case Slot::Width::OtherThanMain:
      return width != main && settle_on(other_width_, width);
    case Slot::Width::Any:
      return true;
    default:
      return width == (slot.width == Slot::Width::Only32 ? 32 : 64);
  }
}

bool Signature::bind_extent(Slot::Extent extent, uint32_t size) {
  return (size > 1 || extent <= Slot::Extent::Lanes) && settle_on(extents_[static_cast<size_t>(extent)], size);
}

bool Signature::bind(const Slot& slot, const Type* type) {
  const Element element = type->element();
  if (type->is_aggregate() || element.kind != slot.kind) return false;
  if (required_sign(slot) == !element.is_signed) return false;
  Signature bound = *this;
  if (!bound.bind_width(slot, element.width) || !bound.bind_extent(slot.rows, type->rows) ||
      !bound.bind_extent(slot.columns, type->columns)) {
    return false;
  }
  if (element.kind == Kind::Int) bound.is_signed_ = element.is_signed;
  *this = bound;
  return true;
}

uint32_t Signature::resolve_width(Program& program, const Slot& slot) {
  Random& random = program.random;
  const auto& choices = slot.kind == Kind::Int ? program.policy.int_widths : program.policy.float_widths;
  uint32_t& main = widths_[static_cast<size_t>(slot.kind)];
  switch (slot.width) {
    case Slot::Width::Only32:
      return 32;
    case Slot::Width::Only64:
      return 64;
    case Slot::Width::Any:
      return main != 0 && random.percent(70) ? main : random.pick(choices);
    case Slot::Width::OtherThanMain:
      return other_width_ != 0 ? other_width_
                               : pick_where(random, choices, [&](uint32_t each) { return each != main; });
    default:
      const uint32_t most = slot.width == Slot::Width::MainUpTo32 ? 32 : 64;
      if (main == 0)
        main = pick_where(random, choices, [&](uint32_t each) { return each <= most && each != other_width_; });
      return main;
  }
}

uint32_t Signature::resolve_extent(Program& program, Slot::Extent extent) {
  uint32_t& size = extents_[static_cast<size_t>(extent)];
  if (size != 0) return size;
  const uint32_t least = extent == Slot::Extent::Lanes ? 1 : 2;
  return size = pick_where(program.random, program.policy.lanes, [&](uint32_t lanes) { return lanes >= least; });
}

const Type* Signature::resolve(Program& program, const Slot& slot) {
  Element element{slot.kind, resolve_width(program, slot)};
  if (element.width == 0) return nullptr;
  if (const auto sign = required_sign(slot)) {
    is_signed_ = element.is_signed = *sign;
  } else if (slot.kind == Kind::Int) {
    if (!is_signed_) is_signed_ = program.random.percent(program.policy.signed_ints);
    const bool differs = slot.sign != Slot::Sign::Same && program.random.percent(program.policy.mixed_signs);
    element.is_signed = *is_signed_ != differs;
  }
  const uint32_t rows = resolve_extent(program, slot.rows);
  return program.numeric(element, rows, resolve_extent(program, slot.columns));
}

Range range_of(const Slot& slot, const Type* result) {
  Range range = slot.range;
  const Element element = result->element();
  if (slot.limit == Slot::Limit::SignedMaximum) range.high = element.mask() >> 1;
  if (slot.limit == Slot::Limit::BelowWidth) range.high = element.width - 1;
  if (slot.limit == Slot::Limit::HalfWidth && range.is_everything()) range.high = element.width / 2;
  return range;
}

}  // namespace morph::invent
