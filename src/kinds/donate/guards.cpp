#include "kinds/donate/guards.h"

#include "edit/drafts/livesafe.h"
#include "edit/drafts/operand_ranges.h"

namespace morph {
namespace {

constexpr uint32_t kLowestProposedLimit = 1;
constexpr uint32_t kHighestProposedLimit = 10;

// Unlike a comparison and a selection, a mask reads the operand once and does not care about NaNs.
bool mask_operand(Proposer& p, Draft& draft, Inst inst, const OperandRange& range) {
  const Type type = inst.def(range.word).type();
  const bool is_float = type.scalar().is_float();
  if (is_float && type.width() != 32) return false;
  const Id bits_type = is_float ? p.need_vector_type(p.need_int_type(32, false), type.lanes()) : type.id();
  const Id high = p.need_splat(bits_type, range.high);
  const Id low = range.low == 0 ? 0 : p.need_splat(bits_type, range.low);
  Id value = inst[range.word];
  const auto then = [&](spv::Op opcode, Id result_type, const Words& operands) {
    value = draft.add(Position::before(inst), opcode, result_type, p.fresh(), operands).id();
  };
  if (is_float) then(spv::OpBitcast, bits_type, {value});
  if (range.high != width_mask(type.width())) then(spv::OpBitwiseAnd, bits_type, {value, high});
  if (range.low != 0) then(spv::OpBitwiseOr, bits_type, {value, low});
  if (is_float) then(spv::OpBitcast, type.id(), {value});
  draft.module.set_operand(inst, range.word, value);
  return true;
}

void ask_for_limiter(Proposer& p, const Draft& draft, Block header, pb::TransformationAddFunction& step) {
  if (step.loop_limit_constant_id() == 0) {
    p.need_bool_type();
    p.need_int(0, false);
    p.need_int(1, false);
    p.need_pointer_type(spv::StorageClassFunction, p.need_int_type(32, false));
    step.set_loop_limit_constant_id(p.need_int(p.random.between(kLowestProposedLimit, kHighestProposedLimit), false));
  }
  pb::LoopLimiterInfo& info = *step.add_loop_limiter_info();
  info.set_loop_header_id(header.id());
  info.set_load_id(p.fresh());
  info.set_increment_id(p.fresh());
  info.set_compare_id(p.fresh());
  info.set_logical_op_id(p.fresh());
  if (!draft.flow().back_edge_block(header).terminator().is(spv::OpBranch)) return;
  for (const Inst phi : header.merge_block().phis()) info.add_phi_id(p.need_zero(phi.type_id()));
}

void ask_for_clamps(Proposer& p, Inst chain, pb::TransformationAddFunction& step) {
  pb::AccessChainClampingInfo& info = *step.add_access_chain_clamping_info();
  info.set_access_chain_id(chain.id());
  Type composite = chain.def(0).type().pointee();
  for (uint32_t word = 1; word < chain.size(); ++word) {
    const Inst index = chain.def(word);
    const Ids ids = p.fresh(2);
    add_pair(info.mutable_compare_and_select_ids(), ids[0], ids[1]);
    if (!is_index_in_bounds(index, composite)) {
      p.need_bool_type();
      p.need_scalar(index.type_id(), composite.part_count() - 1);
    }
    composite = composite.part(index_value(index).value_or(0));
  }
}

}  // namespace

bool guard_operands(Proposer& p, Draft& draft, Inst inst) {
  for (const OperandRange& range : operand_ranges(inst, p.facts)) {
    if (!stays_in_range(inst, range, p.facts) && !mask_operand(p, draft, inst, range)) return false;
  }
  return true;
}

void ask_for_livesafe(Proposer& p, const Draft& draft, pb::TransformationAddFunction& step) {
  step.set_is_livesafe(true);
  step.set_loop_limiter_variable_id(p.fresh());
  const Type returned = draft.function.return_type();
  for (const Inst inst : draft.insts()) {
    if (inst.is(spv::OpLoopMerge)) ask_for_limiter(p, draft, inst.block(), step);
    if (is_access_chain(inst)) ask_for_clamps(p, inst, step);
    if (inst.is(spv::OpUnreachable) && !returned.is_void()) {
      step.set_kill_unreachable_return_value_id(p.need_zero(returned.id()));
    }
  }
}

}  // namespace morph
