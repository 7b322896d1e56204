#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_type_matrix {
namespace {

using Step = pb::TransformationAddTypeMatrix;

Checked<> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Type column = module.type(step.column_type_id());
  REQUIRE(!module.has_capability(spv::CapabilityKernel) || module.has_capability(spv::CapabilityMatrix),
          "matrix_needs_capability");
  REQUIRE(column.is_vector() && column.part().is_float() && column.lanes() <= 4, "not_a_float_vector");
  REQUIRE_OK(check_material(state, column));
  REQUIRE(step.column_count() >= 2 && step.column_count() <= 4, "wrong_count");
  REQUIRE(module.find(spv::OpTypeMatrix, 0, {column.id(), step.column_count()}) == 0, "type_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeMatrix, 0, step.fresh_id(), {step.column_type_id(), step.column_count()});
}

void propose(Proposer& p) {
  const Type scalar = p.any_material_type().scalar();
  if (!scalar.is_float()) return;
  const Id column = p.need_vector_type(scalar.id(), p.random.between(2, 4));
  p.need_matrix_type(column, p.random.between(2, 4));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a matrix type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, a matrix of {column_count} columns of {%column_type_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 2,
});

}  // namespace morph::kinds::add_type_matrix
