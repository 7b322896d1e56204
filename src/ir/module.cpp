#include "ir/module.h"

#include <algorithm>

#include "base/limits.h"
#include "ir/annotations.h"
#include "ir/opcodes.h"
#include "spirv/capabilities.h"

namespace morph {
namespace {

bool changes_only_hints(Inst inst, spv::Op opcode, const Words& operands) {
  if (!inst.is(opcode) || !inst.is(spv::OpLoopMerge, spv::OpBranchConditional) || operands.size() < 3) return false;
  return operands[0] == inst[0] && operands[1] == inst[1] && (inst.is(spv::OpLoopMerge) || operands[2] == inst[2]);
}

}  // namespace

const Module kNoModule;

Module::Module() {
  for (uint32_t section = 1; section <= static_cast<uint32_t>(Section::Globals); ++section) blocks_.add({});
}

bool Module::is_fresh(Id id) const { return id != 0 && id < kMaxIdBound && !def(id) && uses(id).empty(); }

Chain<Inst> Module::section(Section section) const { return list(Position::end_of(section).list); }

bool Module::has_capability(spv::Capability capability) const {
  return std::ranges::any_of(section(Section::Capabilities), [&](Inst inst) {
    return inst.is(spv::OpCapability) && capability_implies(inst[0], capability);
  });
}

InstructionSet Module::instruction_set(Id import) const {
  const Inst inst = def(import);
  if (!inst.is(spv::OpExtInstImport)) return InstructionSet::Other;
  const std::string_view name = bytes_of(operands_of(insts_[inst.handle()]));
  return instruction_set_named(name.substr(0, name.find('\0')));
}

std::vector<Inst> Module::declarations(spv::Op opcode, Id type, const Words& operands) const {
  std::vector<Inst> found;
  for (InstHandle at = buckets_[bucket_of(opcode, type, operands)]; at != InstHandle{};
       at = insts_[at].next_same_hash) {
    const InstRow& row = insts_[at];
    if (row.opcode == opcode && row.type == type && std::ranges::equal(operands_of(row), operands)) {
      found.emplace_back(this, at);
    }
  }
  std::ranges::sort(found, &Inst::precedes);
  return found;
}

Id Module::find(spv::Op opcode, Id type, const Words& operands) const {
  const std::vector<Inst> found = declarations(opcode, type, operands);
  return found.empty() ? 0 : found.front().id();
}

Inst Module::add(Position position, spv::Op opcode, Id type, Id result, const Words& operands) {
  return add_words(position, opcode, type, result, operands);
}

Inst Module::add_words(Position position, spv::Op opcode, Id type, Id result, std::span<const Word> operands) {
  const InstHandle inst = insts_.add({});
  InstRow& row = insts_[inst];
  row.list = position.list;
  row.type = type;
  row.opcode = static_cast<uint16_t>(opcode);
  insts_.link(blocks_[position.list].insts, inst, position.next);
  define(inst, result);
  store_operands(inst, operands);
  hash(inst);
  record_change(inst);
  ++size_;
  return {this, inst};
}

void Module::move(Inst inst, Position position) {
  const InstHandle handle = inst.handle();
  if (position.next == handle) return;
  const Function old_function = inst.function();
  bump_versions(handle);
  unhash(handle);
  insts_.unlink(blocks_[insts_[handle].list].insts, handle);
  insts_[handle].list = position.list;
  insts_.link(blocks_[position.list].insts, handle, position.next);
  hash(handle);
  bump_versions(handle);
  if (inst.function() != old_function) journal_.push_back(handle);
}

void Module::erase(Inst inst) {
  const InstHandle handle = inst.handle();
  erase_annotations(*this, inst.id());
  if (insts_[handle].has_postscript) {
    for (const Inst debug : list(postscripts_.extract(handle).mapped())) erase(debug);
  }
  bump_versions(handle);
  unhash(handle);
  unlink_uses(handle);
  define(handle, 0);
  insts_.unlink(blocks_[insts_[handle].list].insts, handle);
  insts_[handle] = {};
  --size_;
}

void Module::set_operand(Inst inst, uint32_t word, Word value) {
  const uint32_t slot = insts_[inst.handle()].first_slot + word;
  unhash(inst.handle());
  unlink_use(slot);
  words_[slot] = value;
  link_use(slot);
  hash(inst.handle());
  // A new condition, selector, hint or weight leaves the edges as they are.
  if ((word == 0 && inst.is(spv::OpBranchConditional, spv::OpSwitch)) ||
      (inst.block() && inst.is_understood() && !inst.is_id(word))) {
    ++functions_[inst.function().handle()].body_version;
    journal_.push_back(inst.handle());
  } else {
    record_change(inst.handle());
  }
}

void Module::rewrite(Inst inst, spv::Op opcode, const Words& operands) {
  const InstHandle handle = inst.handle();
  const bool keeps_edges = changes_only_hints(inst, opcode, operands);
  const uint32_t flow_version = inst.function().control_flow_version();
  bump_versions(handle);
  unhash(handle);
  unlink_uses(handle);
  insts_[handle].opcode = static_cast<uint16_t>(opcode);
  store_operands(handle, operands);
  hash(handle);
  record_change(handle);
  if (keeps_edges) functions_[inst.function().handle()].control_flow_version = flow_version;
}

void Module::set_type(Inst inst, Id type) {
  unhash(inst.handle());
  insts_[inst.handle()].type = type;
  hash(inst.handle());
  record_change(inst.handle());
}

void Module::set_result(Inst inst, Id result) {
  define(inst.handle(), result);
  record_change(inst.handle());
}

Block Module::add_block(Function function, Block previous, Id label) {
  const BlockHandle block = blocks_.add({.links = {}, .insts = {}, .function = {}, .is_block = true});
  place_block(block, function.handle(), previous.handle());
  add({block, {}}, spv::OpLabel, 0, label, {});
  return {this, block};
}

void Module::move_block(Block block, Function function, Block previous) {
  if (block == previous) return;
  const bool changes_function = block.function() != function;
  unplace_block(block.handle());
  place_block(block.handle(), function.handle(), previous.handle());
  if (!changes_function) return;
  for (const Inst inst : Chain<Inst>(block.label())) journal_.push_back(inst.handle());
}

void Module::erase_block(Block block) {
  for (const Inst inst : Chain<Inst>(block.label())) erase(inst);
  unplace_block(block.handle());
  blocks_[block.handle()] = {};
}

Function Module::add_function(Id return_type, Id id, Word control, Id function_type) {
  const FunctionHandle function = functions_.add({});
  functions_.link(function_order_, function, {});
  functions_[function].header = blocks_.add({.links = {}, .insts = {}, .function = function});
  add({functions_[function].header, {}}, spv::OpFunction, return_type, id, {control, function_type});
  return {this, function};
}

void Module::move_function(Function function, Function next) {
  if (function == next) return;
  functions_.unlink(function_order_, function.handle());
  functions_.link(function_order_, function.handle(), next.handle());
}

void Module::place_block(BlockHandle block, FunctionHandle function, BlockHandle previous) {
  FunctionRow& row = functions_[function];
  blocks_[block].function = function;
  blocks_.link(row.blocks, block, previous == BlockHandle{} ? row.blocks.first : blocks_[previous].links.next);
  ++row.block_count;
  ++row.control_flow_version;
  ++row.body_version;
}

void Module::unplace_block(BlockHandle block) {
  FunctionRow& row = functions_[blocks_[block].function];
  blocks_.unlink(row.blocks, block);
  --row.block_count;
  ++row.control_flow_version;
  ++row.body_version;
}

void Module::bump_versions(InstHandle handle) {
  const Inst inst(this, handle);
  if (!inst.function()) return;
  FunctionRow& row = functions_[inst.function().handle()];
  ++row.body_version;
  if (is_terminator(inst) || is_merge(inst) || inst.is(spv::OpLabel) || !inst.is_understood()) {
    ++row.control_flow_version;
  }
}

void Module::record_change(InstHandle inst) {
  bump_versions(inst);
  journal_.push_back(inst);
}

}  // namespace morph
