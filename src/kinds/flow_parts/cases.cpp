#include "kinds/flow_parts/cases.h"

#include <algorithm>
#include <unordered_set>

#include "edit/flow/phis.h"
#include "edit/flow/regions.h"

namespace morph::kinds {

bool Switch::lists(Word literal) const { return std::ranges::count(cases, literal, &SwitchCase::literal) != 0; }

Block Switch::target_of(Word literal) const {
  const auto found = std::ranges::find(cases, literal, &SwitchCase::literal);
  return found == cases.end() ? default_target : found->target;
}

size_t Switch::literals_of(Block target) const {
  return static_cast<size_t>(std::ranges::count(cases, target, &SwitchCase::target));
}

bool Switch::has_case_at(Block block) const {
  return block != header.merge_block() && (block == default_target || literals_of(block) != 0);
}

void Switch::insert_before(Block next, const SwitchCase& added) {
  cases.insert(std::ranges::find(cases, next, &SwitchCase::target), added);
}

void Switch::write(Module& module) const {
  Words operands = {selector().id(), default_target.id()};
  for (const SwitchCase& entry : cases) operands.insert(operands.end(), {entry.literal, entry.target.id()});
  module.rewrite(header.terminator(), spv::OpSwitch, operands);
}

Checked<Switch> find_switch(const State& state, Block header) {
  // A universal limit in the specification.
  constexpr size_t kMostCases = 16383;
  const Inst branch = header.terminator();
  REQUIRE(branch.is(spv::OpSwitch) && header.merge(), "not_a_switch");
  REQUIRE_OK(check_structured(state.module));
  REQUIRE(branch.def(0).type().width() == 32, "selector_is_not_32_bits");
  REQUIRE(state.analyses.reachable(header), "block_is_unreachable");
  Switch choice{header, branch.def(1).block(), {}};
  for (uint32_t word = 2; word < branch.size(); word += 2) {
    choice.cases.push_back({branch[word], branch.def(word + 1).block()});
  }
  REQUIRE(choice.cases.size() < kMostCases, "too_many_cases");
  return choice;
}

Refusal check_structured(const Module& module) {
  REQUIRE(module.has_capability(spv::CapabilityShader), "control_flow_is_unstructured");
  return {};
}

std::vector<Block> blocks_in_construct(const ControlFlow& flow, Block header) {
  std::vector<Block> found = {header};
  std::unordered_set<uint32_t> seen = {header.index()};
  for (size_t next = 0; next < found.size(); ++next) {
    std::vector<Block> onward = found[next].successors();
    onward.insert(onward.end(), {found[next].continue_target(), found[next].merge_block()});
    for (const Block block : onward) {
      if (flow.in_construct(header, block) && seen.insert(block.index()).second) found.push_back(block);
    }
  }
  return found;
}

bool keeps_to_itself(const ControlFlow& flow, Block header, Block start) {
  const auto is_elsewhere = [&](Block block) {
    return flow.in_construct(header, block) && !flow.structurally_dominates(start, block);
  };
  return std::ranges::none_of(blocks_in_construct(flow, header), [&](Block block) {
    return flow.structurally_dominates(start, block) && std::ranges::any_of(block.successors(), is_elsewhere);
  });
}

bool is_fallen_into(const ControlFlow& flow, Block header, Block target) {
  return std::ranges::any_of(predecessors(target),
                             [&](Block from) { return from != header && !flow.structurally_dominates(target, from); });
}

Refusal check_fall_into(const State& state, const Switch& choice, Block target) {
  const ControlFlow& flow = state.analyses.flow(target);
  REQUIRE(!is_fallen_into(flow, choice.header, target), "case_is_fallen_into");
  // The new case would have to be listed before the one that the default falls into.
  REQUIRE(target != choice.default_target || keeps_to_itself(flow, choice.header, target), "case_falls_through");
  return {};
}

Refusal check_cases_may_regroup(const State& state, Block header) {
  std::vector<Block> inside = blocks_in_construct(state.analyses.flow(header), header);
  std::erase(inside, header);
  REQUIRE_SAFE(!needs_convergence(state, inside), "region_needs_convergence");
  return {};
}

Block add_detour(State& state, Block header, Id label, Block successor) {
  Module& module = state.module;
  const Block detour = module.add_block_after(successor.previous(), label);
  Builder(module, detour).branch(successor.id());
  for (const Inst phi : successor.phis()) add_incoming(module, phi, incoming_value(phi, header.id()), label);
  if (state.facts.is_dead(header)) state.facts.dead_blocks.insert(label);
  return detour;
}

}  // namespace morph::kinds
