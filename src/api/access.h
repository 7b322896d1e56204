#pragma once

#include <spirv-morph/morph.h>

#include "base/error.h"
#include "engine/replay.h"
#include "kinds/donors.h"
#include "run/inputs/inputs.h"

// What the public classes hold, and what their functions share.
namespace spirv_morph {

struct Module::Content {
  morph::Original original;
  // As they were given, so that a log's own settings can fill in the rest.
  morph::ValidatorSettings requested;
};

struct Log::Content {
  morph::Log log;
};

struct Donors::Content {
  morph::Donors donors;
};

struct Inputs::Content {
  morph::run::Inputs inputs;
  // It lends its names and types to the JSON.
  Module module;
};

struct Access {
  template <typename Object>
  static const auto& content(const Object& object) {
    return *object.content_;
  }

  template <typename Object, typename... Parts>
  static Object make(Parts&&... parts) {
    using Content = typename Object::Content;
    return Object(std::make_shared<const Content>(Content{std::forward<Parts>(parts)...}));
  }
};

inline const morph::Original& original_of(const Module& module) { return Access::content(module).original; }

// Runs `work`, and turns the project's Error into the public one.
template <typename Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const morph::Error& error) {
    throw Error(error.what());
  }
}

morph::ValidatorSettings validator_settings(const std::string& target_env, const std::vector<std::string>& flags);

// Validates another form of the original. Of the facts, only those about uniforms hold for it too.
Module derived_module(const morph::Original& original, const morph::ValidatorSettings& requested, std::string name,
                      Words words);

}  // namespace spirv_morph
