#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::composite_extract {
namespace {

using Step = pb::TransformationCompositeExtract;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.instruction_to_insert_before());
  REQUIRE_OK(check_site(site));
  REQUIRE_OK(check_part_access(state, state.module.def(step.composite_id()), to_words(step.index()), site));
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  const Part part(step.composite_id(), to_words(step.index()));
  Words operands = part.path;
  operands.insert(operands.begin(), part.id);
  const Type type = state.module.type_of(part.id).part_at(part.path);
  Builder(state.module, site).value(spv::OpCompositeExtract, type.id(), step.fresh_id(), operands);
  relate_parts(state, part, step.fresh_id());
}

void propose(Proposer& p) {
  const Inst site = p.any_site();
  const Inst composite =
      p.any_value(site, [&](Inst value) { return value.type().is_composite() && is_small_data(p.state, value); });
  if (composite) submit_extract(p, site, {composite.id(), any_path(p, composite.type())});
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Extracts a part of a composite.",
    .why_safe = "Nothing uses the result yet, which is a synonym of that part.",
    .sentence = "Extracts part {index} of {%composite_id} as {%fresh_id}, before {instruction_to_insert_before}.",
    .propose = propose,
    .weight = 3,
    .follow_ups = "replace_id_with_synonym make_vector_operation_dynamic composite_construct",
});

}  // namespace morph::kinds::composite_extract
