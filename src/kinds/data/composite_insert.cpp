#include <algorithm>

#include "analysis/operands.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::composite_insert {
namespace {

using Step = pb::TransformationCompositeInsert;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.instruction_to_insert_before());
  const Inst composite = state.module.def(step.composite_id());
  const Inst object = state.module.def(step.object_id());
  const Words path = to_words(step.index());
  REQUIRE_OK(check_site(site));
  REQUIRE_OK(check_part_access(state, composite, path, site));
  REQUIRE_OK(check_new_operand(state, object, site));
  REQUIRE(object.type() == composite.type().part_at(path), "wrong_type");
  return site;
}

// At each level of the path, the parts beside it are unchanged.
void relate_untouched_parts(State& state, const Step& step) {
  constexpr uint32_t kMostSiblings = 256;
  Type type = state.module.type_of(step.composite_id());
  Words path;
  for (const Word index : step.index()) {
    path.push_back(0);
    for (Word sibling = 0; sibling < std::min(type.part_count(), kMostSiblings); ++sibling) {
      path.back() = sibling;
      if (sibling != index) relate_parts(state, {step.fresh_id(), path}, {step.composite_id(), path});
    }
    path.back() = index;
    type = type.part(index);
  }
}

void apply(State& state, const Step& step, const Inst& site) {
  Words operands = {step.object_id(), step.composite_id()};
  operands.insert(operands.end(), step.index().begin(), step.index().end());
  const Id type = state.module.def(step.composite_id()).type_id();
  Builder(state.module, site).value(spv::OpCompositeInsert, type, step.fresh_id(), operands);
  relate_untouched_parts(state, step);
  relate_parts(state, step.object_id(), {step.fresh_id(), to_words(step.index())});
}

Id submit_insert(Proposer& p, Inst site, const Part& part, Id object) {
  Step step;
  step.set_composite_id(part.id);
  assign(step.mutable_index(), part.path);
  step.set_object_id(object);
  return submit_before(p, site, step);
}

// A path to a part of that type, or none if a few random ones miss.
Words path_to_type(Proposer& p, Type composite, Type wanted) {
  for (int tries = 0; composite.is_composite() && tries < 3; ++tries) {
    Words path = any_path(p, composite);
    if (composite.part_at(path) == wanted) return path;
  }
  return {};
}

// The value goes into a composite and comes out again, at times after another part has been overwritten.
void propose(Proposer& p) {
  const Subject subject = any_subject(p, [](Inst /*any*/) { return true; });
  if (!subject.value) return;
  Words path;
  const Inst composite = p.any_value(subject.site, [&](Inst value) {
    if (!is_small_data(p.state, value) || !may_gain_uses(value)) return false;
    path = path_to_type(p, value.type(), subject.value.type());
    return !path.empty();
  });
  if (!composite) return;
  Id id = submit_insert(p, subject.site, {composite.id(), path}, subject.value.id());
  const Words second = any_path(p, composite.type());
  const auto fork = std::ranges::mismatch(path, second);
  if (id != 0 && fork.in1 != path.end() && fork.in2 != second.end()) {
    const Inst object = p.value_of_type(subject.site, composite.type().part_at(second).id(), may_gain_uses);
    if (object) id = submit_insert(p, subject.site, {id, second}, object.id());
  }
  submit_replacement(p, subject.use, {id, path});
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Makes a copy of a composite with one part replaced.",
    .why_safe = "Nothing uses the copy yet, and each of its parts is a synonym of where it came from.",
    .sentence = "Makes {%fresh_id} from {%composite_id} with {%object_id} as part {index}, before "
                "{instruction_to_insert_before}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "make_vector_operation_dynamic replace_id_with_synonym compute_data_synonym_fact_closure",
});

}  // namespace morph::kinds::composite_insert
