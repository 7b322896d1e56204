#pragma once

#include "run/interpreter/decoder.h"

// What must be the same for all invocations of a workgroup or a draw.
namespace morph::run::interpreter {

// Whether the module can choose among descriptors, or among push constants, as it runs.
bool chooses_resources(const Module& module);
// For the pointer or image of an access, which is in this cell.
void emit_uniformity_check(Decoder& decoder, Id operand, uint32_t cell);

// Whether the whole triangle runs the operation together with this whole quad, or need not.
bool is_in_uniform_flow(const Op& op, const Invocation& quad_member);
// After the last of this many quads.
void find_divergent_instances(Machine& machine, uint32_t quads);

}  // namespace morph::run::interpreter
