#include <algorithm>

#include "analysis/edges.h"
#include "edit/flow/phis.h"
#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_loop_preheader {
namespace {

using Step = pb::TransformationAddLoopPreheader;

Ids fresh_ids(const Step& step) {
  Ids ids = to_words(step.phi_id());
  ids.push_back(step.fresh_id());
  return ids;
}

// With one edge in besides the back edge, the header's phis only need a new label.
size_t phi_ids_needed(Block header) { return predecessors(header).size() > 2 ? header.phis().size() : 0; }

// Gives the back edge block.
Checked<Block> check(const State& state, const Step& step) {
  const Block header = state.module.block(step.loop_header_block());
  REQUIRE(header.is_loop_header(), "not_a_loop_header");
  const ControlFlow& flow = state.analyses.flow(header);
  REQUIRE(flow.reachable(header), "block_is_unreachable");
  const std::vector<Block> from = distinct_predecessors(header);
  // A kernel's loop can have any number.
  REQUIRE(std::ranges::count_if(from, [&](Block block) { return flow.structurally_dominates(header, block); }) == 1,
          "loop_needs_one_back_edge");
  REQUIRE(from.size() == 2 || header_merging_at(header) || !reconverges_maximally(state.module), "changes_convergence");

  Ids fresh = to_words(step.phi_id());
  REQUIRE(fresh.size() >= phi_ids_needed(header), "fresh_id_missing");
  fresh.resize(phi_ids_needed(header));
  fresh.push_back(step.fresh_id());
  REQUIRE(are_fresh(state.module, fresh), "id_not_fresh");
  return flow.back_edge_block(header);
}

// Moves all but the back edge's operands to a new phi in the preheader.
void split_phi(Module& module, Inst phi, Id back_edge, Block preheader, Id id) {
  Words entering;
  for (uint32_t word = 0; word < phi.size(); word += 2) {
    if (phi[word + 1] != back_edge) entering.insert(entering.end(), {phi[word], phi[word + 1]});
  }
  Builder(module, preheader).value(spv::OpPhi, phi.type_id(), id, entering);
  copy_decorations(module, phi.id(), id);
  module.rewrite(phi, spv::OpPhi, {incoming_value(phi, back_edge), back_edge, id, preheader.id()});
}

void apply(State& state, const Step& step, const Block& back_edge) {
  Module& module = state.module;
  const Block header = module.block(step.loop_header_block());
  const Block preheader = module.add_block_after(header.previous(), step.fresh_id());
  for (const Use use : module.uses(header.id())) {
    const Inst user = use.inst();
    if ((is_branch(user) && user.block() != back_edge) || (is_merge(user) && user.block() != header)) {
      module.set_operand(user, use.word(), preheader.id());
    }
  }
  int next_id = 0;
  for (const Inst phi : header.phis()) {
    if (phi.size() > 4) {
      split_phi(module, phi, back_edge.id(), preheader, step.phi_id(next_id++));
    } else {
      module.set_operand(phi, phi[1] == back_edge.id() ? 3 : 1, preheader.id());
    }
  }
  Builder(module, preheader).branch(header.id());
}

void propose(Proposer& p) {
  const Block header = p.any_inst({spv::OpLoopMerge}).block();
  if (!header || !p.has_room_for_blocks(header.function())) return;
  // spirv-fuzz sends an unreachable back edge to the preheader, which is invalid.
  if (p.options.classic && !p.state.analyses.reachable(p.state.analyses.flow(header).back_edge_block(header))) return;
  Step step;
  step.set_loop_header_block(header.id());
  step.set_fresh_id(p.fresh());
  assign(step.mutable_phi_id(), p.fresh(phi_ids_needed(header)));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Gives a loop a new block through which it is always entered.",
    .why_safe = "The new block only passes control and the phis' values on.",
    .sentence = "Adds the preheader {%fresh_id} to the loop at {%loop_header_block}.",
    .prepares = true,
    .checks_own_fresh_ids = true,
    .propose = propose,
    .weight = 4,
    .follow_ups = "duplicate_region_with_selection outline_function wrap_region_in_selection",
});

}  // namespace morph::kinds::add_loop_preheader
