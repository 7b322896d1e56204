#pragma once

#include "invent/program.h"

namespace morph::invent {

// The shader's one acceleration structure.
Id load_scene(Program& program);

// Aims a ray at the middle of one instance of the scene, so that it is certain what the query meets.
bool add_ray_query(Program& program);

}  // namespace morph::invent
