#pragma once

#include "engine/shrink/step_graph.h"

namespace morph {

// Where a step may go: to what stood in the place of the lost instruction, or also to any other like it.
enum class Reach : uint8_t { Near, Anywhere };

// Rewrites the steps of `kept` that name what the step `dropped` made, so that they name older places and values
// instead. False, with nothing changed, unless all of the roots then apply without it.
bool bypass(StepGraph& graph, const Subset& kept, const Subset& roots, uint32_t dropped, Reach reach);

}  // namespace morph
