#pragma once

#include <optional>

#include "kinds/proposer.h"

// What dead breaks and dead continues share: an OpBranch gains a second target that a constant keeps it from taking.
namespace morph::kinds {

struct DeadEdge {
  Block from;
  Block to;
  // The constant that the branch tests.
  bool condition = false;
  // For the phis of `to`, in order. Spare ones are ignored.
  Ids phi_values;
};

// The caller has checked that the structured rules allow the edge.
Refusal check_dead_edge(const State& state, const DeadEdge& edge);
void add_dead_edge(State& state, const DeadEdge& edge);

// A reachable block that ends in OpBranch, or nothing.
Block any_plain_branch(Proposer& p);
// Picks the condition and the phis' values, and declares what they need. Nothing if the edge cannot be added.
std::optional<DeadEdge> prepare_dead_edge(Proposer& p, Block from, Block to);

// Makes the branch test a constant that leads to its old target, and never to `never`.
void branch_never_to(State& state, Inst branch, Id never, bool condition);

// spirv-fuzz neither adds nor removes an edge in such a function.
bool phi_reads_unreachable_code(const State& state, Function function);

}  // namespace morph::kinds
