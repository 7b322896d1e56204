#include "kinds/dead/dead_code.h"

#include <algorithm>

#include "analysis/comparisons.h"
#include "edit/drafts/typing_rules.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds {
namespace {

uint64_t any_boundary_integer(Random& random, uint32_t width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  const uint64_t ones = width_mask(width);
  return random.pick<uint64_t>(
      {0, 0, 1, 2, ones, ones, ones - 1, sign, sign, sign + 1, sign - 1, width - 1, width, width + 1});
}

uint64_t any_boundary_float(Random& random, Type type) {
  const uint64_t one = bits_of_one(type);
  const uint64_t step = bits_of_smallest_normal(type);
  const uint64_t infinity = 2 * one + step;
  // No integer of that many bits holds it.
  const uint64_t too_large = std::min(infinity, one + step * random.pick({7U, 8U, 15U, 16U, 31U, 32U, 63U, 64U}));
  const auto magnitude =
      random.pick<uint64_t>({0, 0, 1, step, one - step, one, too_large, infinity - 1, infinity, infinity | step / 2});
  return magnitude | (random.percent(40) ? uint64_t{1} << (type.width() - 1) : 0);
}

// The oldest are the original's own, which donated functions would drown out.
Block any_telling_dead_block(Proposer& p) {
  constexpr size_t kOldest = 24;
  const Ids& dead = p.facts.dead_blocks.ids();
  if (dead.empty() || p.random.coin()) return p.any_dead_block();
  return p.module.block(dead[p.random.below(std::min(dead.size(), kOldest))]);
}

}  // namespace

uint32_t arity_of(const Operation& operation) {
  const OpInfo* info =
      operation.opcode == spv::OpExtInst ? op_info(operation.glsl, InstructionSet::Glsl) : op_info(operation.opcode);
  return info == nullptr ? 0 : info->operand_count;
}

Refusal check_operation(const State& state, const Operation& operation) {
  const spv::Op opcode = operation.opcode;
  const bool is_core = ops::kComputations.has(opcode) || opcode == spv::OpTranspose;
  REQUIRE(opcode == spv::OpExtInst || (operation.glsl == 0 && is_core), "wrong_opcode");
  REQUIRE(operation.operands.size() == arity_of(operation), "wrong_count");
  REQUIRE(is_typed_arithmetic(operation), "wrong_type");
  REQUIRE(opcode != spv::OpBitcast || operation.result != operation.operand(0), "wrong_type");
  const auto is_material = [&](Type type) { return state.analyses.traits(type).is_material(); };
  REQUIRE(is_material(operation.result) && std::ranges::all_of(operation.operands, is_material), "type_is_not_data");
  const bool is_for_shaders =
      opcode == spv::OpExtInst || opcode == spv::OpQuantizeToF16 || ops::kBitFieldOps.has(opcode);
  REQUIRE(!is_for_shaders || !is_kernel(state.module), "instruction_not_allowed_in_stage");
  return {};
}

spv::Op any_arithmetic_opcode(Random& random) {
  static const Words opcodes = ops::kComputations.members();
  return to_opcode(random.pick(opcodes));
}

Inst any_dead_inst(Proposer& p, const Sampler::Filter& accept) {
  constexpr uint32_t kMostLookedAt = 32;
  for (int tries = 0; tries < 3; ++tries) {
    Inst picked;
    uint32_t suitable = 0;
    Inst inst = any_telling_dead_block(p).terminator();
    for (uint32_t seen = 0; inst.previous() && seen < kMostLookedAt; ++seen, inst = inst.previous()) {
      if (accept(inst) && p.random.below(++suitable) == 0) picked = inst;
    }
    if (picked) return picked;
  }
  return {};
}

bool is_index(Use use) {
  const Inst inst = use.inst();
  return is_access_chain(inst) ||
         (inst.is(spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic) && use.word() + 1 == inst.size());
}

Use any_dead_operand(Proposer& p, const Sampler::Filter& accept) {
  for (int tries = 0; tries < 3; ++tries) {
    const Inst inst = any_dead_inst(p, [](Inst one) { return !one.is(spv::OpBranch, spv::OpLoad) && !is_merge(one); });
    const Use use = inst ? replaceable_operand(p, inst, accept) : Use();
    if (use && !is_index(use) && p.facts.is_dead(site_for(use).block())) return use;
  }
  return {};
}

void submit_dead_replacement(Proposer& p, Use use, Id replacement) {
  if (replacement == 0 || replacement == use.id()) return;
  pb::TransformationReplaceDeadOperand step;
  *step.mutable_use() = describe(use);
  step.set_replacement_id(replacement);
  p.submit(step);
}

bool is_computable(const State& state, Type type) {
  return type.scalar().is_scalar() && !type.is_matrix() && state.analyses.traits(type).is_material();
}

Id need_boundary_constant(Proposer& p, Type type) {
  if (type.is_bool()) return p.need_bool(p.random.coin());
  if (type.is_int()) return p.need_scalar(type.id(), any_boundary_integer(p.random, type.width()));
  if (type.is_float()) return p.need_scalar(type.id(), any_boundary_float(p.random, type));
  if (p.random.percent(10)) return p.need_null(type.id());
  Ids lanes(type.lanes(), need_boundary_constant(p, type.scalar()));
  if (p.random.coin()) {
    const Id other = need_boundary_constant(p, type.scalar());
    lanes[p.random.below(lanes.size())] = other;
  }
  return p.need_composite(type.id(), lanes);
}

}  // namespace morph::kinds
