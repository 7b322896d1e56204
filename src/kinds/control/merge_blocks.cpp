#include <algorithm>

#include "analysis/region.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "kinds/proposer.h"

namespace morph::kinds::merge_blocks {
namespace {

using Step = pb::TransformationMergeBlocks;

// The joined block is a merge block, continue target or case target if either half was.
Refusal check_roles(const State& state, Block first, Block second) {
  if (!is_merge_or_continue_target(second)) return {};
  REQUIRE(!header_merging_at(first) && !is_case_target(first), "block_would_have_two_roles");
  REQUIRE(!loop_continuing_at(first) || !loop_continuing_at(second), "block_would_have_two_roles");
  // Invocations come together again at the second block, and would now do so before the first.
  REQUIRE_SAFE(first.is_loop_header() || !is_convergent(state.analyses, first), "changes_convergence");
  return {};
}

// The merge instruction moves to the end of the second block, or goes if that is the merge block.
Refusal check_loop_header(const State& state, Block header, Block second) {
  if (header.merge_block() == second) {
    // The back edge stays, and now comes from outside every construct.
    REQUIRE(!loop_continuing_at(header), "continue_would_leave_its_loop");
    REQUIRE(!reconverges_maximally(state.module), "changes_convergence");
    return {};
  }
  REQUIRE(!second.merge(), "block_would_have_two_roles");
  REQUIRE(second.terminator().is(spv::OpBranch, spv::OpBranchConditional), "loop_header_needs_a_branch");
  REQUIRE(header.continue_target() != second || std::ranges::count(second.successors(), header) != 0,
          "continue_construct_has_several_blocks");
  return {};
}

// A logical pointer takes no negative constant as an index, even where a guard keeps the access from running.
bool would_index_negatively(const State& state, Inst phi) {
  const Type type = phi.type();
  if (!type.is_signed() || sign_extend(constant_bits(phi.def(0)).value_or(0), type.width()) >= 0) return false;
  return std::ranges::any_of(state.module.uses(phi.id()), [&](Use use) {
    return use.inst().is(spv::OpAccessChain, spv::OpInBoundsAccessChain) && !can_be_merged(state, use.inst().type());
  });
}

Refusal check_phis(const State& state, Block first, Block second) {
  for (const Inst phi : second.phis()) {
    REQUIRE(has_only_known_uses(phi), "instruction_not_understood");
    REQUIRE(!would_index_negatively(state, phi), "index_out_of_range");
    REQUIRE_OK(check_reading_past(state, phi, first));
    REQUIRE_SAFE(!decoration(state.module, phi.id(), spv::DecorationNonUniform) ||
                     decoration(state.module, phi[0], spv::DecorationNonUniform),
                 "loses_non_uniform");
  }
  return {};
}

Checked<Block> check(const State& state, const Step& step) {
  const Block second = state.module.block(step.block_id());
  REQUIRE(second, "no_such_block");
  const std::vector<Block> from = predecessors(second);
  REQUIRE(from.size() == 1, "needs_one_predecessor");
  const Block first = from.front();
  REQUIRE(first.terminator().is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  REQUIRE(state.analyses.reachable(first), "block_is_unreachable");
  REQUIRE(has_only_known_uses(second.label()), "instruction_not_understood");
  REQUIRE_OK(check_roles(state, first, second));
  if (first.is_loop_header()) REQUIRE_OK(check_loop_header(state, first, second));
  REQUIRE_OK(check_phis(state, first, second));
  return first;
}

void redirect_uses(Module& module, Id from, Id to) {
  for (const Use use : module.uses(from)) {
    if (!is_annotation(use)) module.set_operand(use.inst(), use.word(), to);
  }
}

void apply(State& state, const Step& step, const Block& first) {
  Module& module = state.module;
  const Block second = module.block(step.block_id());
  if (first.merge_block() == second) module.erase(first.merge());
  const Inst loop_merge = first.merge();
  module.erase(first.terminator());
  for (const Inst phi : second.phis()) {
    redirect_uses(module, phi.id(), phi[0]);
    module.erase(phi);
  }
  for (const Inst inst : second.insts()) module.move(inst, Position::end_of(first));
  if (loop_merge) module.move(loop_merge, Position::before(first.terminator()));
  redirect_uses(module, second.id(), first.id());
  module.erase_block(second);
}

void propose(Proposer& p) {
  const Inst branch =
      p.any_inst({spv::OpBranch}, [](Inst inst) { return predecessors(inst.def(0).block()).size() == 1; });
  if (!branch) return;
  Step step;
  step.set_block_id(branch[0]);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Joins a block to its only predecessor.",
    .why_safe = "The second always ran straight after the first.",
    .sentence = "Joins {%block_id} to its predecessor.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "move_instruction_down",
});

}  // namespace morph::kinds::merge_blocks
