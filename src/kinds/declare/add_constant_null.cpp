#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_constant_null {
namespace {

using Step = pb::TransformationAddConstantNull;

Checked<> check(const State& state, const Step& step) {
  REQUIRE_OK(check_material(state, state.module.type(step.type_id())));
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpConstantNull, step.type_id(), step.fresh_id(), {});
}

void propose(Proposer& p) { p.need_null(p.any_material_type().id()); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a null constant.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, the null constant of type {%type_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_constant_null
