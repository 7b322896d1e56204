#include "run/interpreter/written.h"

#include <algorithm>

#include "ir/constants.h"

namespace morph::run::interpreter {
namespace {

// The gravest cause that may reach an output.
Cause most_excused(Subject subject) {
  // clang-format off
  switch (subject) {
    case Subject::Strict: return Cause::Unwritten;
    case Subject::Original: return Cause::HelperAtomic;
    case Subject::Variant: return Cause::Undef;
    case Subject::CompilerOutput: break;
  }
  // clang-format on
  return Cause::NullPointer;
}

}  // namespace

void note_certainty(const Machine& machine, Output& output, Extent bytes, Mark mark, bool has_defined_neighbour,
                    uint32_t origin) {
  if (!is_doubtful(mark)) {
    if ((mark & kSignOpen) != 0) loosen(output, {bytes.end - 1, bytes.end}, Cause::Rounding);
    return;
  }
  const Cause cause = cause_of(mark);
  if (is_inexact(mark)) return loosen(output, bytes, cause);
  const Subject subject = machine.options.subject;
  if (cause == Cause::Unset ? !has_defined_neighbour && subject < Subject::Variant : cause > most_excused(subject)) {
    machine.stop_on_undefined(mark, "an output at " + machine.describe(origin));
  }
  if (cause != Cause::Unwritten && !output.origins.contains(cause)) {
    output.origins[cause] = machine.describe_undefined(mark);
  }
  for (size_t byte = bytes.begin; byte < bytes.end; ++byte) {
    output.certainty[byte] = Certainty::Undefined;
    output.causes[byte] = cause == Cause::Unwritten && !output.is_bound() ? Cause::Untouched : cause;
  }
}

void clear_certainty(Output& output, Extent bytes) {
  std::fill(output.certainty.data() + bytes.begin, output.certainty.data() + bytes.end, Certainty::Exact);
  std::fill(output.causes.data() + bytes.begin, output.causes.data() + bytes.end, Cause::None);
}

void loosen(Output& output, Extent bytes, Cause cause) {
  for (size_t byte = bytes.begin; byte < bytes.end; ++byte) {
    if (output.certainty[byte] == Certainty::Undefined) continue;
    output.certainty[byte] = Certainty::Inexact;
    // A byte that we do not write is still no output of ours.
    output.causes[byte] = std::max(output.causes[byte], cause);
  }
}

std::optional<Range> range_of(const Cell& cell, uint32_t width, uint64_t byte) {
  if (!cell.has_bounds() && (cell.mark & (kDoubtful | kSignOpen)) != kSignOpen) return std::nullopt;
  const double value = float_value(cell.bits, width);
  const double error = cell.has_bounds() ? cell.bound : 0;
  return Range{byte * 8, value - error, value + error, static_cast<uint8_t>(width)};
}

}  // namespace morph::run::interpreter
