#include "run/comparison/compare.h"

#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/checks.h"
#include "cli/output.h"
#include "cli/run_arguments.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"

namespace morph::cli {
namespace {

using run::Comparison;
using run::Strictness;

struct CompareRequest {
  Path first;
  Path second;
  std::vector<std::string> on;
  bool force = false;
  RunArguments common;
};

bool is_same(const Comparison& comparison) { return comparison.verdict == Comparison::Verdict::Same; }
bool is_different(const Comparison& comparison) { return comparison.verdict == Comparison::Verdict::Different; }

// Runs that agree in every defined byte are the same even if none is exact.
Comparison compare_leniently(const run::Outcome& first, const run::Outcome& second, const run::Inputs& inputs,
                             const run::Outcome* referee = nullptr) {
  Comparison defined = run::compare(first, second, inputs, Strictness::DefinedBytes, referee);
  return is_same(defined) ? defined : run::compare(first, second, inputs, Strictness::WithinBounds, referee);
}

// The interpreter says which bytes count, for each module, and takes a side.
Comparison compare_driven(const std::array<Module, 2>& modules, const run::Outcome& first, const run::Outcome& second,
                          const run::Inputs& inputs, run::DeviceChoices device) {
  Comparison whole = run::compare(first, second, inputs, Strictness::WithinBounds);
  if (!is_different(whole)) return whole;
  const run::Outcome referee = run::interpret(modules[0], inputs, {.device = device});
  Comparison comparison = compare_leniently(first, second, inputs, &referee);
  if (!is_different(comparison)) return comparison;
  const run::Outcome second_referee = run::interpret(modules[1], inputs, {.device = device});
  Comparison again = compare_leniently(first, second, inputs, &second_referee);
  if (again.verdict == Comparison::Verdict::Inconclusive) return again;
  constexpr std::array kSides = {"neither", "the first", "the second", "both, so the modules differ"};
  const bool first_right = is_same(compare_leniently(referee, first, inputs));
  const bool second_right = is_same(compare_leniently(second_referee, second, inputs));
  comparison.detail +=
      fmt::format("; the interpreter agrees with {}", kSides.at((first_right ? 1U : 0U) + (second_right ? 2U : 0U)));
  return comparison;
}

void print_comparison(const Comparison& comparison, const PlacedRun& first, const PlacedRun& second, bool json) {
  const char* verdict = std::array{"same", "different", "inconclusive"}.at(static_cast<size_t>(comparison.verdict));
  const bool is_bounded = !comparison.differences.empty() && comparison.differences[0].allowed;
  if (json) {
    print_json({{"verdict", verdict},
                {"detail", comparison.detail},
                {"place", comparison.place},
                {"values", nlohmann::json::array({comparison.first_value, comparison.second_value})},
                {"compared_bytes", comparison.coverage.compared_bytes()},
                {"bounded_bytes", comparison.coverage.bounded_bytes},
                {"out_by", is_bounded ? nlohmann::json(comparison.differences[0].distance) : nullptr},
                {"different_bytes", comparison.different_bytes},
                {"skipped_bytes", comparison.coverage.skipped_bytes()},
                {"runs", nlohmann::json::array({run_as_json(first), run_as_json(second)})}});
  } else if (is_same(comparison)) {
    fmt::print("same: {} bytes compared, {} left out as inexact or undefined\n", comparison.coverage.compared_bytes(),
               comparison.coverage.skipped_bytes());
  } else {
    fmt::print("{}: {}\n", verdict, comparison.detail);
  }
}

// One module may run on any inputs, but a bound variant need not agree with another module on them.
void check_bindings(const CompareRequest& request, const run::Inputs& inputs) {
  for (const Path& module : {request.first, request.second}) {
    const auto problem = module.empty() ? std::nullopt : request.common.binding_problem(module, inputs);
    if (problem && !request.second.empty() && !request.force) fail("{}, or go on with --force", *problem);
    if (problem) fmt::print(stderr, "Warning: {}\n", *problem);
  }
}

int compare_modules(CompareRequest request) {
  if (request.on.size() > 2) fail("--on can be given twice at most");
  if (request.second.empty() && request.on.size() < 2) fail("compare needs two modules, or one module and --on twice");
  if (request.on.empty()) request.on = {"interpreter"};
  const RunArguments& common = request.common;
  for (const Path& module : {request.first, request.second}) check_spares_module(common.save_inputs, module);
  const std::array places = {common.place_named(request.on.front()), common.place_named(request.on.back())};
  const std::array modules = {common.read_module(request.first, places[0]),
                              common.read_module(request.second.empty() ? request.first : request.second, places[1])};
  run::Inputs inputs = common.choose_inputs(modules[0], request.first);
  check_bindings(request, inputs);
  try {
    run::complete_inputs(modules[1], {.seed = common.seed}, inputs);
  } catch (const Error& error) {
    fail("{}: {}", request.second.string(), error.what());
  }
  // Drivers go first, since the interpreter makes the choices that they do.
  std::array<PlacedRun, 2> runs;
  std::optional<run::DeviceChoices> device;
  for (const bool on_driver : {true, false}) {
    for (size_t side = 0; side < runs.size(); ++side) {
      if (places[side].driver.has_value() != on_driver) continue;
      const PlacedRun& placed = runs[side] = run_at(places[side], modules[side], inputs, common, run::DriverTask::Run,
                                                    device.value_or(run::kInterpreterDevice));
      if (!placed.device) continue;
      const run::DeviceChoices own = run::choices_of(*placed.device, modules[side], inputs);
      device = device.value_or(own).subgroup_size == own.subgroup_size ? own : run::DeviceChoices();
    }
  }
  const auto& [first, second] = runs;
  Comparison comparison;
  if (first.device && second.device) {
    comparison =
        compare_driven(modules, first.outcome(), second.outcome(), inputs, device.value_or(run::DeviceChoices()));
  } else if (first.device || second.device) {
    comparison = compare_leniently(first.outcome(), second.outcome(), inputs);
  } else {
    comparison = run::compare_interpreted(first.outcome(), second.outcome(), inputs);
  }
  print_comparison(comparison, first, second, common.json);
  if (is_same(comparison)) return 0;
  return is_different(comparison) ? kFoundFault : kNoAnswer;
}

}  // namespace

Action compare_command(Command& command) {
  auto request = std::make_shared<CompareRequest>();
  command.option("first", request->first, "FILE", "A shader; the inputs are made for it", Command::Need::Required);
  command.option("second", request->second, "FILE", "Another. Default: the first again");
  command.option("--on", request->on, "PLACE",
                 "interpreter (the default), vulkan or vulkan=MANIFEST. Given twice: one place for each run");
  command.flag("--force", request->force, "Compares a variant even on inputs that it is not bound to");
  request->common.declare(command);
  command.footer(
      "Examples:\n  spirv-morph compare shader.spv variant.spv --on vulkan\n"
      "  spirv-morph compare shader.spv --on interpreter --on vulkan\n\n"
      "Exit status: 0 same; 1 bad input; 2 different; 3 inconclusive.");
  return [request] { return compare_modules(*request); };
}

}  // namespace morph::cli
