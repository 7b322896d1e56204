#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <array>
#include <optional>
#include <type_traits>

#include "invent/features.h"
#include "invent/model/value.h"

// An operation is a row: its instruction, how common it is, its signature, and its arithmetic.
namespace morph::invent {

// The type of a result or an operand. Slots of one row that name the same width, sign or extent agree on it.
struct Slot {
  enum class Width : uint8_t { Main, MainUpTo32, OtherThanMain, Any, Only32, Only64 };
  // The last two are as Either, unless the shader keeps to the signs that a front end would write.
  enum class Sign : uint8_t { Either, Same, Unsigned, ReadAsSigned, ReadAsUnsigned };
  // Lanes is 1 to 4. N, M and K are 2 to 4.
  enum class Extent : uint8_t { One, Two, Three, Four, Lanes, N, M, K };
  // An upper end for the range, which depends on the width of the row's result.
  enum class Limit : uint8_t { None, SignedMaximum, BelowWidth, HalfWidth };

  Kind kind = Kind::Bool;
  Width width = Width::Main;
  Sign sign = Sign::Either;
  Extent rows = Extent::Lanes;
  Extent columns = Extent::One;
  Range range;
  Limit limit = Limit::None;

  constexpr Slot of(Width other) const { return {kind, other, sign, rows, columns, range, limit}; }
  constexpr Slot by(Extent down, Extent across = Extent::One) const {
    return {kind, width, sign, down, across, range, limit};
  }
  constexpr Slot in(Range other, Limit upper = Limit::None) const {
    return {kind, width, sign, rows, columns, other, upper};
  }
};

constexpr Slot kBool{Kind::Bool};
constexpr Slot kInt{Kind::Int};
constexpr Slot kSameInt{Kind::Int, Slot::Width::Main, Slot::Sign::Same};
constexpr Slot kUint{Kind::Int, Slot::Width::Main, Slot::Sign::Unsigned};
constexpr Slot kAsSigned{Kind::Int, Slot::Width::Main, Slot::Sign::ReadAsSigned};
constexpr Slot kAsUnsigned{Kind::Int, Slot::Width::Main, Slot::Sign::ReadAsUnsigned};
constexpr Slot kFloat{Kind::Float};

constexpr size_t kMostOperands = 4;

// One run of an operation at one point.
struct Evaluation {
  std::array<const Number*, kMostOperands> in = {};
  std::array<const Type*, kMostOperands> types = {};
  Number* out = nullptr;
  const Type* result = nullptr;

  // A scalar operand goes with every lane.
  const Number& lane(size_t operand, uint32_t index) const {
    return in[operand][types[operand]->is_scalar() ? 0 : index];
  }
};

// False if the result is undefined, or if rounding could change it by a step.
using Rule = bool (*)(const Evaluation&);

struct Operation {
  enum Trait : uint8_t {
    // Its rule refuses some operands that lie in their ranges, so each must be Known.
    Partial = 1,
    // The second operand is often one of the numbers that the first takes.
    Compares = 2,
    // Vulkan sets no bound on its error.
    Unbounded = 4,
    // Its second result is stored through a last operand.
    ThroughPointer = 8,
  };

  struct Code {
    spv::Op opcode;
    GLSLstd450 extended = GLSLstd450Bad;

    constexpr Code(spv::Op core) : opcode(core) {}
    constexpr Code(GLSLstd450 instruction) : opcode(spv::OpExtInst), extended(instruction) {}
    bool operator==(const Code&) const = default;
  };

  Code code;
  uint32_t weight;
  Slot result;
  std::vector<Slot> operands;
  Rule rule;
  uint32_t traits = 0;
  // For a result that is a struct of two.
  std::optional<Slot> second_result = std::nullopt;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

std::vector<Operation> integer_operations();
std::vector<Operation> float_operations();
std::vector<Operation> geometric_operations();

struct Integer {
  uint64_t u;
  int64_t s;
  uint32_t width;
};

inline Integer integer_lane(const Evaluation& evaluation, size_t operand, uint32_t lane) {
  const Element element = evaluation.types[operand]->element();
  const uint64_t bits = evaluation.lane(operand, lane).bits;
  return {bits, element.signed_value(bits), element.width};
}

// Takes what a rule's function gave for one scalar: a float, an integer, or an optional integer.
template <typename Result>
bool set_scalar(const Evaluation& evaluation, uint32_t index, const Result& result) {
  const Element element = evaluation.result->elements[index];
  Number& number = evaluation.out[index];
  if constexpr (std::is_same_v<Result, Bounded>) {
    number.real = result.width == element.width ? result : at_width(result, element.width);
    return !number.real.is_refused();
  } else if constexpr (std::is_integral_v<Result>) {
    number.bits = static_cast<uint64_t>(result) & element.mask();
    return true;
  } else {
    return result && set_scalar(evaluation, index, *result);
  }
}

// A rule that applies a function of up to four Integers, or Bounded floats, to each lane.
template <typename Scalar, typename Function>
Rule each_lane(Function /*function*/) {
  return [](const Evaluation& evaluation) {
    for (uint32_t lane = 0; lane < evaluation.result->size(); ++lane) {
      const auto at = [&](size_t operand) -> decltype(auto) {
        if constexpr (std::is_same_v<Scalar, Integer>) {
          return integer_lane(evaluation, operand, lane);
        } else {
          return (evaluation.lane(operand, lane).real);
        }
      };
      bool is_set = false;
      if constexpr (std::is_invocable_v<Function, Scalar>) {
        is_set = set_scalar(evaluation, lane, Function()(at(0)));
      } else if constexpr (std::is_invocable_v<Function, Scalar, Scalar>) {
        is_set = set_scalar(evaluation, lane, Function()(at(0), at(1)));
      } else if constexpr (std::is_invocable_v<Function, Scalar, Scalar, Scalar>) {
        is_set = set_scalar(evaluation, lane, Function()(at(0), at(1), at(2)));
      } else {
        is_set = set_scalar(evaluation, lane, Function()(at(0), at(1), at(2), at(3)));
      }
      if (!is_set) return false;
    }
    return true;
  };
}

template <typename Function>
Rule on_integers(Function function) {
  return each_lane<Integer>(function);
}

template <typename Function>
Rule on_floats(Function function) {
  return each_lane<Bounded>(function);
}

}  // namespace morph::invent
