#include "edit/drafts/livesafe.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "edit/declarations/lookup.h"
#include "edit/drafts/operand_ranges.h"
#include "edit/drafts/typing_rules.h"
#include "edit/flow/phis.h"
#include "ir/builder.h"
#include "ir/constants.h"

namespace morph {
namespace {

using FunctionStep = pb::TransformationAddFunction;

constexpr uint32_t kHighestLoopLimit = 1000;

// The loops of a function share one counter.
struct Limiter {
  Id variable = 0;
  Id limit = 0;
  Id type = 0;
  Id one = 0;
  Id bool_type = 0;
};

// Here logs mean the first such constant, whether or not it is irrelevant.
Inst first_constant(Type type, uint64_t bits) {
  return type.module().def(type.module().find(spv::OpConstant, type.id(), constant_words(type, bits)));
}

// And the last such pointer type.
Id last_local_pointer_to(Type type) {
  const std::vector<Inst> all =
      type.module().declarations(spv::OpTypePointer, 0, {spv::StorageClassFunction, type.id()});
  return all.empty() ? 0 : all.back().id();
}

Refusal declare_limiter(Draft& draft, const FunctionStep& step, Limiter& limiter) {
  const State& state = draft.recipient;
  const Inst limit = state.module.def(step.loop_limit_constant_id());
  const Type type = limit.type();
  REQUIRE(limit.is(spv::OpConstant) && type.is_int() && type.width() == 32 && !type.is_signed(), "constant_missing");
  const Inst one = first_constant(type, 1);
  REQUIRE_SAFE(!state.facts.is_irrelevant(limit) && !state.facts.is_irrelevant(one) && limit[0] <= kHighestLoopLimit,
               "loop_is_not_bounded");
  limiter = {step.loop_limiter_variable_id(), limit.id(), type.id(), one.id(), find_bool_type(state.module)};
  // Wherever the count starts, the limit bounds it, so this one may be irrelevant.
  const Id zero = first_constant(type, 0).id();
  const Id pointer = last_local_pointer_to(type);
  REQUIRE(limiter.variable != 0, "id_not_fresh");
  REQUIRE(draft.import(pointer) && draft.import(limiter.bool_type), "type_missing");
  REQUIRE(draft.import(zero) && draft.import(limiter.one) && draft.import(limiter.limit), "constant_missing");
  draft.add(Position::start_of(draft.function.entry()), spv::OpVariable, pointer, limiter.variable,
            {spv::StorageClassFunction, zero});
  return {};
}

Refusal limit_loop(Draft& draft, const Limiter& limiter, Block header, Block last, const pb::LoopLimiterInfo& info) {
  Module& module = draft.module;
  const Inst branch = last.terminator();
  const Block merge = header.merge_block();
  REQUIRE(!branch.is(spv::OpSwitch), "loop_is_not_bounded");
  const bool repeats_if_true = branch.is(spv::OpBranchConditional) && branch[1] == header.id();
  Builder builder(module, Position::before_exit(last));
  const Id count = builder.load(info.load_id(), limiter.variable);
  builder.store(limiter.variable, builder.value(spv::OpIAdd, limiter.type, info.increment_id(), {count, limiter.one}));
  const Id test = builder.value(repeats_if_true ? spv::OpULessThan : spv::OpUGreaterThanEqual, limiter.bool_type,
                                info.compare_id(), {count, limiter.limit});
  if (branch.is(spv::OpBranchConditional)) {
    REQUIRE(branch[repeats_if_true ? 2 : 1] == merge.id(), "loop_is_not_bounded");
    module.set_operand(branch, 0,
                       builder.value(repeats_if_true ? spv::OpLogicalAnd : spv::OpLogicalOr, limiter.bool_type,
                                     info.logical_op_id(), {branch[0], test}));
    return {};
  }
  REQUIRE(draft.flow().reachable(merge), "block_is_unreachable");
  module.rewrite(branch, spv::OpBranchConditional, {test, merge.id(), header.id()});
  int next = 0;
  for (const Inst phi : merge.phis()) {
    REQUIRE(next < info.phi_id_size() && draft.import(info.phi_id(next)), "phi_lacks_a_value");
    add_incoming(module, phi, info.phi_id(next++), last.id());
  }
  return {};
}

// Every cycle has an edge that goes back in this order.
std::vector<std::pair<Block, Block>> backward_edges(const Draft& draft) {
  std::vector<std::pair<Block, Block>> edges;
  std::vector<bool> seen(draft.module.block_rows());
  for (const Block from : draft.flow().reverse_post_order()) {
    seen[from.index()] = true;
    for (const Block to : from.successors()) {
      if (seen[to.index()]) edges.emplace_back(from, to);
    }
  }
  return edges;
}

Refusal limit_loops(Draft& draft, const FunctionStep& step) {
  Limiter limiter;
  if (std::ranges::any_of(draft.function.blocks(), &Block::is_loop_header)) {
    REQUIRE_OK(declare_limiter(draft, step, limiter));
  }
  std::vector<bool> limited(draft.module.block_rows());
  for (const auto& [last, header] : backward_edges(draft)) {
    const auto info = std::ranges::find(step.loop_limiter_info(), header.id(), &pb::LoopLimiterInfo::loop_header_id);
    REQUIRE(header.is_loop_header() && info != step.loop_limiter_info().end() && !limited[header.index()] &&
                draft.flow().dominates(header, last) && !draft.flow().dominates(header.merge_block(), last),
            "loop_is_not_bounded");
    limited[header.index()] = true;
    REQUIRE_OK(limit_loop(draft, limiter, header, last, *info));
  }
  return {};
}

Refusal clamp_index(Draft& draft, Inst chain, uint32_t word, Type composite, const pb::UInt32Pair& ids) {
  const State& state = draft.recipient;
  const Type type = state.module.type(chain.def(word).type_id());
  const uint32_t count = composite.is_struct() ? 0 : composite.part_count();
  REQUIRE(type.is_int() && count != 0 && count - 1 <= width_mask(type.width() - 1), "index_cannot_be_clamped");
  const Id last = first_constant(type, count - 1).id();
  const Id bool_type = find_bool_type(state.module);
  REQUIRE(draft.import(bool_type), "type_missing");
  REQUIRE(draft.import(last), "constant_missing");
  // The clamp reads both twice.
  REQUIRE_SAFE(!state.facts.irrelevant_ids.contains(last), "index_is_irrelevant");
  REQUIRE_SAFE_SINCE(1, !state.facts.irrelevant_ids.contains(chain[word]), "index_is_irrelevant");
  Builder builder(draft.module, chain);
  const Id fits = builder.value(spv::OpULessThanEqual, bool_type, ids.first(), {chain[word], last});
  draft.module.set_operand(chain, word,
                           builder.value(spv::OpSelect, type.id(), ids.second(), {fits, chain[word], last}));
  return {};
}

Refusal clamp_chain(Draft& draft, Inst chain, const FunctionStep& step) {
  const State& state = draft.recipient;
  const auto& all = step.access_chain_clamping_info();
  const auto info = std::ranges::find(all, chain.id(), &pb::AccessChainClampingInfo::access_chain_id);
  REQUIRE(info != all.end() && static_cast<uint32_t>(info->compare_and_select_ids_size()) + 1 == chain.size(),
          "index_cannot_be_clamped");
  Type composite = chain.def(0).type().pointee();
  uint32_t word = 1;
  for (const pb::UInt32Pair& ids : info->compare_and_select_ids()) {
    const Inst index = chain.def(word);
    if (is_index_in_bounds(index, composite)) {
      REQUIRE_SAFE(composite.is_struct() || !state.facts.is_irrelevant(index), "index_is_irrelevant");
    } else {
      REQUIRE_OK(clamp_index(draft, chain, word, composite, ids));
    }
    composite = composite.part(index_value(index).value_or(0));
    ++word;
  }
  return {};
}

Refusal turn_into_return(Draft& draft, Inst terminator, Id value) {
  if (draft.function.return_type().is_void()) {
    draft.module.rewrite(terminator, spv::OpReturn, {});
    return {};
  }
  REQUIRE(draft.import(value), "declaration_missing");
  draft.module.rewrite(terminator, spv::OpReturnValue, {value});
  return {};
}

// The first rule that the instruction breaks, or null.
const char* risk_of(const Draft& draft, Inst inst) {
  const Facts& facts = draft.recipient.facts;
  if (!may_run_anywhere(inst)) return "instruction_is_not_livesafe";
  if (inst.is(spv::OpVariable) && inst.size() == 1) return "memory_is_uninitialised";
  for (const OperandRange& range : operand_ranges(inst, facts)) {
    if (!stays_in_range(inst, range, facts)) return "operand_is_not_guarded";
  }
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Inst operand = inst.is_id(word) ? inst.def(word) : Inst();
    if (operand.is(spv::OpUndef)) return "value_may_be_undefined";
    if (!operand.is(spv::OpVariable) || !operand.is_global()) continue;
    if (operand[0] != spv::StorageClassPrivate) return "memory_is_shared";
    if (!facts.irrelevant_pointees.contains(operand.id())) return "pointee_is_relevant";
    if (operand.size() == 1) return "memory_is_uninitialised";
  }
  return nullptr;
}

}  // namespace

