#include "run/interpreter/interpreter.h"

#include <algorithm>
#include <optional>

#include "run/interpreter/addresses.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/sightings.h"
#include "run/interpreter/stage_run.h"

namespace morph::run {
namespace interpreter {
namespace {

// Nothing if it has to be made again.
std::optional<Outcome> try_run(Machine& machine) {
  Hindsight& hindsight = machine.hindsight;
  const auto fuel = static_cast<int64_t>(std::min<uint64_t>(machine.options.fuel, INT64_MAX / 2));
  machine.fuel = fuel;
  if (machine.is_survey || machine.options.notes_blocks) machine.sightings.resize(machine.module.bound());
  Outcome outcome;
  try {
    Decoder decoder(machine);
    const std::unique_ptr<StageRun> stage = decode(decoder);
    Regions regions(decoder);
    machine.regions = &regions;
    Scheduler scheduler(machine);
    stage->run(scheduler);
    outcome.outputs = stage->finish();
    const bool skips_helpers = machine.program.is_fragment() && machine.inputs.size % 2 != 0;
    const bool may_vary = machine.has_inexact_uniform || machine.trace.has_open_flow || skips_helpers;
    if (may_vary && !machine.uniform_operands.empty()) {
      hindsight.has_learnt |= !std::exchange(hindsight.doubts_uniform_operands, true);
    }
    if (std::exchange(hindsight.has_learnt, false)) return std::nullopt;
  } catch (const Restart&) {
    return std::nullopt;
  } catch (Stop& stop) {
    outcome = {status_of(stop.cause), std::move(stop.reason), {}, stop.cause};
  }
  outcome.trace = machine.trace;
  outcome.trace.steps = static_cast<uint64_t>(std::max<int64_t>(fuel - machine.fuel, 1));
  if (machine.options.notes_blocks) outcome.trace.entered_blocks = entered_blocks(machine);
  return outcome;
}

}  // namespace
}  // namespace interpreter

Outcome interpret(const Module& module, const Inputs& inputs, const InterpreterOptions& options) {
  const auto run_at = [&](const Inputs& given, std::span<const uint64_t> starts) {
    for (interpreter::Hindsight hindsight;;) {
      interpreter::Machine machine{module, given, options, hindsight, starts};
      if (auto outcome = interpreter::try_run(machine)) return std::move(*outcome);
    }
  };
  const std::vector<uint64_t> starts = interpreter::made_up_starts(inputs);
  Outcome outcome = run_at(inputs, starts);
  if (starts.empty() || outcome.status != Status::Result) return outcome;
  outcome.trace.depends_on_device = true;
  if (!options.device.is_interpreter) interpreter::distrust_addresses(outcome, inputs, run_at);
  return outcome;
}

Survey survey(const Module& module, const Inputs& inputs) {
  const InterpreterOptions options;
  const std::vector<uint64_t> starts = interpreter::made_up_starts(inputs);
  for (interpreter::Hindsight hindsight{.doubts_uniform_operands = true};;) {
    interpreter::Machine machine{module, inputs, options, hindsight, starts};
    machine.is_survey = true;
    const std::optional<Outcome> outcome = interpreter::try_run(machine);
    if (outcome) return outcome->status == Status::Result ? interpreter::conclusions(machine) : Survey{outcome->reason};
  }
}

}  // namespace morph::run
