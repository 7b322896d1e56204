#include "engine/shrink/simpler_steps.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/analyses.h"

namespace morph {
namespace {

using Region = std::pair<Id, Id>;

// Parts of the region along the chain of blocks that every path through it passes.
std::vector<Region> smaller_regions(const Module& module, Region region) {
  const Analyses analyses;
  const Block entry = module.block(region.first);
  const Block exit = module.block(region.second);
  const ControlFlow& flow = analyses.flow(entry);
  Ids chain;
  for (Block block = exit; flow.dominates(entry, block); block = flow.immediate_dominator(block)) {
    if (flow.post_dominates(block, entry)) chain.insert(chain.begin(), block.id());
  }
  if (chain.size() < 2) return {};
  const size_t middle = chain.size() / 2;
  std::vector<Region> regions = {{chain.front(), chain.front()}, {chain.back(), chain.back()}};
  if (chain.size() > 2) regions.insert(regions.end(), {{chain.front(), chain[middle]}, {chain[middle], chain.back()}});
  return regions;
}

bool starts_construct(spv::Op opcode) { return opcode == spv::OpSelectionMerge || opcode == spv::OpLoopMerge; }

Id first_operand(const pb::Instruction& inst) {
  return inst.input_operand().empty() || inst.input_operand(0).operand_data().empty()
             ? 0
             : inst.input_operand(0).operand_data(0);
}

Ids id_operands(const pb::Instruction& inst) {
  Words words;
  for (const auto& operand : inst.input_operand()) {
    words.insert(words.end(), operand.operand_data().begin(), operand.operand_data().end());
  }
  std::vector<Role> roles(words.size());
  classify_operands(inst.opcode(), words, {}, roles);
  Ids ids;
  for (size_t i = 0; i < words.size(); ++i) {
    if (roles[i] != Role::Literal && roles[i] != Role::LiteralTail) ids.push_back(words[i]);
  }
  return ids;
}

// A phi may still name a block that went with its construct.
void drop_missing_predecessors(pb::TransformationAddFunction& function) {
  std::set<Id> defined;
  for (const pb::Instruction& inst : function.instruction()) defined.insert(inst.result_id());
  for (pb::Instruction& inst : *function.mutable_instruction()) {
    if (inst.opcode() != spv::OpPhi) continue;
    const Ids operands = id_operands(inst);
    for (size_t pair = operands.size() / 2; pair-- > 0 && operands.size() == size_t(inst.input_operand_size());) {
      if (defined.contains(operands[2 * pair + 1])) continue;
      inst.mutable_input_operand()->DeleteSubrange(static_cast<int>(2 * pair), 2);
    }
  }
}

}  // namespace

std::vector<pb::Transformation> with_smaller_regions(const Module& module, const pb::Transformation& step) {
  std::vector<pb::Transformation> steps;
  if (step.has_outline_function()) {
    for (const auto& [entry, exit] :
         smaller_regions(module, {step.outline_function().entry_block(), step.outline_function().exit_block()})) {
      auto* smaller = steps.emplace_back(step).mutable_outline_function();
      smaller->set_entry_block(entry);
      smaller->set_exit_block(exit);
    }
  }
  if (step.has_duplicate_region_with_selection()) {
    const auto& whole = step.duplicate_region_with_selection();
    for (const auto& [entry, exit] : smaller_regions(module, {whole.entry_block_id(), whole.exit_block_id()})) {
      auto* smaller = steps.emplace_back(step).mutable_duplicate_region_with_selection();
      smaller->set_entry_block_id(entry);
      smaller->set_exit_block_id(exit);
    }
  }
  return steps;
}

DonatedBody::DonatedBody(pb::Transformation step) : step_(std::move(step)) {
  const auto& insts = step_.add_function().instruction();
  const auto count = static_cast<uint32_t>(insts.size());
  std::map<Id, uint32_t> position_of;
  for (uint32_t at = 0; at < count; ++at) position_of[insts[static_cast<int>(at)].result_id()] = at;
  position_of.erase(0);

  // Constructs are taken to be runs of the layout, as compilers emit them.
  std::vector<std::pair<uint32_t, Id>> open;
  uint32_t block = 0;
  for (uint32_t at = 0; at < count; ++at) {
    const pb::Instruction& inst = insts[static_cast<int>(at)];
    Line line{to_opcode(inst.opcode())};
    if (line.opcode == spv::OpLabel) {
      block = at;
      const auto closed = std::ranges::find(open, inst.result_id(), &std::pair<uint32_t, Id>::second);
      open.erase(closed, open.end());
    }
    line.block = block;
    line.construct = open.empty() || line.opcode == spv::OpFunctionEnd ? 0 : open.back().first;
    for (const Id id : id_operands(inst)) {
      if (position_of.contains(id)) line.uses.push_back(position_of[id]);
    }
    if (starts_construct(line.opcode)) open.emplace_back(at, first_operand(inst));
    const bool ends_block = at + 1 < count && (insts[static_cast<int>(at + 1)].opcode() == spv::OpLabel ||
                                               insts[static_cast<int>(at + 1)].opcode() == spv::OpFunctionEnd);
    if (block != 0 && at != block && !ends_block && at + 1 < count) parts_.push_back(at);
    lines_.push_back(std::move(line));
  }
}

std::vector<bool> DonatedBody::needed_lines(const Subset& kept) const {
  std::vector<bool> needed(lines_.size());
  // The labels and terminators of a construct come with it, as those outside any construct always do.
  std::map<uint32_t, Subset> skeleton;
  for (uint32_t at = 0; at < lines_.size(); ++at) {
    if (!std::ranges::binary_search(parts_, at)) skeleton[lines_[at].construct].push_back(at);
  }
  for (Subset pending = united(kept, skeleton[0]); !pending.empty();) {
    const uint32_t at = pending.back();
    pending.pop_back();
    if (needed[at]) continue;
    needed[at] = true;
    const Line& line = lines_[at];
    pending.insert(pending.end(), line.uses.begin(), line.uses.end());
    if (line.construct != 0) pending.push_back(line.construct);
    if (starts_construct(line.opcode)) pending.insert(pending.end(), skeleton[at].begin(), skeleton[at].end());
  }
  return needed;
}

Subset DonatedBody::with_needs(const Subset& kept) const {
  const std::vector<bool> needed = needed_lines(kept);
  Subset parts = parts_;
  std::erase_if(parts, [&](uint32_t at) { return !needed[at]; });
  return parts;
}

pb::Transformation DonatedBody::keeping(const Subset& kept) const {
  const std::vector<bool> needed = needed_lines(kept);
  pb::Transformation smaller = step_;
  pb::TransformationAddFunction& function = *smaller.mutable_add_function();
  function.clear_instruction();
  for (uint32_t at = 0; at < lines_.size(); ++at) {
    const Line& line = lines_[at];
    const pb::Instruction& inst = step_.add_function().instruction(static_cast<int>(at));
    if (needed[at]) {
      *function.add_instruction() = inst;
    } else if (starts_construct(line.opcode) && needed[line.block] && !inst.input_operand().empty()) {
      // The header goes straight to its merge block.
      pb::Instruction& branch = *function.add_instruction();
      branch.set_opcode(spv::OpBranch);
      *branch.add_input_operand() = inst.input_operand(0);
    }
  }
  drop_missing_predecessors(function);
  return smaller;
}

}  // namespace morph
