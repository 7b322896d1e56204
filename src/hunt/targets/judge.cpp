#include "hunt/targets/judge.h"

#include <fmt/ranges.h>

#include "analysis/image_values.h"
#include "hunt/targets/forms.h"
#include "hunt/targets/timesheet.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "run/comparison/compare.h"
#include "run/interpreter/interpreter.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

using Agreement = run::Comparison::Verdict;

// Of its CPU limit. A process that is merely starved by a busy machine gets far more than this.
constexpr double kCpuShareOfBlocked = 0.05;
// An output has an endless loop if it needs this many times as much fuel as its input.
constexpr uint64_t kFuelMargin = 16;
constexpr uint64_t kLeastSteps = uint64_t{1} << 17;

run::Outcome interpret_variant(const Words& module, const Shader& shader,
                               run::DeviceChoices device = run::kInterpreterDevice) {
  return run::interpret(Module(module), shader.inputs, {.subject = run::Subject::Variant, .device = device});
}

void judge_one_way(Observation& seen, const Words& module, const Shader& shader, const Reading& reading,
                   bool flips_undefined_branches) {
  const Module output(reading.output);
  const auto run_output = [&](uint64_t steps_of_input) {
    seen.actual = run::interpret(output, reading.inputs,
                                 {.fuel = kFuelMargin * std::max(steps_of_input, kLeastSteps),
                                  .subject = run::Subject::CompilerOutput,
                                  .device = run::kInterpreterDevice,
                                  .flips_undefined_branches = flips_undefined_branches});
  };
  run_output(shader.expected.trace.steps);
  bool input_ends = false;
  if (seen.actual.cause == run::Cause::Fuel) {
    const run::Outcome input = interpret_variant(module, shader);
    input_ends = input.status == run::Status::Result;
    if (input_ends && input.trace.steps > shader.expected.trace.steps) run_output(input.trace.steps);
  }
  const run::Outcome& actual = seen.actual;
  if (actual.status == run::Status::Result) {
    judge_result(seen, module, shader, run::kInterpreterDevice);
  } else if (shader.expected.trace.has_open_flow && actual.trace.has_open_flow) {
    seen.conclude(Verdict::None, "the output may take a path that the original's run did not: " +
                                     std::string(run::cause_words(actual.cause)));
  } else if (actual.status == run::Status::UndefinedBehaviour) {
    seen.conclude(Verdict::WrongResult, "the output has " + run::describe(actual));
  } else if (actual.cause == run::Cause::Fuel && input_ends) {
    seen.conclude(Verdict::WrongResult,
                  fmt::format("the output is still looping after {} times its input's work", kFuelMargin));
  } else {
    seen.conclude(Verdict::None, "the output is " + run::describe(actual));
  }
}

// Unswitching a loop may branch early on a value that only dead code made, and then neither way does any harm.
void judge_reading(Observation& seen, const Words& module, const Shader& shader, const Reading& reading) {
  judge_one_way(seen, module, shader, reading, false);
  if (seen.is_failure() || !seen.actual.trace.has_undefined_branch) return;
  judge_one_way(seen, module, shader, reading, true);
  if (!seen.is_failure()) seen.conclude(Verdict::None, "the output branches on an undefined value, to no effect");
}

size_t distance_from_right(const Observation& seen) {
  if (!seen.is_failure()) return 0;
  return seen.comparison.different_bytes != 0 ? seen.comparison.different_bytes : SIZE_MAX;
}

// The output is wrong only if it is wrong in every reading. The one that comes closest is reported.
void judge_translation(Observation& seen, const Words& module, const Shader& shader) {
  const Readings readings = readings_of(Module(module), seen.output, shader.inputs, seen.form == Form::Renumbered);
  std::optional<Observation> closest;
  for (const Reading& reading : readings.all) {
    Observation judged = seen;
    if (reading.output != seen.output) judged.form = Form::Renumbered;
    judge_reading(judged, module, shader, reading);
    const bool agrees = judged.verdict == Verdict::Fine;
    if (agrees || !closest || distance_from_right(judged) < distance_from_right(*closest)) closest = std::move(judged);
    if (agrees) break;
  }
  if (closest) seen = std::move(*closest);
  if (!closest || (seen.is_failure() && !readings.is_complete)) {
    seen.conclude_unsupported("the output's resources cannot be matched with the input's");
  }
}

// What the module gives once its frozen constants are at their defaults. It may be bound to its inputs, so its
// original cannot tell.
void judge_frozen_translation(Observation& seen, const Words& module, Shader shader, run::Inputs inputs) {
  shader.inputs = std::move(inputs);
  shader.expected = run::interpret_original(Module(module), shader.inputs);
  if (shader.expected.status != run::Status::Result) {
    return seen.conclude(Verdict::None, "it fixes specialisation constants at defaults that give no result");
  }
  seen.expected = shader.expected;
  judge_translation(seen, module, shader);
}

