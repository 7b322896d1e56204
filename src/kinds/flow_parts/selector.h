#pragma once

#include <optional>

#include "kinds/flow_parts/cases.h"

// What is known about the values that a switch is on.
namespace morph::kinds {

// The bits of a 32-bit integer constant that a step may rely on: it is neither irrelevant nor of relaxed precision.
std::optional<Word> reliable_word(const State& state, Inst constant);

// Whether the literal may label a new case that never runs.
Refusal check_never_selected(const State& state, const Switch& choice, Word literal);

// Mostly small, and sometimes at the end of a range.
Word any_literal(Proposer& p);
// Often next to one that the switch lists, since compilers join neighbours into ranges and tables.
Word any_literal_for(Proposer& p, const Switch& choice);

struct UnusedLiteral {
  // Its header is nothing if none was found.
  Switch choice;
  Word literal = 0;
};
// A switch, and a literal that check_never_selected() accepts for it.
UnusedLiteral any_unused_literal(Proposer& p);

}  // namespace morph::kinds
