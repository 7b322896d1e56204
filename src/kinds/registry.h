#pragma once

#include <span>
#include <string_view>

#include "kinds/kind.h"

namespace morph {

struct RegisteredKind {
  std::string_view name;
  // Its field in the Transformation message.
  int number;
  const Kind* kind;
  const google::protobuf::Message& (*message)(const pb::Transformation&);

  // spirv-fuzz can replay it.
  bool is_classic() const { return number < 1000; }
  // In all_kinds().
  size_t index() const;
};

std::span<const RegisteredKind> all_kinds();
// Null if there is none.
const RegisteredKind* kind_named(std::string_view name);
const RegisteredKind* kind_of(const pb::Transformation& step);

// Checks the step, and applies it if nothing refuses it. Afterwards the module's journal and the state's warnings
// are this step's.
Refusal apply_step(State& state, const pb::Transformation& step);

Ids fresh_ids_of(const pb::Transformation& step);

}  // namespace morph