bool may_run_anywhere(Inst inst) {
  constexpr Effects kHarmless = effect::kReads | effect::kWrites | effect::kNeedsGuard;
  if (inst.is(spv::OpVectorShuffle)) return std::ranges::count(inst.operands(2), kUndefinedLane) == 0;
  if (inst.is(spv::OpExtInst) && inst[1] == GLSLstd450MatrixInverse) return false;
  return (own_effects(inst) & ~kHarmless) == 0;
}

bool is_index_in_bounds(Inst index, Type composite) {
  return index.is(spv::OpConstant) && index_value(index).value_or(composite.part_count()) < composite.part_count();
}

Refusal make_livesafe(Draft& draft, const FunctionStep& step) {
  const State& state = draft.recipient;
  REQUIRE_OK(limit_loops(draft, step));
  for (const Inst inst : draft.insts()) {
    if (inst.is(spv::OpKill, spv::OpUnreachable)) {
      REQUIRE_OK(turn_into_return(draft, inst, step.kill_unreachable_return_value_id()));
    } else if (inst.is(spv::OpAccessChain, spv::OpInBoundsAccessChain)) {
      REQUIRE_OK(clamp_chain(draft, inst, step));
    } else if (inst.is(spv::OpFunctionCall)) {
      REQUIRE(state.facts.livesafe_functions.contains(inst[0]), "callee_is_not_livesafe");
    }
  }
  std::vector<const char*> risks;
  for (const Inst inst : draft.insts()) {
    const char* risk = risk_of(draft, inst);
    if (risk != nullptr && std::ranges::count(risks, risk) == 0) risks.push_back(risk);
  }
  for (const char* risk : risks) REQUIRE_SAFE(false, risk);
  return {};
}

}  // namespace morph
