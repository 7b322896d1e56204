#include "hunt/results/oddities.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "analysis/analyses.h"
#include "analysis/edges.h"
#include "analysis/signedness.h"

namespace morph::hunt {
namespace {

constexpr uint32_t kMostUsesFollowed = 4;

bool mixes_signedness(Inst inst) {
  const OpInfo* info = op_info(inst.opcode());
  const std::string_view group = info != nullptr ? info->group : "";
  const Type type = inst.type();
  if ((group != "Arithmetic" && group != "Bit") || !type.scalar().is_int()) return false;
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Type operand = inst.def(word).type();
    if (operand.scalar().is_int() && operand.is_signed() != type.is_signed()) return true;
  }
  return false;
}

bool casts_between_widths(Inst inst) {
  const Type from = inst.def(0).type();
  return inst.is(spv::OpBitcast) && from.width() != 0 && inst.type().width() != 0 &&
         from.width() != inst.type().width();
}

bool promises_no_wrap(Inst note) {
  return note.is(spv::OpDecorate) &&
         (note[1] == spv::DecorationNoSignedWrap || note[1] == spv::DecorationNoUnsignedWrap);
}

bool has_equal_targets(Inst inst) { return inst.is(spv::OpBranchConditional) && inst[1] == inst[2]; }
bool has_only_default(Inst inst) { return inst.is(spv::OpSwitch) && inst.size() == 2; }
bool is_phi_of_one(Inst inst) { return inst.is(spv::OpPhi) && inst.size() == 2; }
bool is_orphan(Inst inst) {
  const Block block = inst.block();
  return inst.is(spv::OpLabel) && !block.is_entry() && predecessors(block).empty() &&
         !is_merge_or_continue_target(block);
}

bool leaves_gap(Inst note) {
  if (note.is(spv::OpDecorate) && note[1] == spv::DecorationArrayStride && !Type(note.def(0)).is_pointer()) {
    const Type element = Type(note.def(0)).part();
    return (element.is_number() || element.is_vector()) &&
           note[2] > std::bit_ceil(element.lanes()) * element.width() / 8;
  }
  return note.is(spv::OpMemberDecorate) && note[1] == 0 && note[2] == spv::DecorationOffset && note[3] != 0;
}

// Whether some of its operands fold to null or, with `only`, all of them.
bool takes_null(Inst inst, bool only, uint32_t depth);

bool folds_to_null(Inst value, uint32_t depth) {
  if (value.is(spv::OpConstantNull) || (value.is(spv::OpISub, spv::OpBitwiseXor) && value[0] == value[1])) return true;
  return depth != 0 && value.block() && !value.is(spv::OpPhi) && takes_null(value, true, depth - 1);
}

bool takes_null(Inst inst, bool only, uint32_t depth) {
  uint32_t values = 0;
  uint32_t nulls = 0;
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (!inst.is_id(word) || !is_value(inst.def(word))) continue;
    ++values;
    nulls += folds_to_null(inst.def(word), depth) ? 1U : 0U;
  }
  return nulls != 0 && (!only || nulls == values);
}

// Folding makes one of a vector that is put together from a null, or worked out of nulls alone.
bool makes_null_lane(Inst inst) {
  if (!inst.type().is_vector()) return false;
  const bool assembles = inst.is(spv::OpConstantComposite, spv::OpSpecConstantComposite, spv::OpCompositeConstruct,
                                 spv::OpCompositeInsert, spv::OpVectorShuffle);
  if (assembles) return takes_null(inst, false, kMostUsesFollowed);
  return inst.is(spv::OpSNegate, spv::OpExtInst) && takes_null(inst, true, kMostUsesFollowed);
}

bool reaches_past(Block loop, Inst value, const ControlFlow& flow, uint32_t uses_left) {
  if (value.id() == 0 || uses_left == 0) return false;
  return std::ranges::any_of(value.module().uses(value.id()), [&](Use use) {
    const Inst user = use.inst();
    if (!user.block() || user.is(spv::OpPhi)) return false;
    return !flow.in_construct(loop, user.block()) || reaches_past(loop, user, flow, uses_left - 1);
  });
}

