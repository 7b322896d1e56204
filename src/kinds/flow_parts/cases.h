#pragma once

#include <vector>

#include "kinds/proposer.h"

// The cases of a structured switch, and the rules on their order and on falling through.
namespace morph::kinds {

struct SwitchCase {
  Word literal = 0;
  Block target;
};

// A reachable OpSwitch on 32 bits, as a list to edit and write back.
struct Switch {
  Block header;
  Block default_target;
  std::vector<SwitchCase> cases;

  Inst selector() const { return header.terminator().def(0); }
  bool lists(Word literal) const;
  Block target_of(Word literal) const;
  // How many literals lead there. The default does not count.
  size_t literals_of(Block target) const;
  // The merge block is no case.
  bool has_case_at(Block block) const;

  // Lists a case that falls through into `next`, or that leaves the switch if that is the merge block.
  void insert_before(Block next, const SwitchCase& added);
  void write(Module& module) const;
};

Checked<Switch> find_switch(const State& state, Block header);

// A kernel's merge instructions are only hints, so its constructs cannot be relied on.
Refusal check_structured(const Module& module);

// The header and all else in its construct.
std::vector<Block> blocks_in_construct(const ControlFlow& flow, Block header);

// Whether the arm or case that begins at `start` leads to no other block of the header's construct.
bool keeps_to_itself(const ControlFlow& flow, Block header, Block start);
bool is_fallen_into(const ControlFlow& flow, Block header, Block target);

// Whether a new case may fall through into this one.
Refusal check_fall_into(const State& state, const Switch& choice, Block target);

// An OpSwitch may part invocations that go to the same case, and need not join those that fall through.
Refusal check_cases_may_regroup(const State& state, Block header);

// Adds an empty block that leads to a successor of the header, and brings its phis what the header does.
Block add_detour(State& state, Block header, Id label, Block successor);

}  // namespace morph::kinds
