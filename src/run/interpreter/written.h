#pragma once

#include <optional>

#include "run/interpreter/machine.h"

// What may be said of a value that a shader writes to an output.
namespace morph::run::interpreter {

// Lowers the certainty of these bytes to that of the mark. Ends the run if the subject may not give such a value.
// `has_defined_neighbour` excuses a component that was never set.
void note_certainty(const Machine& machine, Output& output, Extent bytes, Mark mark, bool has_defined_neighbour,
                    uint32_t origin);
// Makes these bytes exact, before they are written.
void clear_certainty(Output& output, Extent bytes);
// Makes those that are defined inexact.
void loosen(Output& output, Extent bytes, Cause cause);

// For a float, or its bits, with bounds or with an open sign.
std::optional<Range> range_of(const Cell& cell, uint32_t width, uint64_t byte);

}  // namespace morph::run::interpreter
