#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_type_array {
namespace {

using Step = pb::TransformationAddTypeArray;

Checked<> check(const State& state, const Step& step) {
  const Inst size = state.module.def(step.size_id());
  REQUIRE_OK(check_part_type(state, state.module.type(step.element_type_id())));
  REQUIRE(size.is(spv::OpConstant) && index_value(size).value_or(0) > 0, "length_not_a_positive_constant");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeArray, 0, step.fresh_id(), {step.element_type_id(), step.size_id()});
}

void propose(Proposer& p) {
  const Type element = p.any_material_type();
  p.need_array_type(element.id(), p.random.between(1, element.is_scalar() ? 16 : 4));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares an array type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, an array of {%element_type_id} with length {%size_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 3,
    .follow_ups = "composite_construct add_local_variable",
});

}  // namespace morph::kinds::add_type_array
