// The indexes that the edit primitives keep current: definitions, use lists and the hash of declarations.

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "ir/annotations.h"
#include "ir/module.h"

namespace morph {

void Module::define(InstHandle inst, Id result) {
  const Id old = insts_[inst].result;
  if (old != 0 && ids_[old].def == inst) {
    ids_.edit(old).def = {};
    undefined_ids_.push_back(old);
  }
  insts_[inst].result = result;
  if (result == 0) return;
  ids_.edit(result).def = inst;
  bound_ = std::max(bound_, result + 1);
}

void Module::store_operands(InstHandle inst, std::span<const Word> operands) {
  InstRow& row = insts_[inst];
  const auto first = static_cast<uint32_t>(words_.size());
  row.first_slot = first;
  row.size = static_cast<uint16_t>(operands.size());
  for (const Word word : operands) {
    words_.push_back(word);
    roles_.push_back(Role::Unknown);
    use_links_.push_back({.owner = inst});
  }

  const OpInfo* info = row.type == 0 && row.result != 0 ? op_info(row.opcode) : nullptr;
  row.declares_type = info != nullptr && std::string_view(info->name).starts_with("OpType");

  OperandContext context;
  if (!operands.empty() && row.opcode == spv::OpSwitch && type_of(operands[0]).width() > 32) context.case_words = 2;
  if (!operands.empty() && row.opcode == spv::OpExtInst) context.set = instruction_set(operands[0]);
  row.understood = classify_operands(row.opcode, operands, context, std::span(roles_).subspan(first));
  for (uint32_t slot = first; slot < words_.size(); ++slot) link_use(slot);
}

bool Module::is_tracked_use(uint32_t slot) const {
  return roles_[slot] != Role::Literal && roles_[slot] != Role::LiteralTail && words_[slot] < kMaxIdBound;
}

void Module::link_use(uint32_t slot) {
  if (!is_tracked_use(slot)) return;
  // Names and decorations stay at the front, so that finding them does not pass a constant's thousands of uses.
  uint32_t previous = 0;
  uint32_t* link = &ids_.edit(words_[slot]).first_use;
  while (*link != 0 && is_annotation(Use(this, *link)) && !is_annotation(Use(this, slot))) {
    previous = *link;
    link = &use_links_[previous].next;
  }
  use_links_[slot].previous = previous;
  use_links_[slot].next = *link;
  if (*link != 0) use_links_[*link].previous = slot;
  *link = slot;
}

void Module::unlink_use(uint32_t slot) {
  if (!is_tracked_use(slot)) return;
  const UseLinks links = use_links_[slot];
  (links.previous == 0 ? ids_.edit(words_[slot]).first_use : use_links_[links.previous].next) = links.next;
  if (links.next != 0) use_links_[links.next].previous = links.previous;
}

void Module::unlink_uses(InstHandle inst) {
  const InstRow& row = insts_[inst];
  for (uint32_t slot = row.first_slot; slot < row.first_slot + row.size; ++slot) unlink_use(slot);
}

bool Module::is_hashed(InstHandle handle) const {
  const InstRow& row = insts_[handle];
  return row.list == Position::end_of(Section::Globals).list && row.opcode != spv::OpVariable &&
         row.opcode != spv::OpExtInst;
}

size_t Module::bucket_of(Word opcode, Id type, std::span<const Word> operands) const {
  const uint64_t hash = (hash_words(operands) ^ (uint64_t{type} << 16 | opcode)) * 0x9e3779b97f4a7c15;
  return (hash >> 32) & (buckets_.size() - 1);
}

InstHandle& Module::bucket_of(InstHandle inst) {
  const InstRow& row = insts_[inst];
  return buckets_[bucket_of(row.opcode, row.type, operands_of(row))];
}

void Module::hash(InstHandle inst) {
  if (!is_hashed(inst)) return;
  const auto push = [this](InstHandle item) { insts_[item].next_same_hash = std::exchange(bucket_of(item), item); };
  if (++hashed_count_ > buckets_.size()) {
    const std::vector<InstHandle> old = std::exchange(buckets_, std::vector<InstHandle>(buckets_.size() * 4));
    for (InstHandle item : old) {
      while (item != InstHandle{}) push(std::exchange(item, insts_[item].next_same_hash));
    }
  }
  push(inst);
}

void Module::unhash(InstHandle inst) {
  if (!is_hashed(inst)) return;
  InstHandle* link = &bucket_of(inst);
  while (*link != inst) link = &insts_[*link].next_same_hash;
  *link = insts_[inst].next_same_hash;
  --hashed_count_;
}

}  // namespace morph
