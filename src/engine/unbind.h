#pragma once

#include "engine/replay.h"

namespace morph {

// Whether the log's variant keeps the result only for the inputs that its facts were taken from.
inline bool is_bound(const Log& log) { return !log.provenance().bound_inputs_hash().empty(); }

// Takes the dead blocks and fixed values that a bound variant does not need out of its log. With the last of them, it
// is no longer bound. Returns whether the log has changed.
bool drop_unused_run_facts(const Original& original, Variant& variant);

}  // namespace morph
