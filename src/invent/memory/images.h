#pragma once

#include "invent/memory/textures.h"

// Statements on images.
namespace morph::invent {

// A fetch, a sample, a gather or a query.
bool add_texture_access(Program& program);
Value* sample_giving(Program& program, const Type* type, Trust trust);
bool add_image_read(Program& program);
// Each invocation writes a texel of its own, and may read it back or update it atomically.
bool add_image_write(Program& program);

// Null if a texel's edge is too near, and the result may not be Loose.
Value* sample(Program& program, const Texture& texture, Trust trust);

}  // namespace morph::invent
