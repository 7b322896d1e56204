#pragma once

#include <string>

#include "run/comparison/outcome.h"

namespace morph::run {

enum class Strictness : uint8_t {
  // For a driver, or for a compiler's output in the interpreter: only what Vulkan pins down.
  ExactBytes,
  // For an original and its variant in the interpreter, whose own choices are repeatable.
  DefinedBytes,
};

struct Comparison {
  enum class Verdict : uint8_t { Same, Different, Inconclusive };

  Verdict verdict = Verdict::Same;
  // One line: the first place that differs with both values, or why there is no verdict. Empty for Same.
  std::string detail;
  // For Different: the parts of `detail`.
  std::string place;
  std::string first_value;
  std::string second_value;
  size_t compared_bytes = 0;
  size_t different_bytes = 0;
  // Inexact or undefined.
  size_t skipped_bytes = 0;
};

// Compares two runs on `inputs`. The interpreter's certainty, from either run or from `referee`, says which bytes
// count; with none, all do. A byte that is defined in `first` and undefined in `second` differs. A buffer or image that
// one run lacks is taken to be unchanged. It is inconclusive if any of the three has no result, or if no byte counts.
Comparison compare(const Outcome& first, const Outcome& second, const Inputs& inputs, Strictness strictness,
                   const Outcome* referee = nullptr);

// For two runs in the interpreter. A variant gives the same bits as its original, but an optimiser's output need not,
// so a difference in inexact bytes alone is inconclusive.
Comparison compare_interpreted(const Outcome& first, const Outcome& second, const Inputs& inputs);

// The 32 bits around a byte, as a number. A buffer has no types, so there it is a float if it looks like one.
std::string word_text(const Output& output, size_t byte);

// As in JSON output: "result", "undefined-behaviour", "out-of-memory" and so on.
std::string status_name(Status status);
// The status and its reason, on one line.
std::string describe(const Outcome& outcome);
// Such as "buffer at set 0, binding 1" or "colour at location 0".
std::string describe(const Output& output);

}  // namespace morph::run
