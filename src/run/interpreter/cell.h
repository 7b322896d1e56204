#pragma once

#include <algorithm>
#include <cstdint>

#include "run/comparison/cause.h"

// One scalar of a running shader: its bits, and how far they can be trusted.
namespace morph::run::interpreter {

// Three flags, a Cause, and a 24-bit payload: for an undefined value, the index of the instruction that made it; for an
// exact float, its Real::grain; for an inexact one, its Real::span; for an inexact pointer, the number of its Extent.
using Mark = uint32_t;

constexpr Mark kUndefined = 1;
constexpr Mark kInexact = 2;
// A float zero that another implementation may give with the other sign.
constexpr Mark kSignOpen = 4;
constexpr Mark kDoubtful = kUndefined | kInexact;
constexpr uint32_t kCauseShift = 3;
constexpr uint32_t kCauseMask = 0x1f;
constexpr uint32_t kPayloadShift = 8;
static_assert(static_cast<uint32_t>(Cause::NotModelled) <= kCauseMask);

constexpr Mark undefined_mark(Cause cause, uint32_t origin) {
  return kUndefined | static_cast<Mark>(cause) << kCauseShift | origin << kPayloadShift;
}
// An exact mark for Cause::None.
constexpr Mark inexact_mark(Cause cause) {
  return cause == Cause::None ? 0 : kInexact | static_cast<Mark>(cause) << kCauseShift;
}
constexpr Mark inexact_unless(bool is_certain, Cause cause) { return is_certain ? 0 : inexact_mark(cause); }
constexpr Cause cause_of(Mark mark) { return static_cast<Cause>(mark >> kCauseShift & kCauseMask); }
constexpr uint32_t payload_of(Mark mark) { return mark >> kPayloadShift; }
constexpr bool is_undefined(Mark mark) { return (mark & kUndefined) != 0; }
constexpr bool is_inexact(Mark mark) { return (mark & kInexact) != 0; }
constexpr bool is_doubtful(Mark mark) { return (mark & kDoubtful) != 0; }

// The mark of a value that is computed from two others, and has no bounds.
constexpr Mark merged(Mark a, Mark b = 0) {
  if (!is_doubtful(a | b)) return 0;
  if (!is_undefined(a | b)) {
    const Cause cause = std::max(cause_of(a), cause_of(b));
    return inexact_mark(cause < Cause::Precision ? Cause::Bits : cause);
  }
  const Mark gravest = cause_of(a) >= cause_of(b) ? a : b;
  return cause_of(gravest) == Cause::Unwritten ? undefined_mark(Cause::Uninitialised, payload_of(gravest)) : gravest;
}

struct Cell {
  // Zero-extended. A boolean is 0 or 1. For pointers and images, see machine.h.
  uint64_t bits = 0;
  // For an exact float, its Real::span; for an inexact one, its Real::error. 0 if that is not known. An integer that
  // only holds a float's bits keeps its error.
  float bound = 0;
  Mark mark = 0;

  constexpr bool has_bounds() const { return is_inexact(mark) && bound != 0; }
};

// The cell, as chosen or found by way of a value with this mark.
constexpr Cell depending_on(Cell cell, Mark mark) {
  if (!is_doubtful(mark)) return cell;
  // What is not written stays so, and does not become a read of something uninitialised.
  return is_undefined(cell.mark) && !is_undefined(mark) ? cell : Cell{cell.bits, 0, merged(cell.mark, mark)};
}

}  // namespace morph::run::interpreter
