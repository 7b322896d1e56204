#pragma once

#include "invent/program.h"

// Statements that several invocations run together. Each does nothing unless they are in step.
namespace morph::invent {

bool add_derivative(Program& program);
// In a fragment shader, where the framebuffer decides who shares a quad.
bool add_quad_operation(Program& program);
// In a compute shader. It is defined for any subgroup size from four up.
bool add_subgroup_operation(Program& program);
bool has_subgroup_operations(const Policy& policy);

}  // namespace morph::invent
