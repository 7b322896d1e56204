#pragma once

#include "hunt/results/finding.h"
#include "hunt/shaders/shader.h"

// A reproducer is a bug kept apart from any hunt or machine: a folder with one module, its inputs and a short record.
namespace morph::hunt {

bool is_reproducer(const Path& folder);
// `folder` itself if it is one, or else those directly in it, in order.
std::vector<Path> reproducers_in(const Path& folder);

// These throw Error.

// Its target has a sort and a name, but no location.
Finding read_reproducer(const Path& folder);
Shader read_reproducer_shader(const Path& folder);

// From the finding in `source`: its reduced module if it has one, and otherwise its variant. `folder` exists.
void write_reproducer(const Path& folder, const Finding& finding, const Path& source);

}  // namespace morph::hunt
