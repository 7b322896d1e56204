#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_global_undef {
namespace {

using Step = pb::TransformationAddGlobalUndef;

Checked<> check(const State& state, const Step& step) {
  const TypeTraits traits = state.analyses.traits(state.module.type(step.type_id()));
  // No variable may have a block's type, but an undefined value that has one is valid.
  if (traits.interface && traits.is_data()) {
    REQUIRE_SAFE(false, "type_is_an_interface_block");
    return Nothing{};
  }
  REQUIRE_OK(check_material(state, state.module.type(step.type_id())));
  return Nothing{};
}

void apply(State& state, const Step& step) { state.module.declare(spv::OpUndef, step.type_id(), step.fresh_id(), {}); }

void propose(Proposer& p) { p.need_undef(p.any_material_type().id()); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares an undefined value.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, an undefined value of type {%type_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_global_undef
