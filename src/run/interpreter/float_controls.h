#pragma once

#include "run/interpreter/decoder.h"

// NoContraction, float controls and rounding modes, which pin down more than Vulkan does by default.
namespace morph::run::interpreter {

void decode_float_modes(Decoder& decoder, Id entry_function);
// Gives false unless they bear on the source.
bool decode_controlled_float(Decoder& decoder);

// Those that hold for the source.
FloatRules float_rules(Decoder& decoder, uint32_t width);
// Whether the float is the same on every implementation, although it may be an infinity, a NaN or a denormal.
bool is_pinned(const Cell& cell, uint32_t width, FloatRules rules);
// The mark of a float's bits, when they are stored.
Mark mark_of_stored(const Program& program, const Cell& cell, uint32_t width);

}  // namespace morph::run::interpreter
