#pragma once

#include "cli/command.h"
#include "engine/original.h"

namespace morph::cli {

// The original and the log, as replay, shrink and explain take them.
struct LogArguments {
  Path module;
  Path log;
  Path facts;
  bool force = false;
  ValidatorSettings validator;

  void declare(Command& command) {
    command.option("module", module, "FILE", "The original: SPIR-V, binary or assembly", Command::Need::Required);
    command.option("log", log, "FILE", "A .transformations or .transformations_json file", Command::Need::Required);
    command.option("--facts", facts, "FILE",
                   "For a log from spirv-fuzz, which records none. Default: the .facts file beside the module");
    command.flag("--force", force, "Goes on even if the log was made for another module");
    command.validator_options(validator);
  }

  Original read_original(const Log& steps) const {
    return read_original_for(steps, module, validator, force ? OtherModule::Accept : OtherModule::Refuse, facts);
  }
};

}  // namespace morph::cli
