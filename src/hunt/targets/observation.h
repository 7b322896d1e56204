#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "run/comparison/compare.h"

namespace morph::hunt {

enum class Verdict : uint8_t {
  Fine,
  None,
  Crash,
  Rejected,
  InvalidOutput,
  WrongResult,
  Hang,
  RunawayMemory,
  DeviceLost,
  GpuTimeout
};

// As in stored files and JSON output.
constexpr std::array<std::string_view, 10> kVerdictNames = {"fine",           "no-verdict",   "crash", "rejected",
                                                            "invalid-output", "wrong-result", "hang",  "runaway-memory",
                                                            "device-lost",    "gpu-timeout"};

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
  bool is_exhaustion() const {
    return verdict == Verdict::Hang || verdict == Verdict::RunawayMemory || verdict == Verdict::GpuTimeout;
  }
  bool stops_device() const { return verdict == Verdict::DeviceLost || verdict == Verdict::GpuTimeout; }
  // Which limit a runaway compiler passes first is chance, as is whether the system resets a GPU before we give up.
  bool is_same_sort_as(const Symptom& other) const {
    if (stops_device() && other.stops_device()) return true;
    return is_exhaustion() ? other.is_exhaustion() : verdict == other.verdict;
  }
  bool matches(const Symptom& other) const;
};

// What two runs on one module have in common, if they fail alike but for a word or two, such as a temporary name.
std::optional<Symptom> common_symptom(const Symptom& first, const Symptom& second);

// How far a compiler's output may differ from its input in what it takes from outside.
enum class Form : uint8_t {
  Kept,
  // In any way that shows in the output.
  Translated,
  // Even bindings that look the same may have changed places.
  Renumbered,
};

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
  // For no verdict: the target lacks something that the module needs.
  bool is_unsupported = false;
  // Why a driver that runs shaders has only compiled this one.
  std::string only_compiled_because;
  // What a compiler wrote, if it is SPIR-V.
  Words output;
  Form form = Form::Kept;
  // What it wrote in another language on the way there.
  struct Text {
    std::string extension;
    std::string content;
  } text;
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
    is_unsupported = false;
  }
  void conclude_unsupported(std::string reason) {
    conclude(Verdict::None, std::move(reason));
    is_unsupported = true;
  }
};

}  // namespace morph::hunt
