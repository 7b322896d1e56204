#pragma once

#include <algorithm>
#include <cstdint>

// One scalar of a running shader: its bits, and how far they can be trusted.
namespace morph::run::interpreter {

// Why a value is undefined, from the mildest up. An operation passes on the gravest cause among its operands.
enum class Cause : uint8_t {
  // An output that the shader has not written.
  Unwritten,
  // Memory that nothing has set, or part of an OpUndef composite, while it travels inside a composite.
  Unset,
  Uninitialised,
  Undef,
  Shift,
  BitField,
  Domain,
  Conversion,
  Derivative,
  InactiveInvocation,
  Texel,
  HelperAtomic,
  NullPointer,
  // The shader is not at fault for these two: they make a run inconclusive.
  NotSupplied,
  NotModelled,
};

// Three flags, a Cause, and a 24-bit payload: for an undefined value, the index of the instruction that made it; for an
// exact float, its Real::grain.
using Mark = uint32_t;

constexpr Mark kUndefined = 1;
constexpr Mark kInexact = 2;
// A float zero that another implementation may give with the other sign.
constexpr Mark kSignOpen = 4;
constexpr Mark kDoubtful = kUndefined | kInexact;
constexpr uint32_t kCauseShift = 4;
constexpr uint32_t kPayloadShift = 8;

constexpr Mark undefined_mark(Cause cause, uint32_t origin) {
  return kUndefined | static_cast<Mark>(cause) << kCauseShift | origin << kPayloadShift;
}
constexpr Cause cause_of(Mark mark) { return static_cast<Cause>(mark >> kCauseShift & 0xf); }
constexpr uint32_t payload_of(Mark mark) { return mark >> kPayloadShift; }
constexpr bool is_undefined(Mark mark) { return (mark & kUndefined) != 0; }
constexpr bool is_doubtful(Mark mark) { return (mark & kDoubtful) != 0; }

// The mark of a value that is computed from two others.
constexpr Mark merged(Mark a, Mark b = 0) {
  if (!is_undefined(a | b)) return (a | b) & kInexact;
  const Mark gravest = !is_undefined(b) || (is_undefined(a) && cause_of(a) >= cause_of(b)) ? a : b;
  return cause_of(gravest) == Cause::Unwritten ? undefined_mark(Cause::Uninitialised, payload_of(gravest)) : gravest;
}

struct Cell {
  // Zero-extended. A boolean is 0 or 1. For pointers and images, see machine.h.
  uint64_t bits = 0;
  // For an exact float, its Real::span; for an inexact one, its Real::error. 0 if that is not known.
  float bound = 0;
  Mark mark = 0;
};

// The cell, as chosen or found by way of a value with this mark.
constexpr Cell depending_on(Cell cell, Mark mark) {
  return is_doubtful(mark) ? Cell{cell.bits, 0, merged(cell.mark, mark)} : cell;
}

}  // namespace morph::run::interpreter
