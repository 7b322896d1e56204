#include "kinds/proposer.h"

namespace morph::kinds::add_type_int {
namespace {

using Step = pb::TransformationAddTypeInt;

Checked<> check(const State& state, const Step& step) {
  REQUIRE(computes_with_int(state.module, step.width()), "width_needs_capability");
  REQUIRE(!step.is_signed() || !state.module.has_capability(spv::CapabilityKernel), "signed_type_in_kernel");
  REQUIRE(find_int_type(state.module, step.width(), step.is_signed()) == 0, "type_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeInt, 0, step.fresh_id(), {step.width(), step.is_signed() ? 1U : 0U});
}

void propose(Proposer& p) {
  const uint32_t width = p.random.pick({8U, 16U, 32U, 64U});
  p.need_int_type(computes_with_int(p.module, width) ? width : 32, p.random.coin());
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares an integer type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the {is_signed?signed|unsigned} {width}-bit integer type {%fresh_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_type_int
