#pragma once

#include "hunt/targets/symbols.h"
#include "hunt/targets/target.h"

namespace morph::hunt {

// A target that is a program, which reads a file and may write one.
class Compiler : public Target {
 public:
  using Target::Target;

 protected:
  Path input_path() const { return scratch() / "variant.spv"; }
  Path output_path() const { return scratch() / "out.spv"; }

  static ValidatorSettings validator_for(const Words& module, const Trial& trial);

  // Fine means only that it exited with status 0.
  Observation compile(const Words& module, const std::vector<std::string>& argv, const Trial& trial,
                      run::Environment environment = {});

  // Takes the SPIR-V at output_path() into the observation. Returns false if there is none.
  bool read_output(Observation& seen) const;
  // Validates that output under the input's settings, and runs it.
  static void check_output(Observation& seen, const Words& module, const Trial& trial);

  // Validates with `spirv_val`, or else with the one that find_program gives.
  static Recipe validating_recipe(const Words& module, const Trial& trial, const Path& spirv_val = {});

 private:
  run::ProcessResult run_with_stack(const std::vector<std::string>& argv, const Trial& trial,
                                    run::Environment environment);

  // The library that prints the stack at a crash. It is left out of all runs until the first one crashes.
  run::FileDescriptor stack_printer_;
  FrameNames symbols_;
};

}  // namespace morph::hunt
