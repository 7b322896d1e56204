#pragma once

#include <optional>

#include "run/comparison/outcome.h"
#include "run/interpreter/cell.h"

// Conversions between a shader's 32-bit values and the narrow channels of texels and packed words.
namespace morph::run::interpreter {

Cell unpacked(ChannelKind kind, uint32_t width, const Cell& stored);
Cell packed(ChannelKind kind, uint32_t width, const Cell& value);
// What a channel of a texel may hold once the value is written to it, if that is inexact but has bounds.
std::optional<Range> range_in_channel(ChannelKind kind, uint32_t width, const Cell& value, uint64_t position);

}  // namespace morph::run::interpreter
