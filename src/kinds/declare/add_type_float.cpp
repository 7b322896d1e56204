#include "kinds/proposer.h"

namespace morph::kinds::add_type_float {
namespace {

using Step = pb::TransformationAddTypeFloat;

Checked<> check(const State& state, const Step& step) {
  REQUIRE(computes_with_float(state.module, step.width()), "width_needs_capability");
  REQUIRE(find_float_type(state.module, step.width()) == 0, "type_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeFloat, 0, step.fresh_id(), {step.width()});
}

void propose(Proposer& p) {
  const uint32_t width = p.random.pick({16U, 32U, 64U});
  p.need_float_type(computes_with_float(p.module, width) ? width : 32);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a float type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the {width}-bit float type {%fresh_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_type_float
