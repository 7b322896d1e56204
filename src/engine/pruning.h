#pragma once

#include "ir/module.h"

namespace morph {

// The module without the functions, declarations and values that nothing uses. Its result stays the same.
// Steps only add, so this is what lets a fuzzer's corpus go on changing under a limit on size.
Words pruned(const Module& module);

}  // namespace morph
