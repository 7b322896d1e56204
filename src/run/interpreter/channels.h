#pragma once

#include "run/images/texel.h"
#include "run/interpreter/cell.h"

// Conversions between a shader's 32-bit values and the narrow channels of texels and packed words.
namespace morph::run::interpreter {

Cell unpacked(ChannelKind kind, uint32_t width, const Cell& stored);
Cell packed(ChannelKind kind, uint32_t width, const Cell& value);

}  // namespace morph::run::interpreter
