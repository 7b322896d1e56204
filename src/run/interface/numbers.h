#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "run/inputs/inputs.h"

// Numbers as text, in saved inputs and scripts.
namespace morph::run {

struct NumberType {
  // 'f', 'i' or 'u'.
  char kind = 'u';
  uint32_t width = 32;

  // Anything that is not a number is unsigned: a boolean 32 bits wide and an address 64.
  static NumberType of(Type type);
  // What an image's memory is made of. Packed channels count as one word.
  static NumberType of(spv::ImageFormat format);
  // From name().
  static std::optional<NumberType> named(std::string_view name);

  // Such as "f32".
  std::string name() const;
  uint32_t bytes() const { return width / 8; }
  bool operator==(const NumberType&) const = default;

  // Decimal text that gives the same bits back. Nothing for an infinity or a NaN.
  std::optional<std::string> decimal(uint64_t bits) const;
};

// Where the numbers of one member of a block lie.
struct NumberPlaces {
  struct Repeat {
    uint32_t stride = 0;
    // 0 for a runtime array.
    uint32_t count = 0;
  };

  NumberType type;
  uint64_t offset = 0;
  // The arrays, matrices and vectors around it, longest stride first.
  std::vector<Repeat> repeats;

  // The start of the number that holds this byte.
  std::optional<size_t> start_around(size_t byte) const;
};

}  // namespace morph::run
