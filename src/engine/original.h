#pragma once

#include <string>

#include "base/files.h"
#include "edit/state.h"
#include "spirv/tools.h"

namespace morph {

// A valid module with its facts: where every variant starts.
struct Original {
  std::string name;
  Words words;
  // With the environment that it is valid in.
  ValidatorSettings validator;
  pb::FactSequence facts;
  State state;
  // Set where some of the facts come from a run on the inputs with this hash.
  std::string bound_inputs_hash;

  // Ignores the header, which differs between assemblers.
  std::string hash() const;
  // What a log records about it.
  pb::Provenance provenance() const;
};

// Validates the module. Throws Error, naming `name`.
Original make_original(std::string name, Words words, const ValidatorSettings& settings = {});

// Throws Error, naming `source`, for a fact that cannot hold.
void add_facts(Original& original, const pb::FactSequence& facts, std::string_view source);

// With the facts in `facts_path` or, if that is empty, those beside the module if there are any.
Original read_original(const Path& path, const ValidatorSettings& settings = {}, const Path& facts_path = {});

// With the facts and validator settings that the log records for this module. Settings given here come on top.
Original make_original_for(const Log& log, std::string name, Words words, const ValidatorSettings& settings);

enum class OtherModule : uint8_t { Refuse, Accept };

// For a log that records its facts and validator settings, takes those. Settings given here come on top.
// With OtherModule::Refuse, throws Error if the log was made for another module.
Original read_original_for(const Log& log, const Path& path, const ValidatorSettings& settings, OtherModule other,
                           const Path& facts_path = {});

}  // namespace morph
