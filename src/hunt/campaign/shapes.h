#pragma once

#include <vector>

#include "spirv/words.h"

namespace morph::hunt {

// Hashes of the local patterns in a valid module, sorted and each once: an instruction with the opcodes that feed it,
// and a block with how it is entered and left.
std::vector<uint64_t> shapes_of(const Words& module);

}  // namespace morph::hunt
