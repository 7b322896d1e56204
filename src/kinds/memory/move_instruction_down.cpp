#include <spirv/unified1/GLSL.std.450.h>

#include "edit/values/reordering.h"
#include "kinds/proposer.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::move_instruction_down {
namespace {

using Step = pb::TransformationMoveInstructionDown;

// Logs rely on exactly which pairs this coarse model lets pass. may_pass() has the last word on safety.
struct Motion {
  enum Sort : uint8_t { Stays, Computes, Accesses, Barrier };

  Sort sort = Stays;
  // Memory that is not known to be irrelevant.
  bool reads = false;
  bool writes = false;
  // What it writes is not copied from irrelevant memory.
  bool writes_relevant = writes;
};

Motion motion_of(const State& state, Inst inst) {
  const auto relevant = [&](uint32_t word) { return !state.facts.irrelevant_pointees.contains(inst[word]); };
  if (inst.is(spv::OpNop, spv::OpUndef, spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpCopyLogical) ||
      (ops::kCompositeOps | ops::kComputations).has(inst.opcode())) {
    return {Motion::Computes};
  }
  if (inst.is(spv::OpExtInst) && state.module.instruction_set(inst[0]) == InstructionSet::Glsl) {
    if (inst[1] == GLSLstd450Modf || inst[1] == GLSLstd450Frexp) return {Motion::Accesses, false, relevant(3)};
    const bool interpolates = ops::kGlslInterpolations.has(inst[1]);
    return {interpolates ? Motion::Accesses : Motion::Computes, interpolates};
  }
  if (inst.is(spv::OpLoad, spv::OpAtomicLoad)) return {Motion::Accesses, relevant(0)};
  if (inst.is(spv::OpStore, spv::OpAtomicStore)) return {Motion::Accesses, false, relevant(0)};
  if (inst.is(spv::OpCopyMemory)) {
    const bool both = relevant(0) && relevant(1);
    return {Motion::Accesses, both, relevant(0), both};
  }
  if (ops::kAtomicUpdates.has(inst.opcode())) return {Motion::Accesses, relevant(0), relevant(0)};
  if ((ops::kImageLookups | ops::kSparseImageReads).has(inst.opcode()) || inst.is(spv::OpImageRead)) {
    return {Motion::Accesses, true};
  }
  if (inst.is(spv::OpImageWrite)) return {Motion::Accesses, false, true};
  return {inst.is(spv::OpControlBarrier, spv::OpMemoryBarrier) ? Motion::Barrier : Motion::Stays};
}

bool commute(const Motion& a, const Motion& b) {
  if (a.sort == Motion::Computes || b.sort == Motion::Computes) return true;
  return a.sort == Motion::Accesses && b.sort == Motion::Accesses && !(a.reads && b.writes) && !(a.writes && b.reads) &&
         !(a.writes_relevant && b.writes_relevant);
}

bool mentions(Inst user, Id id) {
  for (uint32_t word = 0; word < user.size(); ++word) {
    if (user[word] == id && (user.is_id(word) || user.role(word) == Role::Unknown)) return true;
  }
  return false;
}

Refusal check_move(const State& state, Inst inst) {
  const Motion motion = motion_of(state, inst);
  const Inst next = inst.next();
  REQUIRE(motion.sort != Motion::Stays, "instruction_cannot_move");
  REQUIRE(can_insert_before(next.next()), "cannot_insert_here");
  REQUIRE(inst.id() == 0 || !mentions(next, inst.id()), "use_would_precede_definition");
  REQUIRE(commute(motion, motion_of(state, next)), "order_matters");
  REQUIRE_SAFE(may_pass(state, inst, next), "order_matters");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst inst = find_inst(state.module, step.instruction());
  REQUIRE(inst, "no_such_instruction");
  REQUIRE_OK(check_move(state, inst));
  return inst;
}

void apply(State& state, const Step& /*step*/, const Inst& inst) {
  state.module.move(inst, Position::after(inst.next()));
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst([&](Inst found) { return !check_move(p.state, found); });
  for (uint32_t moves = p.random.between(1, 4); inst && moves > 0; --moves) {
    Step step;
    *step.mutable_instruction() = describe(inst);
    if (!p.submit(step)) return;
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Swaps an instruction with the next one.",
    .why_safe = "Neither depends on the other, through values or through memory.",
    .sentence = "Moves {instruction} past the next instruction.",
    .propose = propose,
    .weight = 8,
});

}  // namespace morph::kinds::move_instruction_down
