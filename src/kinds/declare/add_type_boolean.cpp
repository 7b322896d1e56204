#include "kinds/proposer.h"

namespace morph::kinds::add_type_boolean {
namespace {

using Step = pb::TransformationAddTypeBoolean;

Checked<> check(const State& state, const Step& /*step*/) {
  REQUIRE(find_bool_type(state.module) == 0, "type_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) { state.module.declare(spv::OpTypeBool, 0, step.fresh_id(), {}); }

void propose(Proposer& p) { p.need_bool_type(); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares the boolean type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the boolean type {%fresh_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_type_boolean
