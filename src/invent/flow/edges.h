#pragma once

#include <optional>

#include "invent/program.h"

// What every construct is made of: scopes, edges, and the blocks where edges meet.
namespace morph::invent {

// A stretch of code whose values and variables go out of sight at its end.
struct Scope {
  size_t pool = 0;
  size_t locals = 0;
  uint32_t outer = 0;
};

Scope open_scope(Program& program);
// Loads the variables that the scope wrote, and observes its values. Says whether there were any.
bool observe_scope(Program& program, const Scope& scope);
void close_scope(Program& program, const Scope& scope);

void begin_block(Program& program, Id label);
// Narrows the flow to these points. With none, it is dead.
void keep_points(Program& program, Points points);
// The active points at which a boolean has this value. None in dead code.
Points points_where(const Program& program, const Value* condition, bool wanted);
// For the body of a construct.
uint32_t draw_budget(Program& program);
// Usually, so that an exit cannot keep an earlier value from the outputs.
void observe_before_construct(Program& program);

// Pushes a target with a new label, and with a few types for phis if it may have them.
Target& push_target(Program& program, Target::Sort sort, bool has_phis = true);
// From the current block. It chooses the values, so it may emit instructions.
Edge draw_edge(Program& program, const Target& target, Points points);
// Ends the scope's last block by going to the target, with a branch, a return or a kill.
void leave_for(Program& program, Target& target, const Scope& scope);
// What the edges bring for one of their values, in the current frame. It has no id.
Value* merged_value(Program& program, const Target& target, size_t which);
// The points that take any of its edges.
Points points_reaching(const Target& target);
// Begins the target's block, with its phis, in the frame and the scope of `entry`.
void join(Program& program, const Target& target, const Flow& entry);
// The same for the innermost target, which it pops.
void join_innermost(Program& program, const Flow& entry);
// Pops the innermost target. The flow is uniform again if it was at `entry`, and all invocations have come here.
void pop_target(Program& program, const Flow& entry);

struct ExitWish {
  // How many points would take it.
  size_t points = 0;
  bool is_uniform = false;
  // Otherwise it ends a block of its own, and may also return or kill.
  bool is_conditional = false;
};

// The place in `targets` of one that the rules of structured flow allow from here, and records the exit's divergence.
std::optional<size_t> draw_exit(Program& program, const ExitWish& wish);

}  // namespace morph::invent
