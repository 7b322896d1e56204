#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/command.h"
#include "ir/module.h"
#include "run/vulkan/runner.h"

// What `run` and `compare` share.
namespace morph::cli {

// Where a shader runs: the value of --on.
struct Place {
  // Nothing for the interpreter.
  std::optional<run::Driver> driver;
};

struct RunArguments {
  Path inputs;
  Path facts;
  Path save_inputs;
  uint64_t seed = 0;
  std::optional<uint32_t> input_set;
  std::optional<uint32_t> size;
  std::string entry_point;
  double timeout = 60;
  uint32_t memory_mebibytes = 4096;
  std::vector<std::string> environment;
  std::string device;
  std::string launcher;
  bool json = false;
  ValidatorSettings validator;

  void declare(Command& command);

  // Each throws Error.
  Place place_named(const std::string& name) const;
  Module read_module(const Path& path, const Place& place) const;
  // Saves them too, if asked.
  run::Inputs choose_inputs(const Module& module, const Path& module_path) const;
  // A line that says so, if the given log or the one beside the module is bound to other inputs.
  std::optional<std::string> binding_problem(const Path& module_path, const run::Inputs& chosen) const;
};

struct PlacedRun {
  run::DriverRun run;
  // Nothing for the interpreter.
  std::optional<run::DeviceInfo> device;

  const run::Outcome& outcome() const { return run.outcome; }
};

// `device` is for the interpreter.
PlacedRun run_at(const Place& place, const Module& module, const run::Inputs& inputs, const RunArguments& arguments,
                 run::DriverTask task = run::DriverTask::Run, run::DeviceChoices device = {});

// Without the outputs.
nlohmann::json run_as_json(const PlacedRun& run);
nlohmann::json device_as_json(const run::DeviceInfo& device);

}  // namespace morph::cli
