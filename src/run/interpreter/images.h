#pragma once

#include "run/interpreter/decoder.h"

// An image instruction has its image in a, its coordinate in b and the index of its ImageAccess in d.
namespace morph::run::interpreter {

using Texel = std::array<Cell, 4>;
// x, y, and the slice or layer.
using TexelPlace = std::array<int64_t, 3>;

Memory& image_of(const Op& op, const Invocation& self);
// Coordinates that are not the layer.
uint32_t axis_count(const ImageAccess& access);
// Components are 32 bits wide, but for a 64-bit format. The place is inside that level or sample.
Texel read_texel(Memory& image, const TexelPlace& place, uint32_t level, const Op& op, Invocation& self);
// Narrows the texel to the result's width, which is a float's if the variant is 1.
const Op* give_texel(const Op& op, Invocation& self, const Texel& texel, Mark mark);

bool has_implicit_level(Word opcode);

const Op* sample_image(const Op& op, Invocation& self);
const Op* gather_image(const Op& op, Invocation& self);

}  // namespace morph::run::interpreter
