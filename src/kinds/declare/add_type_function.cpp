#include "edit/declarations/signature.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_type_function {
namespace {

using Step = pb::TransformationAddTypeFunction;

Words operands_of(const Step& step) {
  Words operands = to_words(step.argument_type_id());
  operands.insert(operands.begin(), step.return_type_id());
  return operands;
}

Checked<> check(const State& state, const Step& step) {
  REQUIRE(static_cast<size_t>(step.argument_type_id_size()) <= kMaxFunctionParameters, "too_many_parameters");
  const Words operands = operands_of(step);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Type type = state.module.type(operands[i]);
    REQUIRE(type && !type.is(spv::OpTypeFunction) && (i == 0 || !type.is_void()), "not_a_type");
  }
  REQUIRE(state.module.find(spv::OpTypeFunction, 0, operands) == 0, "type_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeFunction, 0, step.fresh_id(), operands_of(step));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a function type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, the type of functions from ({%argument_type_id}) to {%return_type_id}.",
    .prepares = true,
});

}  // namespace morph::kinds::add_type_function
