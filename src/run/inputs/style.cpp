#include "run/inputs/style.h"

#include <cmath>
#include <limits>

#include "ir/constants.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

double with_sign(Random& random, double magnitude) { return random.coin() ? -magnitude : magnitude; }

double fraction(Random& random) { return std::ldexp(static_cast<double>(random.next() >> 11), -53); }

uint64_t boundary_integer(uint32_t width, Random& random) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  const uint64_t power = uint64_t{1} << random.below(width);
  return random.pick<uint64_t>({0, 1, ~uint64_t{0}, ~uint64_t{1}, sign, sign - 1, sign + 1, power, power - 1, 0 - power,
                                width - 1, width, 0xff, 0xffff});
}

double special_float(uint32_t width, Random& random) {
  const double denormal = width == 16 ? 0x1p-16 : width == 32 ? 0x1p-130 : 0x1p-1030;
  return random.pick({-0.0, HUGE_VAL, -HUGE_VAL, std::numeric_limits<double>::quiet_NaN(), denormal, -denormal});
}

}  // namespace

Values Style::values_of(InputField field) const {
  if (const auto exception = exceptions.find(field); exception != exceptions.end()) return exception->second;
  const Values values = field.is_integer ? integers : floats;
  if (values != Values::Mixed) return values;
  using enum Values;
  return Random(uint64_t{number} << 32 ^ field.key)
      .pick({Tame, Zero, Positive, Small, Large, Signed, Boundary, Wide, Constants});
}

void NumberMaker::read_module() {
  integer_constants_ = {0};
  float_constants_ = {0};
  for (const Inst inst : module_.section(Section::Globals)) {
    if (!inst.is(spv::OpConstant)) continue;
    const uint64_t bits = constant_bits(inst).value_or(0);
    const uint32_t width = inst.type().width();
    if (inst.type().is_int()) integer_constants_.push_back(static_cast<uint64_t>(sign_extend(bits, width)));
    if (inst.type().is_float()) float_constants_.push_back(float_value(bits, width));
  }
  // A literal of a switch is no constant.
  for (uint32_t row = 1; row < module_.inst_rows(); ++row) {
    const Inst inst(&module_, InstHandle{row});
    for (uint32_t word = 2; inst.is(spv::OpSwitch) && word < inst.size(); ++word) {
      if (inst.role(word) == Role::Literal) integer_constants_.push_back(inst[word]);
    }
    has_float_controls_ |= inst.is(spv::OpExecutionMode) && (inst[1] == spv::ExecutionModeSignedZeroInfNanPreserve ||
                                                             inst[1] == spv::ExecutionModeDenormPreserve);
  }
}

uint64_t NumberMaker::integer(Values values, uint32_t width, uint32_t ordinal, Random& random) {
  // clang-format off
  switch (values) {
    case Values::One: return 1;
    case Values::Counting: return ordinal;
    case Values::Positive: return random.between(1, 15);
    case Values::Small: return random.below(3);
    case Values::Large: return random.pick({8U, 16U, 17U, 32U, 64U, 100U});
    case Values::Signed: return uint64_t{random.below(33)} - 16;
    case Values::Boundary: return boundary_integer(width, random);
    // clang-format on
    case Values::Wide: {
      const uint64_t bits = random.next();
      return random.coin() ? bits : static_cast<uint64_t>(sign_extend(bits, random.between(4, width)));
    }
    case Values::Constants: {
      const uint64_t constant = random.pick(integer_constants_);
      return constant + random.pick<uint64_t>({0, 0, 0, 1, ~uint64_t{0}});
    }
    default:
      return 0;
  }
}

double NumberMaker::real(Values values, uint32_t width, uint32_t ordinal, Random& random) {
  // clang-format off
  switch (values) {
    case Values::One: return 1;
    case Values::Counting: return ordinal;
    case Values::Positive: return 0.05 + 0.95 * fraction(random);
    case Values::Small: return 2 * fraction(random) - 1;
    case Values::Large: return random.between(8, 256) / 8.0;
    case Values::Signed: return (random.below(65) - 32.0) / 8;
    // clang-format on
    case Values::Boundary:
      if (has_float_controls_ && random.percent(40)) return special_float(width, random);
      return with_sign(random, random.pick({0.0, 0.5, 1.0, 1.0, 1.5, 2.0, 2.5, 0x1p-8, 255.0, 256.0})) + 0.0;
    case Values::Wide: {
      const double digits = 1 + fraction(random);
      return with_sign(random, std::ldexp(digits, static_cast<int>(random.below(width == 16 ? 8 : 13)) - 5));
    }
    case Values::Constants: {
      const double constant = random.pick(float_constants_);
      const double near = constant * random.pick({1.0, 1.0, 0.875, 1.125, -1.0}) + 0.0;
      return std::abs(near) < 0x1p15 ? near : 1;
    }
    default:
      return 0;
  }
}

uint64_t NumberMaker::bits(InputField field, uint32_t width, uint64_t tame) {
  const Values values = style_.values_of(field);
  if (values == Values::Tame) return tame;
  if (integer_constants_.empty()) read_module();
  const uint32_t ordinal = counts_[field]++;
  Random random(Random(seed_).next() ^ (uint64_t{field.key} << 32 | ordinal));
  return field.is_integer ? integer(values, width, ordinal, random) & width_mask(width)
                          : float_bits(real(values, width, ordinal, random), width);
}

}  // namespace morph::run
