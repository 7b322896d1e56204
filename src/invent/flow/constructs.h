#pragma once

#include "invent/program.h"

// Statements that make control flow. Each leaves a current block, and says whether it found anything to do.
namespace morph::invent {

bool add_selection(Program& program);
// A conditional branch that goes straight to a merge block or a continue target.
bool add_conditional_exit(Program& program);
bool add_switch(Program& program);
bool add_loop(Program& program);
// A loop or a switch that runs once, and is there to be broken out of.
bool add_breakable_block(Program& program);
// A new function, with one or more calls of it.
bool add_call(Program& program);

// The entry point, with everything in it. It stays the current function.
void add_entry_point(Program& program);

}  // namespace morph::invent
