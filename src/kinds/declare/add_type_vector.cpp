#include "kinds/proposer.h"

namespace morph::kinds::add_type_vector {
namespace {

using Step = pb::TransformationAddTypeVector;

Checked<> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const uint32_t lanes = step.component_count();
  const bool long_vector = (lanes == 8 || lanes == 16) && module.has_capability(spv::CapabilityVector16);
  REQUIRE(module.type(step.component_type_id()).is_scalar(), "not_a_scalar_type");
  REQUIRE((lanes >= 2 && lanes <= 4) || long_vector, "wrong_count");
  REQUIRE(find_vector_type(module, step.component_type_id(), lanes) == 0, "type_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeVector, 0, step.fresh_id(), {step.component_type_id(), step.component_count()});
}

void propose(Proposer& p) {
  const Type scalar = p.any_material_type().scalar();
  if (scalar.is_scalar()) p.need_vector_type(scalar.id(), p.random.between(2, 4));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a vector type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, a vector of {component_count} of {%component_type_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 2,
});

}  // namespace morph::kinds::add_type_vector
