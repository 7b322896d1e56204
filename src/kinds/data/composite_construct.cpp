#include "analysis/operands.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::composite_construct {
namespace {

using Step = pb::TransformationCompositeConstruct;

// A vector may be built from shorter vectors.
bool is_sub_vector(Type composite, Type component) { return composite.is_vector() && component.is_vector(); }

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.instruction_to_insert_before());
  REQUIRE_OK(check_site(site));
  const Type type = state.module.type(step.composite_type_id());
  REQUIRE(type.is_composite(), "not_a_composite_type");
  const TypeTraits traits = state.analyses.traits(type);
  REQUIRE(traits.is_data(), "type_is_not_data");
  REQUIRE(!type.is_array() || type.part_count() != 0, "length_is_specialised");
  REQUIRE_SAFE(!traits.interface, "type_is_an_interface_block");
  uint32_t filled = 0;
  for (const Id id : step.component()) {
    const Inst component = state.module.def(id);
    REQUIRE_OK(check_new_operand(state, component, site));
    const bool spread = is_sub_vector(type, component.type());
    REQUIRE((spread ? component.type().part() : component.type()) == type.part(filled), "wrong_type");
    filled += spread ? component.type().lanes() : 1;
  }
  const auto count = static_cast<uint32_t>(step.component_size());
  REQUIRE(filled == type.part_count() && count + 3 <= kMaxInstructionWords, "wrong_count");
  REQUIRE(!type.is_vector() || count > 1, "wrong_count");
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  const Module& module = state.module;
  const Id id = step.fresh_id();
  Builder(state.module, site)
      .value(spv::OpCompositeConstruct, step.composite_type_id(), id, to_words(step.component()));
  Word filled = 0;
  for (const Id component : step.component()) {
    const Type type = module.type_of(component);
    if (!is_sub_vector(module.type_of(id), type)) {
      relate_parts(state, component, {id, {filled++}});
      continue;
    }
    for (Word lane = 0; lane < type.lanes(); ++lane) {
      relate_parts(state, {component, {lane}}, {id, {filled++}});
    }
  }
}

Id any_component(Proposer& p, Inst site, Id type) {
  const Inst found = p.value_of_type(site, type, may_gain_uses);
  return found ? found.id() : p.need_zero(type, Relevance::Irrelevant);
}

// Takes the value apart and puts it together again.
void rebuild(Proposer& p, const Subject& subject) {
  const Type type = subject.value.type();
  Ids parts;
  for (Word i = 0; i < type.part_count(); ++i)
    parts.push_back(submit_extract(p, subject.site, {subject.value.id(), {i}}));
  submit_closed_replacement(p, subject.use, submit_construct(p, subject.site, type.id(), parts));
}

// The value goes in whole, among scalars and shorter vectors.
void pack_in_vector(Proposer& p, const Subject& subject) {
  const Type own = subject.value.type();
  const Id lane = own.scalar().id();
  const uint32_t lanes = p.random.between(own.lanes() + 1, 4);
  Ids components;
  for (uint32_t left = lanes - own.lanes(); left > 0;) {
    const Inst pair =
        left > 1 ? p.value_of_type(subject.site, find_vector_type(p.module, lane, 2), may_gain_uses) : Inst();
    components.push_back(pair ? pair.id() : any_component(p, subject.site, lane));
    left -= pair ? 2 : 1;
  }
  const auto at = components.begin() + p.random.below(components.size() + 1);
  Word first_lane = 0;
  for (auto before = components.begin(); before != at; ++before) first_lane += p.module.type_of(*before).lanes();
  components.insert(at, subject.value.id());
  const Id id = submit_construct(p, subject.site, p.need_vector_type(lane, lanes), components);
  if (!own.is_vector()) submit_replacement(p, subject.use, {id, {first_lane}});
}

// A matrix, an array or a struct with a part of that type.
Type any_container(Proposer& p, Inst site, Type part) {
  const uint32_t count = p.random.between(2, 4);
  const bool is_column = part.is_vector() && part.part().is_float() && part.lanes() <= 4;
  if (is_column && p.random.coin() && p.module.has_capability(spv::CapabilityShader)) {
    return p.module.type(p.need_matrix_type(part.id(), count));
  }
  if (p.random.coin()) return p.module.type(p.need_array_type(part.id(), count));
  Ids members = {part.id()};
  const Inst other = p.any_value(site, [&](Inst value) {
    return is_small_data(p.state, value) && p.state.analyses.traits(value.type()).is_material();
  });
  if (other) members.insert(p.random.coin() ? members.begin() : members.end(), other.type_id());
  return p.module.type(p.need_struct_type(members));
}

void pack_in_container(Proposer& p, const Subject& subject) {
  const Type type = any_container(p, subject.site, subject.value.type());
  if (!type) return;
  Word at = p.random.below(type.part_count());
  while (type.part(at) != subject.value.type()) at = (at + 1) % type.part_count();
  Ids components;
  for (Word i = 0; i < type.part_count(); ++i) {
    components.push_back(i == at ? subject.value.id() : any_component(p, subject.site, type.part(i).id()));
  }
  submit_replacement(p, subject.use, {submit_construct(p, subject.site, type.id(), components), {at}});
}

void propose(Proposer& p) {
  const Subject subject = any_subject(p, [&](Inst value) {
    const TypeTraits traits = p.state.analyses.traits(value.type());
    return traits.is_material() && traits.scalars <= 16 && traits.depth <= 4;
  });
  const Type type = subject.value.type();
  if (!type) return;
  if (type.is_composite() && type.part_count() <= 4 && p.random.percent(35)) {
    rebuild(p, subject);
  } else if ((type.is_scalar() || type.is_vector()) && type.lanes() < 4 && p.random.percent(60)) {
    pack_in_vector(p, subject);
  } else {
    pack_in_container(p, subject);
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Builds a vector, a matrix, an array or a struct from existing values.",
    .why_safe = "Nothing uses it yet, and each part is a synonym of the value that it was built from.",
    .sentence = "Builds {%fresh_id} of type {%composite_type_id} from {%component}, before "
                "{instruction_to_insert_before}.",
    .propose = propose,
    .weight = 10,
    .follow_ups = "composite_extract composite_insert vector_shuffle replace_id_with_synonym "
                  "make_vector_operation_dynamic replace_irrelevant_id",
});

}  // namespace morph::kinds::composite_construct
