#include "kinds/control/dead_edge.h"

#include "analysis/edges.h"
#include "kinds/flow_parts/untaken_edge.h"

namespace morph::kinds {
namespace {

// Such an edge shares the phi operands of the first.
bool doubles_existing_edge(Block from, Block to) { return from.terminator()[0] == to.id(); }

Refusal check_edge_ends(const State& state, Block from, Block to) {
  REQUIRE(from.terminator().is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  const ControlFlow& flow = state.analyses.flow(from);
  // Nothing has checked that the code there uses only what dominates it.
  REQUIRE(flow.reachable(to), "block_is_unreachable");
  REQUIRE(!doubles_existing_edge(from, to) || allows_equal_targets(state.module), "branch_targets_must_differ");
  REQUIRE(!edge_bypasses_definition(flow, from, to), "edge_bypasses_definition");
  return {};
}

}  // namespace

Refusal check_dead_edge(const State& state, const DeadEdge& edge) {
  REQUIRE(find_bool(state, edge.condition) != 0, "missing_constant");
  REQUIRE_OK(check_edge_ends(state, edge.from, edge.to));
  if (!doubles_existing_edge(edge.from, edge.to))
    return check_untaken_values(state, edge.from, edge.to, edge.phi_values);
  REQUIRE(edge.phi_values.empty(), "edge_has_phi_values_already");
  return {};
}

void add_dead_edge(State& state, const DeadEdge& edge) {
  if (!doubles_existing_edge(edge.from, edge.to)) add_untaken_values(state.module, edge.from, edge.to, edge.phi_values);
  branch_never_to(state, edge.from.terminator(), edge.to.id(), edge.condition);
}

bool phi_reads_unreachable_code(const State& state, Function function) {
  for (const Block block : function.blocks()) {
    for (const Inst phi : block.phis()) {
      for (uint32_t word = 0; word < phi.size(); word += 2) {
        if (phi.def(word).block() && !state.analyses.reachable(phi.def(word + 1).block())) return true;
      }
    }
  }
  return false;
}

Block any_plain_branch(Proposer& p) {
  return p.any_inst({spv::OpBranch}, [&](Inst branch) { return p.state.analyses.reachable(branch.block()); }).block();
}

std::optional<DeadEdge> prepare_dead_edge(Proposer& p, Block from, Block to) {
  // Equal targets are worth having, but they give a compiler less to do.
  if (!to || (doubles_existing_edge(from, to) && p.random.percent(60))) return std::nullopt;
  if (check_edge_ends(p.state, from, to)) return std::nullopt;
  if (p.options.classic && phi_reads_unreachable_code(p.state, from.function())) return std::nullopt;
  DeadEdge edge{from, to, p.random.coin(), {}};
  for (const Inst phi : doubles_existing_edge(from, to) ? std::vector<Inst>() : to.phis()) {
    edge.phi_values.push_back(any_filler(p, from, phi.type()));
    if (edge.phi_values.back() == 0) return std::nullopt;
  }
  p.need_bool(edge.condition);
  return edge;
}

void branch_never_to(State& state, Inst branch, Id never, bool condition) {
  const Id always = branch[0];
  state.module.rewrite(branch, spv::OpBranchConditional,
                       {find_bool(state, condition), condition ? always : never, condition ? never : always});
}

}  // namespace morph::kinds
