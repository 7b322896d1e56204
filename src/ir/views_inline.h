#pragma once

// The views' accessors, which need Module complete. Include ir/module.h, not this.

#include "ir/module.h"

namespace morph {

inline const InstRow& Inst::row() const { return module_->insts_[handle_]; }
inline spv::Op Inst::opcode() const { return static_cast<spv::Op>(row().opcode); }
inline Id Inst::id() const { return row().result; }
inline Id Inst::type_id() const { return row().type; }
inline Type Inst::type() const { return module_->type(type_id()); }
inline uint32_t Inst::size() const { return row().size; }
inline Word Inst::operator[](size_t word) const {
  const InstRow& own = row();
  return word < own.size ? module_->words_[own.first_slot + word] : 0;
}
inline Role Inst::role(size_t word) const {
  return word < size() ? module_->roles_[row().first_slot + word] : Role::Literal;
}
inline Inst Inst::def(size_t word) const { return module_->def((*this)[word]); }
inline bool Inst::is_understood() const { return row().understood; }
inline Block Inst::block() const {
  return {module_, module_->blocks_[row().list].is_block ? row().list : BlockHandle{}};
}
inline Function Inst::function() const { return {module_, module_->blocks_[row().list].function}; }
inline bool Inst::is_erased() const { return row().list == BlockHandle{}; }
inline bool Inst::is_global() const { return !is_erased() && !function(); }
inline bool Inst::is_in_graph() const { return !is_erased() && row().list == module_->graphs_; }
inline bool Inst::has_postscript() const { return row().has_postscript; }
inline Inst Inst::next() const { return {module_, row().links.next}; }
inline Inst Inst::previous() const { return {module_, row().links.previous}; }
inline bool Inst::precedes(Inst other) const { return row().links.key < other.row().links.key; }

inline Type::Type(Inst inst) : Inst(inst.only_if(inst.module().insts_[inst.handle()].declares_type)) {}

inline const BlockRow& Block::row() const { return module_->blocks_[handle_]; }
inline Inst Block::label() const { return {module_, row().insts.first}; }
inline Inst Block::terminator() const { return {module_, row().insts.last}; }
inline Inst Block::merge() const {
  const Inst inst = terminator().previous();
  return inst.only_if(inst.is(spv::OpLoopMerge, spv::OpSelectionMerge));
}
inline Block Block::merge_block() const { return merge().def(0).block(); }
inline Block Block::continue_target() const { return is_loop_header() ? merge().def(1).block() : Block(); }
inline Function Block::function() const { return {module_, row().function}; }
inline Block Block::next() const { return {module_, row().links.next}; }
inline Block Block::previous() const { return {module_, row().links.previous}; }
inline bool Block::precedes(Block other) const { return row().links.key < other.row().links.key; }

inline const FunctionRow& Function::row() const { return module_->functions_[handle_]; }
inline Inst Function::inst() const { return {module_, module_->blocks_[row().header].insts.first}; }
inline Type Function::return_type() const { return inst().type(); }
inline Block Function::entry() const { return {module_, row().blocks.first}; }
inline Block Function::last_block() const { return {module_, row().blocks.last}; }
inline uint32_t Function::block_count() const { return row().block_count; }
inline Chain<Inst> Function::trailer() const {
  return Chain<Inst>({module_, module_->blocks_[row().trailer].insts.first});
}
inline Function Function::next() const { return {module_, row().links.next}; }
inline uint32_t Function::control_flow_version() const { return row().control_flow_version; }
inline uint32_t Function::body_version() const { return row().body_version; }

inline Use::Use(Inst inst, uint32_t word) {
  if (word < inst.size()) *this = Use(&inst.module(), inst.module().insts_[inst.handle()].first_slot + word);
}
inline Inst Use::inst() const { return {module_, module_->use_links_[slot_].owner}; }
inline uint32_t Use::word() const { return slot_ - module_->insts_[inst().handle()].first_slot; }
inline Use Use::next() const { return {module_, module_->use_links_[slot_].next}; }

inline Position Position::before(Inst inst) { return {inst.module().insts_[inst.handle()].list, inst.handle()}; }
inline Position Position::after(Inst inst) { return {before(inst).list, inst.next().handle()}; }
inline Position Position::after_parameters(Function function) { return {before(function.inst()).list, {}}; }

}  // namespace morph