class SelfTarget : public Target {
 public:
  using Target::Target;

 private:
  Observation observe(const Words& module, const Trial& trial) override {
    return judge_variant(module, *trial.shader, true);
  }
};

}  // namespace

void judge_exhaustion(Observation& seen, run::ProcessResult::End end, const run::ProcessLimits& limits) {
  using End = run::ProcessResult::End;
  if (end == End::MemoryLimit) {
    seen.conclude(Verdict::RunawayMemory, fmt::format("over {} MiB of memory", limits.memory_bytes / kMebibyte));
  } else if (end == End::CpuLimit) {
    seen.conclude(Verdict::Hang, fmt::format("still running after {:.1f} s of CPU time", limits.cpu_seconds));
  } else if (seen.cpu_seconds < kCpuShareOfBlocked * limits.cpu_seconds) {
    seen.conclude(Verdict::Hang,
                  fmt::format("still waiting after {:.1f} s, with no use of the CPU", limits.wall_seconds));
  } else {
    seen.was_starved = true;
    seen.conclude(Verdict::None, "the machine was too busy");
  }
}

void judge_result(Observation& seen, const Words& module, const Shader& shader, run::DeviceChoices device) {
  const Spell spell(Activity::Judging);
  const run::Outcome& expected = seen.expected ? *seen.expected : shader.expected;
  const auto compared = [&](const run::Outcome& actual, const run::Outcome* referee) {
    return run::compare(expected, actual, shader.inputs, run::Strictness::Refines, referee);
  };
  run::Comparison& comparison = seen.comparison = compared(seen.actual, nullptr);
  if (comparison.verdict == Agreement::Different) {
    // A variant may leave open what its original pins down. One that differs from it excuses nothing.
    const run::Outcome referee = interpret_variant(module, shader, device);
    if (compared(referee, nullptr).verdict == Agreement::Same) comparison = compared(seen.actual, &referee);
  }
  if (comparison.verdict == Agreement::Inconclusive) seen.conclude(Verdict::None, comparison.detail);
  if (comparison.verdict == Agreement::Different) {
    seen.conclude(Verdict::WrongResult, fmt::format("{}: expected {}, got {}", comparison.place, comparison.first_value,
                                                    comparison.second_value));
  }
}

bool needs_iterations(const Words& module, const Shader& shader, uint64_t count) {
  const run::Outcome outcome = interpret_variant(module, shader);
  return outcome.trace.iterations >= count &&
         run::compare(shader.expected, outcome, shader.inputs, run::Strictness::DefinedBytes).verdict ==
             Agreement::Same;
}

void judge_output(Observation& seen, const Words& module, const Shader& shader, const TargetSpec& target) {
  if (!shader.is_judged()) return;
  const Spell spell(Activity::Judging);
  if (seen.form == Form::Kept) return judge_reading(seen, module, shader, {seen.output, shader.inputs});
  run::Inputs inputs = without_frozen_specialisations(shader.inputs, Module(seen.output));
  if (inputs.specialisations == shader.inputs.specialisations) return judge_translation(seen, module, shader);
  if (target.fixes_specialisations || target.sort->fixes_specialisations) {
    return judge_frozen_translation(seen, module, shader, std::move(inputs));
  }
  judge_translation(seen, module, shader);
  if (seen.is_failure())
    seen.detail += R"(; if it is meant to lose specialisation constants, set "fixes_specialisations")";
}

Observation judge_variant(const Words& module, const Shader& shader, bool runs) {
  Observation seen;
  auto error = variant_error(module, shader.original.validator);
  if (!error) error = stray_image_error(Module(module), shader.original.state.module);
  if (error) {
    seen.conclude(Verdict::InvalidOutput, printable(*error), printable(generalised(*error)));
  } else if (runs && shader.is_judged()) {
    seen.actual = interpret_variant(module, shader);
    const run::Comparison comparison =
        run::compare(shader.expected, seen.actual, shader.inputs, run::Strictness::DefinedBytes);
    if (seen.actual.status == run::Status::UndefinedBehaviour) {
      seen.conclude(Verdict::WrongResult, run::describe(seen.actual));
    } else if (comparison.verdict != Agreement::Same) {
      const bool differs = comparison.verdict == Agreement::Different;
      seen.conclude(differs ? Verdict::WrongResult : Verdict::None,
                    differs ? comparison.detail : "the variant is " + run::describe(seen.actual));
    }
  }
  return seen;
}

const TargetSort& sorts::self() {
  static const TargetSort sort{.name = "spirv-morph",
                               .role = TargetSort::Role::Self,
                               .diet = TargetSort::Diet::Anything,
                               .make = make_as<SelfTarget>};
  return sort;
}

}  // namespace morph::hunt
