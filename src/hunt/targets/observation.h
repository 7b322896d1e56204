#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "run/comparison/compare.h"

namespace morph::hunt {

enum class Verdict : uint8_t { Fine, None, Crash, Rejected, InvalidOutput, WrongResult, Hang, RunawayMemory };

// As in stored files and JSON output.
constexpr std::array<std::string_view, 8> kVerdictNames = {"fine",           "no-verdict",   "crash", "rejected",
                                                           "invalid-output", "wrong-result", "hang",  "runaway-memory"};

inline std::string_view verdict_name(Verdict verdict) { return kVerdictNames.at(static_cast<size_t>(verdict)); }
// Nothing unless it names a failure.
std::optional<Verdict> failure_named(std::string_view name);

// Starts the reason for no verdict when a shell could not start the target.
constexpr std::string_view kNotStarted = "the command was not found or cannot be run";

// What can be told about a failure before it is shrunk.
struct Symptom {
  Verdict verdict = Verdict::Fine;
  // Stack frames or a message that is the same each time that one bug shows. Wrong results and exhaustion have none.
  std::string signature;
  // The signature holds a stack or a source location, so it says which bug this is. A message may come from several.
  bool is_pinpointed = false;

  bool is_failure() const { return verdict >= Verdict::Crash; }
  bool is_exhaustion() const { return verdict == Verdict::Hang || verdict == Verdict::RunawayMemory; }
  // Which limit a runaway compiler passes first is chance.
  bool is_same_sort_as(const Symptom& other) const {
    return is_exhaustion() ? other.is_exhaustion() : verdict == other.verdict;
  }
  bool matches(const Symptom& other) const;
};

// What two runs on one module have in common, if they fail alike but for a word or two, such as a temporary name.
std::optional<Symptom> common_symptom(const Symptom& first, const Symptom& second);

// What a target did with one module.
struct Observation : Symptom {
  // One line: what went wrong, or why there is no verdict.
  std::string detail;
  // What the target printed.
  std::string log;
  // For a crash, innermost first.
  std::vector<std::string> frames;
  // As a shell would report it.
  int exit_status = 0;
  double cpu_seconds = 0;
  // It ran out of wall-clock time while waiting for a core.
  bool was_starved = false;
  // What a compiler wrote, if it is SPIR-V or GLSL.
  Words output;
  std::string glsl;
  // What running the module gave, or the compiler's output.
  run::Outcome actual;
  // What the original gives on a device whose choices make that differ from the shader's usual result.
  std::optional<run::Outcome> expected;
  run::Comparison comparison;

  void conclude(Verdict conclusion, std::string reason, std::string failure_signature = "") {
    verdict = conclusion;
    detail = std::move(reason);
    signature = std::move(failure_signature);
    is_pinpointed = false;
  }
};

}  // namespace morph::hunt
