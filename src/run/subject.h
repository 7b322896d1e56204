#pragma once

#include "engine/original.h"
#include "run/comparison/compare.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"

// Joins the engine to the interpreter: inputs that agree with an original's facts, and facts in a form that can be
// checked.
namespace morph::run {

// What the constant-uniform facts say.
std::vector<UniformValue> pinned_values(const Facts& facts);

// Records the uniform values in `inputs` as facts, so that variants can use them. Such a variant is equivalent to the
// original on these inputs only. Throws Error, naming `source`, if the original's own facts contradict them.
void bind_to_inputs(Original& original, const Inputs& inputs, std::string_view source);

// Makes up inputs that agree with the original's facts, and binds it to them.
Inputs bind_to_made_up_inputs(Original& original, uint64_t seed, uint32_t size);

Claims claims_of(const State& state);

// Runs a variant with its facts checked, and compares it with the original's result. Undefined behaviour, a broken
// fact, or a value that is less certain than the original's counts as a difference.
Comparison judge_variant(const State& variant, const Inputs& inputs, const Outcome& expected,
                         DeviceChoices device = {});

}  // namespace morph::run
