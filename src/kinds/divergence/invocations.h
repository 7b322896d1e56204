#pragma once

#include "kinds/proposer.h"

// What tells the invocations of a shader apart, and where they are known to be together.
namespace morph::kinds {

// The execution model of all of the module's entry points. ExecutionModelMax if they differ, or if there is none.
spv::ExecutionModel only_stage(const Module& module);

// An input that differs between invocations, and whose use changes nothing in a pipeline.
struct DivergentInput {
  spv::BuiltIn built_in;
  spv::ExecutionModel stage;
  bool is_float;
  uint32_t lanes;

  bool has_type(Type type) const;
};

// Null if the built-in is not one of them.
const DivergentInput* divergent_input(Word built_in);

// Each submits what it needs, and gives 0 if that is refused.
Id need_divergent_input(Proposer& p);
// A value that an add_divergent_value step computes before `site`. Its type is a boolean or a 32-bit integer.
Id submit_divergent_value(Proposer& p, Inst site, Type type);

// Whether every invocation runs the block exactly once, together with all those that it started with.
bool is_run_by_all(const State& state, Block block);

// Inside divergent flow, invocations that part need not meet again before the construct around them ends. A subgroup
// operation there could tell. Barriers and derivatives stand only where they do meet.
bool may_part_in(const State& state, Block block);

}  // namespace morph::kinds
