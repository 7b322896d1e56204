#pragma once

#include "spirv/words.h"

namespace morph::reduce {

// A valid module as spirv-as would write it from named ids: it numbers them from 1 as they first appear.
// Unchanged if the grammar does not say which of its words are ids.
Words renumbered(const Words& module);

}  // namespace morph::reduce
