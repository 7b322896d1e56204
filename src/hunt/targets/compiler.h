#pragma once

#include "hunt/targets/symbols.h"
#include "hunt/targets/target.h"
#include "run/process/fork_server.h"

namespace morph::hunt {

// A target that is a program. It follows the route that its sort gives.
class Compiler : public Target {
 public:
  using Target::Target;

  Recipe recipe(const Words& module, const Trial& trial, const Words& output) const override;
  void start_afresh() override { starts_afresh_ = true; }

 protected:
  Observation observe(const Words& module, const Trial& trial) override;
  Flags random_flags(Random& random, const std::vector<std::string>& avoided_passes) const override;
  virtual Route route(const Words& module, const Trial& trial) const;
  // The spirv-val that judges its output. By default, the one that find_program gives.
  virtual Path validator() const;

  Path input_path() const { return scratch() / "variant.spv"; }
  Path output_path() const { return scratch() / "out.spv"; }
  void write_input(const Words& module) const;
  // The target's own program, behind its launcher.
  Flags own_command(const Flags& arguments) const;
  const std::string& help() const;

  // Fine means only that it exited with status 0.
  Observation compile(const Flags& argv, const Trial& trial, run::Environment environment = {});

  // Takes the SPIR-V at output_path() into the observation. Returns false if there is none.
  bool read_output(Observation& seen) const;
  // Validates that output, and runs it.
  void check_output(Observation& seen, const Words& module, const Trial& trial) const;
  // Those of the input, and for a translator also of any later version.
  ValidatorSettings settings_for_output(const Words& module, const Trial& trial, const Words& output = {}) const;
  void add_validation(Recipe& recipe, const Words& module, const Trial& trial, const Words& output) const;

 private:
  Path path_of(const Call& call) const;
  void run_later_call(Observation& seen, const Call& call, const Path& input, const Trial& trial);
  run::ProcessResult run_trusted(const Call& call, const Path& input);
  void judge_trusted_output(Observation& seen, const Call& call, const Words& module, const Trial& trial) const;
  bool is_right_unless_folded(const Call& call, const Path& glsl, const Words& module, const Trial& trial);
  run::ProcessResult run_with_stack(const Flags& argv, const Trial& trial, run::Environment environment);

  mutable std::optional<std::string> help_;
  // The library that prints the stack at a crash. It is left out of all runs until the first one crashes.
  std::optional<run::Preload> stack_printer_;
  run::ForkServers servers_;
  // So that a failure is confirmed with the very commands that its report gives.
  bool starts_afresh_ = false;
  FrameNames symbols_;
};

}  // namespace morph::hunt
