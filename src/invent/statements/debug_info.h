#pragma once

#include "invent/program.h"

// Names, lines and source-level debug information, as front ends write them. Each does nothing unless the policy has
// the feature.
namespace morph::invent {

void describe_source(Program& program);
// In its first block, before anything else.
void describe_function(Program& program, const std::string& name, bool is_entry_point);
// After a block's phis.
void describe_block(Program& program);
void describe_line(Program& program);
void describe_variable(Program& program, Id variable, const Type* type);
void describe_global(Program& program, Id variable, const Type* type);
void describe_value(Program& program, const Value& value);

}  // namespace morph::invent
