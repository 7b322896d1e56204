#include "edit/declarations/variables.h"
#include "kinds/value_parts/capabilities.h"
#include "kinds/value_parts/known_values.h"

namespace morph::kinds::add_logical_copy {
namespace {

using Step = pb::TransformationAddLogicalCopy;

constexpr uint32_t kDeepestType = 6;

// The twin, and the copy back.
Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

bool match_logically(Type a, Type b) {
  if (a == b) return true;
  if (a.is_array() && b.is_array()) return a[1] == b[1] && match_logically(a.part(), b.part());
  if (!a.is_struct() || !b.is_struct() || a.size() != b.size()) return false;
  for (uint32_t member = 0; member < a.size(); ++member) {
    if (!match_logically(a.part(member), b.part(member))) return false;
  }
  return true;
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst value = state.module.def(step.value_id());
  const Inst site = find_inst(state.module, step.insert_before());
  const Type twin = state.module.type(step.twin_type_id());
  REQUIRE(step.fresh_ids_size() == 2, "wrong_count");
  REQUIRE(state.module.version() >= spirv_version(1, 4), "version_too_low");
  REQUIRE_OK(check_synonym_of(state, value, site));
  REQUIRE_OK(check_material(state, twin));
  REQUIRE(state.analyses.traits(twin).depth <= kDeepestType, "type_nested_too_deeply");
  REQUIRE(twin != value.type() && match_logically(twin, value.type()), "types_are_not_twins");
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  const Type type = state.module.type_of(step.value_id());
  const Type twin_type = state.module.type(step.twin_type_id());
  Builder builder(state.module, site);
  const Id twin = builder.value(spv::OpCopyLogical, twin_type.id(), step.fresh_ids(0), {step.value_id()});
  const Id back = builder.value(spv::OpCopyLogical, type.id(), step.fresh_ids(1), {twin});
  state.facts.add_synonym(state.module, step.value_id(), back);
  for (uint32_t index = 0; index < type.part_count(); ++index) {
    if (type.part(index) != twin_type.part(index)) continue;
    state.facts.add_synonym(state.module, Part(step.value_id(), {index}), Part(twin, {index}));
  }
}

// A second material type of the same shape. A type that is neither an array nor a struct gives itself.
Id need_twin(Proposer& p, Type type) {
  if (!type.is_array() && !type.is_struct()) return type.id();
  Words operands = type.operands();
  for (uint32_t word = 0; word < (type.is_array() ? 1 : type.size()); ++word) {
    const Type part = type.part(word);
    if (!p.state.analyses.traits(part).is_material() || p.random.coin()) operands[word] = need_twin(p, part);
  }
  for (const Inst found : p.module.declarations(type.opcode(), 0, operands)) {
    if (found != type && p.state.analyses.traits(Type(found)).is_material()) return found.id();
  }
  const Id id = p.fresh();
  if (type.is_struct()) {
    pb::TransformationAddTypeStruct step;
    assign(step.mutable_member_type_id(), operands);
    step.set_fresh_id(id);
    return p.submit(step) ? id : 0;
  }
  pb::TransformationAddTypeArray step;
  step.set_element_type_id(operands[0]);
  step.set_size_id(operands[1]);
  step.set_fresh_id(id);
  return p.submit(step) ? id : 0;
}

void propose(Proposer& p) {
  if (!p.has_room(6) || !need_version(p, spirv_version(1, 4))) return;
  const bool wants_aggregate = p.random.coin();
  const Subject subject = any_subject(p, [&](Inst value) {
    return p.state.analyses.traits(value.type()).depth < kDeepestType &&
           (!wants_aggregate || value.type().is_struct() || value.type().is_array());
  });
  const Aggregate aggregate = subject.value ? aggregate_around(p, subject) : Aggregate();
  if (!aggregate.whole) return;
  Step step;
  step.set_value_id(aggregate.whole.id());
  step.set_twin_type_id(need_twin(p, aggregate.whole.type()));
  *step.mutable_insert_before() = describe(subject.site);
  const Ids ids = p.fresh(2);
  assign(step.mutable_fresh_ids(), ids);
  const bool reads_twin = !aggregate.path.empty() && p.random.coin();
  if (p.submit(step)) submit_replacement(p, subject.use, Part(ids[reads_twin ? 0 : 1], aggregate.path));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Copies an array or a struct to a second type of the same shape, and back, with OpCopyLogical.",
    .why_safe = "Each copy keeps every member.",
    .sentence = "Copies {%value_id} to the type {%twin_type_id} and back, as {%fresh_ids}, before {insert_before}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "replace_id_with_synonym push_id_through_variable composite_insert propagate_instruction_up",
});

}  // namespace morph::kinds::add_logical_copy
