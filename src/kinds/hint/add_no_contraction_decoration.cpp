#include "kinds/hint/decorating.h"
#include "kinds/proposer.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::add_no_contraction_decoration {
namespace {

using Step = pb::TransformationAddNoContractionDecoration;

bool takes_decoration(Inst inst) {
  return (ops::kArithmetic | ops::kFloatTests | ops::kBooleanOps).has(inst.opcode()) || inst.is(spv::OpAny, spv::OpAll);
}

Checked<> check(const State& state, const Step& step) {
  // It has decorations of its own for this, and forbids the old one.
  constexpr auto kFloatControls2 = static_cast<spv::Capability>(6029);
  REQUIRE(takes_decoration(state.module.def(step.result_id())), "wrong_opcode");
  REQUIRE_OK(check_new_decoration(state, step.result_id(), spv::DecorationNoContraction));
  REQUIRE(!state.module.has_capability(kFloatControls2), "decoration_not_allowed");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  decorate_once(state.module, step.result_id(), spv::DecorationNoContraction);
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst([&](Inst found) {
    return takes_decoration(found) && (found.def(0).type().scalar().is_int() || p.may_be_inexact(found));
  });
  Step step;
  step.set_result_id(inst.id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Forbids fusing an arithmetic instruction with others.",
    .why_safe = "A compiler may always leave it unfused, though the last bits of a float can change.",
    .sentence = "Decorates {%result_id} with NoContraction.",
    .propose = propose,
    .weight = 3,
});

}  // namespace morph::kinds::add_no_contraction_decoration
