#pragma once

#include <atomic>
#include <memory>

#include "base/random.h"
#include "hunt/shaders/shader.h"
#include "hunt/targets/observation.h"
#include "hunt/targets/sort.h"

namespace morph::hunt {

// A hang or runaway memory is reported only if it passes this many times the limit that it was shrunk under.
constexpr double kExhaustionMargin = 4;

// Thrown out of a test when the hunt is stopping.
struct Cancelled {};

// What the target did with the original.
struct Baseline {
  double cpu_seconds = 0;
  bool wrote_spirv = false;
};

// Everything about a test but the module.
struct Trial {
  const Shader* shader = nullptr;
  Flags flags;
  // Nothing while the original is on trial.
  std::optional<Baseline> baseline;
  // Multiplies the limits.
  double margin = 1;
  // While shrinking, only one sort of failure matters, and the checks for the others can be left out.
  std::optional<Verdict> sought;
  // For a run that a busy machine has starved once, so that only CPU time should end it.
  bool is_patient = false;
  // If not 0, a lower limit on CPU time, for a search whose result is confirmed under the usual one.
  double most_seconds = 0;
  // The target may take shortcuts. A failure counts only once it has been repeated without them.
  bool is_quick = false;

  bool seeks(Verdict verdict) const { return sought.value_or(verdict) == verdict; }
};

// A test as shell commands, which read "$MORPH_IN" and write "$MORPH_OUT".
struct Recipe {
  struct Program {
    std::string name;
    // The shell variable through which the commands name it.
    std::string variable;
    Path path;
  };
  std::vector<Program> programs;
  // Empty for a target that only spirv-morph can run.
  std::string compile;
  // These take its output further, and one of them fails if that is invalid.
  std::vector<std::string> checks;

  void add(std::string line) { (compile.empty() ? compile : checks.emplace_back()) = std::move(line); }
};

// One job's access to a compiler or driver.
class Target {
 public:
  // `scratch` is a folder of its own.
  Target(TargetSpec spec, Path scratch, const std::atomic<bool>& cancel)
      : spec_(std::move(spec)), scratch_(std::move(scratch)), cancel_(cancel) {}
  virtual ~Target() = default;

  const TargetSpec& spec() const { return spec_; }
  const Path& scratch() const { return scratch_; }
  const std::atomic<bool>& cancel() const { return cancel_; }
  run::ProcessLimits limits(const Trial& trial) const;

  // Takes the module to be valid and equivalent to the trial's shader. Throws Cancelled, or Error if it cannot go on.
  Observation test(const Words& module, const Trial& trial);
  // So that no earlier module can affect the next test.
  virtual void start_afresh() {}

  // Whether it is a shader or a kernel, as the target needs.
  bool takes(const Module& module) const;
  // What variants of the shader may ask for: what the user allows, or else what the target is known to take.
  Features features(const Shader& shader);

  // For the original.
  Flags usual_flags() const;
  Flags draw_flags(Random& random, const std::vector<std::string>& avoided_passes) const;
  // For Trial::is_quick. Shortcuts that leave out some of the compiler are not for every test.
  virtual bool draw_is_quick(Random& /*random*/) const { return true; }
  // The same flags as one for each pass. Empty for a target that has no passes.
  virtual Flags passes(const Flags& /*flags*/) const { return {}; }
  // Whether each pass gets what its documentation asks for.
  virtual bool allows(const Flags& /*passes*/) const { return true; }

  // `output` is the SPIR-V that it wrote for the module, if any.
  virtual Recipe recipe(const Words& /*module*/, const Trial& /*trial*/, const Words& /*output*/) const { return {}; }

 private:
  virtual Observation observe(const Words& module, const Trial& trial) = 0;
  virtual Features supported_features(const Shader& /*shader*/) { return spec_.sort->features; }
  virtual Flags random_flags(Random& /*random*/, const std::vector<std::string>& /*avoided_passes*/) const {
    return {};
  }

  TargetSpec spec_;
  Path scratch_;
  const std::atomic<bool>& cancel_;
};

std::unique_ptr<Target> make_target(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel);

// For TargetSort::make.
template <typename Special>
std::unique_ptr<Target> make_as(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return std::make_unique<Special>(spec, scratch, cancel);
}

// What is learnt about one set of flags is kept under these. Lists of passes are too many to tell apart.
Flags pipeline_of(const Target& target, const Flags& flags);

// "scalar-replacement" for "--scalar-replacement=100".
std::string pass_name(const std::string& flag);

// How the original fares: Fine, a failure that repeats, or None with the reason why it cannot be used.
struct OriginalRun {
  Observation observation;
  Baseline baseline;
};
OriginalRun run_original(Target& target, const Shader& shader);

}  // namespace morph::hunt
