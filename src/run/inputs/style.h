#pragma once

#include <array>
#include <map>
#include <vector>

#include "base/random.h"
#include "ir/module.h"

// How inputs are made up.
namespace morph::run {

enum class Values : uint8_t {
  // Small, so that real shaders stay defined and exact.
  Tame,
  Zero,
  One,
  // 0, 1, 2 and so on along an array.
  Counting,
  // Integers from 1 to 15, and floats from 0 to 1 with all their digits.
  Positive,
  // Integers from 0 to 2, and floats from -1 to 1.
  Small,
  // As counts and sizes tend to be.
  Large,
  // On either side of zero.
  Signed,
  Boundary,
  Wide,
  // At or next to the module's own constants, which its conditions compare with.
  Constants,
  // Each field takes one of the others.
  Mixed,
};

// All the numbers of one member of a block, one location, one image or one specialisation constant.
struct InputField {
  uint32_t key = 0;
  bool is_integer = false;

  bool operator==(const InputField&) const = default;
  std::strong_ordering operator<=>(const InputField&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Style {
  // Styles that differ in it draw different numbers from one seed.
  uint32_t number = 0;
  Values integers = Values::Tame;
  Values floats = Values::Tame;
  std::map<InputField, Values> exceptions;
  std::array<uint32_t, 3> groups = {1, 1, 1};
  uint32_t instances = 1;
  // Multiplies the length of runtime arrays, and the sides of images that are addressed in texels.
  uint32_t room = 1;
  bool has_mip_chains = false;
  bool filters_linearly = false;
  // Fragment inputs are then exact.
  bool has_equal_corners = false;
  bool keeps_default_constants = false;
  // Whether different device addresses may point at the same memory.
  bool aliases_addresses = false;

  Values values_of(InputField field) const;
  bool operator==(const Style&) const = default;
};

// Draws the numbers that are not tame.
class NumberMaker {
 public:
  NumberMaker(const Module& module, const Style& style, uint64_t seed) : module_(module), style_(style), seed_(seed) {}

  // The next number of the field, in place of `tame`.
  uint64_t bits(InputField field, uint32_t width, uint64_t tame);

 private:
  uint64_t integer(Values values, uint32_t width, uint32_t ordinal, Random& random);
  double real(Values values, uint32_t width, uint32_t ordinal, Random& random);
  void read_module();

  const Module& module_;
  const Style& style_;
  uint64_t seed_;
  std::map<InputField, uint32_t> counts_;
  std::vector<uint64_t> integer_constants_;
  std::vector<double> float_constants_;
  bool has_float_controls_ = false;
};

}  // namespace morph::run