bool is_used_after_loop(Inst value, const Analyses& analyses, uint32_t uses_followed) {
  if (!value.block() || !is_value(value)) return false;
  const ControlFlow& flow = analyses.flow(value.block());
  const Block loop = value.block().is_loop_header() ? value.block() : flow.enclosing_loop(value.block());
  return loop && reaches_past(loop, value, flow, uses_followed);
}

bool is_load_used_after_loop(Inst inst, const Analyses& analyses) {
  return inst.block() && (own_effects(inst) & effect::kReads) != 0 &&
         is_used_after_loop(inst, analyses, kMostUsesFollowed);
}

bool is_pointer_used_after_loop(Inst inst, const Analyses& analyses) {
  return inst.type().is_pointer() && is_used_after_loop(inst, analyses, 1);
}

template <bool (*kIsAt)(Inst)>
bool by_itself(Inst inst, const Analyses& /*analyses*/) {
  return kIsAt(inst);
}

enum class Faults : uint8_t { One, OneForWrongResults, OneForTheRest, Many };

struct Oddity {
  std::string_view name;
  bool (*is_at)(Inst inst, const Analyses& analyses);
  Faults faults = Faults::One;
  bool comes_with_cuts = true;
};

constexpr std::array<Oddity, 11> kOddities = {
    {{kMixedSignedness, by_itself<mixes_signedness>, Faults::OneForTheRest, false},
     {"a null lane in a constant", by_itself<makes_null_lane>, Faults::OneForWrongResults, false},
     {"a bitcast between widths", by_itself<casts_between_widths>, Faults::Many, false},
     {kGapInLayout, by_itself<leaves_gap>, Faults::Many},
     {"a load that is used after its loop", is_load_used_after_loop, Faults::OneForWrongResults},
     {"a pointer that is used after its loop", is_pointer_used_after_loop, Faults::OneForTheRest},
     {"a promise not to wrap", by_itself<promises_no_wrap>},
     {kEqualTargets, by_itself<has_equal_targets>},
     {"a switch with no case", by_itself<has_only_default>},
     {"a phi with one input", by_itself<is_phi_of_one>},
     {"an unreachable block", by_itself<is_orphan>}}};

const Oddity* oddity_named(const std::string& name) {
  const auto* found = std::ranges::find(kOddities, name, &Oddity::name);
  return found != kOddities.end() ? found : nullptr;
}

}  // namespace

Traits oddities_of(const Module& module) {
  const Analyses analyses;
  std::set<std::string> found;
  const auto look_at = [&](Inst inst) {
    for (const Oddity& oddity : kOddities) {
      if (oddity.is_at(inst, analyses)) found.emplace(oddity.name);
    }
    if (!twin_that_fits_type(inst)) return;
    found.insert((inst.is(spv::OpExtInst) ? op_name(inst[1], InstructionSet::Glsl) : op_name(inst.opcode()))
                     .append(kAgainstType));
  };
  for (const Section section : {Section::Annotations, Section::Globals}) {
    std::ranges::for_each(module.section(section), look_at);
  }
  for (const Function function : module.functions()) {
    for (const Block block : function.blocks()) std::ranges::for_each(Chain<Inst>(block.label()), look_at);
  }
  return {found.begin(), found.end()};
}

bool points_to_one_fault(const std::string& trait, bool is_wrong_result) {
  if (trait.ends_with(kAgainstType)) return is_wrong_result;
  const Oddity* oddity = oddity_named(trait);
  return oddity != nullptr &&
         (oddity->faults == Faults::One ||
          oddity->faults == (is_wrong_result ? Faults::OneForWrongResults : Faults::OneForTheRest));
}

bool may_come_with_cuts(const std::string& oddity) {
  const Oddity* row = oddity_named(oddity);
  return row != nullptr && row->comes_with_cuts;
}

}  // namespace morph::hunt
