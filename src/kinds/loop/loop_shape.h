#pragma once

#include "kinds/proposer.h"

// The parts of a structured loop, for the kinds that rearrange one.
namespace morph::kinds {

// Good until its blocks move.
struct LoopShape {
  Block header;
  Block merge;
  Block continue_target;
  Block back_edge;
  // In layout order, with the header and without the merge block.
  std::vector<Block> blocks;

  bool contains(Block block) const;
};

// Refuses a loop that unreachable code takes part in.
Checked<LoopShape> find_loop_shape(const State& state, Id header);

// Once the continue target is an ordinary block, continues have to be breaks from a switch that merges there.
bool continues_need_switch(const State& state, const LoopShape& loop);
// The selector of that switch, or 0 if none is needed.
Checked<Id> check_continue_switch(const State& state, const LoopShape& loop);
// Ends `block` with a switch that only has a default.
void end_with_switch(Module& module, Block block, Id selector, Id target, Id merge);
// Declares the selector if the loop needs one.
void prepare_continue_switch(Proposer& p, const LoopShape& loop);

// Whether the blocks hold nothing that ends the invocation or the function, in callees either.
Refusal check_fits_continue_construct(const State& state, const std::vector<Block>& blocks);

// A new block after `previous`, which is dead if `model` is.
Block add_block_like(State& state, Block model, Block previous, Id label);

}  // namespace morph::kinds
