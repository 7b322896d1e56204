#pragma once

#include <map>
#include <optional>
#include <string>

#include "run/comparison/outcome_text.h"

namespace morph::run {

enum class Strictness : uint8_t {
  // Only what Vulkan pins down for both runs: exact bytes, and inexact numbers within their bounds.
  WithinBounds,
  // The same, for a compiler's output in the interpreter. That run is one way in which the output may go, so the first
  // must allow it, even where the output leaves more open. The referee is the variant that was compiled.
  Refines,
  // For an original and its variant in the interpreter, whose own choices are repeatable.
  DefinedBytes,
  // The same, and the variant may leave no more open than its original.
  AsCertain,
};

// Of the bytes that the shader writes.
struct Coverage {
  size_t exact_bytes = 0;
  size_t bounded_bytes = 0;
  std::map<Cause, size_t> skipped;

  size_t compared_bytes() const { return exact_bytes + bounded_bytes; }
  size_t skipped_bytes() const;
  void add(const Coverage& other);
  // What leaves out the most.
  Cause main_cause() const;
};

struct Difference {
  size_t byte = 0;
  // What the first run allows, if it is inexact.
  std::optional<Range> allowed;
  // Then also what the second gives, and how far outside that is.
  double actual = 0;
  double distance = 0;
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
  Coverage coverage;
  size_t different_bytes = 0;
  // The first output that differs, and its numbers that do, in order.
  Output::Sort sort = Output::Sort::Buffer;
  Slot slot;
  std::vector<Difference> differences;
};

// Compares two runs on `inputs`. The interpreter's certainty, from either run or from `referee`, says which bytes
// count; with none, all do. A byte that is defined in `first` and undefined in `second` differs. A buffer or image that
// one run lacks is taken to be unchanged. Bytes that the shader does not write must stay as they are, but do not count
// as compared. It is inconclusive if any of the three has no result, or if no byte that is written counts.
Comparison compare(const Outcome& first, const Outcome& second, const Inputs& inputs, Strictness strictness,
                   const Outcome* referee = nullptr);

// For two runs in the interpreter. A variant gives the same bits as its original, but an optimiser's output need not,
// so a difference in bytes that have no bounds is inconclusive.
Comparison compare_interpreted(const Outcome& first, const Outcome& second, const Inputs& inputs);

// Null if the outcome lacks it.
const Output* output_at(const Outcome& outcome, Output::Sort sort, Slot slot);

}  // namespace morph::run
