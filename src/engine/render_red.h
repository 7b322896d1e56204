#pragma once

#include "engine/original.h"

namespace morph {

// Makes a fragment shader write opaque red, and puts its old body under a guard that is false: by its uniform facts
// where it has two different values of one type, else by a constant. Throws Error unless it has a vec4 output.
Words force_render_red(const Original& original);

}  // namespace morph
