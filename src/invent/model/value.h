#pragma once

#include <limits>
#include <span>
#include <vector>

#include "invent/model/bounded.h"
#include "invent/model/types.h"

// What the inventor knows of each value: its number at every point of the run.
namespace morph::invent {

// A frame lists the times that a stretch of code runs, and each of those is a point. Frame 0 has one point, for what is
// the same everywhere. Frame 1 has one for each invocation. A loop, or a function that is called several times, has a
// frame with a point for each turn at each point of the frame around it.
using Point = uint8_t;
using Points = std::vector<Point>;

struct Frame {
  uint32_t parent = 0;
  // For each point, the one in the parent. Points with the same origin are in the order of their turns.
  Points origins;
};

constexpr uint32_t kUniformFrame = 0;
constexpr uint32_t kInvocationFrame = 1;

// One scalar. An integer or a boolean uses `bits`, and a float `real`.
struct Number {
  uint64_t bits = 0;
  Bounded real;
};

enum class Trust : uint8_t {
  Known,
  // Every device gives the same integer, but the inventor does not know which. Its numbers are stand-ins.
  Opaque,
  // Devices may differ by any amount. Its numbers are stand-ins.
  Loose,
};

struct Value {
  const Type* type = nullptr;
  uint32_t frame = kUniformFrame;
  // The scalars at one point after another. Only points at which it is computed have any meaning.
  std::span<Number> numbers;
  Trust trust = Trust::Known;
  Id id = 0;
  // Declared among the globals, so that it can be an operand of OpSpecConstantOp.
  bool is_constant = false;
  // Nothing yet carries a fault in it to an output.
  bool is_unseen = false;
  // The stretch of code that it belongs to.
  uint32_t scope = 0;
  // A variable that holds it. Later uses load it from there, as in a front end's output.
  Id home = 0;

  Number* at(Point point) const { return numbers.data() + size_t{point} * type->size(); }
};

// The numbers that an operand may hold.
struct Range {
  // Integers from `low` up to `high`, wrapping round.
  uint64_t low = 0;
  uint64_t high = ~uint64_t{0};
  // Floats between these, and at least `gap` away from zero.
  double from = -std::numeric_limits<double>::infinity();
  double to = std::numeric_limits<double>::infinity();
  double gap = 0;

  static constexpr Range integers(int64_t low, int64_t high) {
    return {static_cast<uint64_t>(low), static_cast<uint64_t>(high)};
  }
  static constexpr Range floats(double from, double to, double gap = 0) { return {.from = from, .to = to, .gap = gap}; }

  uint64_t extent(Element element) const { return (high - low) & element.mask(); }
  bool is_everything() const { return *this == Range(); }
  bool admits(const Number& number, Element element) const {
    if (element.kind != Kind::Float) return ((number.bits - low) & element.mask()) <= extent(element);
    const Bounded& real = number.real;
    return real.low() >= from && real.high() <= to && (gap == 0 || real.low() >= gap || real.high() <= -gap);
  }
  bool operator==(const Range&) const = default;
};

}  // namespace morph::invent
