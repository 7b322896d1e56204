#include "analysis/edges.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_opphi_synonym {
namespace {

using Step = pb::TransformationAddOpPhiSynonym;

// Gives the phi's operands.
Checked<Words> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.block_id());
  REQUIRE(block, "no_such_block");
  REQUIRE(!state.facts.is_dead(block), "block_is_dead");
  const IdMap values(step.pred_to_id());
  std::vector<Block> lacking = distinct_predecessors(block);
  Words operands;
  for (const pb::UInt32Pair& pair : step.pred_to_id()) {
    const Block from = state.module.block(pair.first());
    // Shrinking leaves pairs for blocks that are no longer predecessors.
    if (std::erase(lacking, from) == 0) continue;
    const Id value = values.find(from.id());
    const Id first = operands.empty() ? value : operands.front();
    REQUIRE_OK(check_incoming(state, state.module.type_of(first), value, from));
    REQUIRE(value == first || state.facts.synonyms.are_synonyms(value, first), "not_synonyms");
    operands.insert(operands.end(), {value, from.id()});
  }
  REQUIRE(lacking.empty(), "phi_lacks_a_value");
  REQUIRE(!operands.empty(), "block_has_no_predecessor");
  return operands;
}

void apply(State& state, const Step& step, const Words& operands) {
  Module& module = state.module;
  Builder(module, Position::start_of(module.block(step.block_id())))
      .value(spv::OpPhi, module.def(operands[0]).type_id(), step.fresh_id(), operands);
  state.facts.add_synonym(module, step.fresh_id(), operands[0]);
}

// The value itself if none of a few synonyms will do.
Id any_synonym_at_end(Proposer& p, Inst value, const std::vector<Part>& synonyms, Block block) {
  for (int tries = 0; tries < 4 && !synonyms.empty(); ++tries) {
    const Part part = p.random.pick(synonyms);
    if (part.path.empty() && !check_incoming(p.state, value.type(), part.id, block)) return part.id;
  }
  return value.id();
}

void propose(Proposer& p) {
  constexpr size_t kSynonymsConsidered = 16;
  // A phi that has a choice to make is worth more.
  const size_t least = p.random.percent(80) ? 2 : 1;
  const Block block = p.any_inst({spv::OpLabel}, [&](Inst label) {
                         return !p.facts.is_dead(label.block()) && predecessors(label.block()).size() >= least;
                       }).block();
  if (!block) return;
  const Inst site = p.state.analyses.flow(block).immediate_dominator(block).terminator();
  const auto fits = [&](Inst value) {
    return p.facts.can_have_synonyms(value) && can_be_merged(p.state, value.type());
  };
  Inst value = p.any_value(site, [&](Inst inst) { return fits(inst) && !p.facts.synonyms.of(inst.id(), 1).empty(); });
  if (!value) value = p.any_value(site, fits);
  if (!value) return;

  const std::vector<Part> synonyms = p.facts.synonyms.of(value.id(), kSynonymsConsidered);
  Step step;
  step.set_block_id(block.id());
  for (const Block from : distinct_predecessors(block)) {
    add_pair(step.mutable_pred_to_id(), from.id(), any_synonym_at_end(p, value, synonyms, from));
  }
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds a phi whose operands are all synonyms, as one more synonym.",
    .why_safe = "Nothing uses the phi yet.",
    .sentence = "Adds the phi {%fresh_id} of synonyms to {%block_id}.",
    .propose = propose,
    .weight = 14,
    .follow_ups = "replace_id_with_synonym permute_phi_operands replace_opphi_id_from_dead_predecessor",
});

}  // namespace morph::kinds::add_opphi_synonym
