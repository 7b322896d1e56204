#include "kinds/value_parts/synonym_steps.h"

#include <algorithm>

#include "analysis/operands.h"
#include "edit/values/new_uses.h"

namespace morph::kinds {

bool suits_classic_replay(const Proposer& p, Use use) {
  const Inst inst = use.inst();
  return !p.options.classic || !inst.is(spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic) ||
         use.word() + 1 != inst.size();
}

Use replaceable_operand(Proposer& p, Inst inst, const Sampler::Filter& accept) {
  constexpr uint32_t kMostWordsTried = 8;
  const uint32_t first = p.random.below(inst.size());
  for (uint32_t i = 0; i < std::min(inst.size(), kMostWordsTried); ++i) {
    const uint32_t word = (first + i) % inst.size();
    if (inst.role(word) != Role::Id || !is_value(inst.def(word)) || !accept(inst.def(word))) continue;
    const Use use(inst, word);
    if (!check_computed_replacement(p.state, use)) return use;
  }
  return {};
}

Use any_replaceable_use(Proposer& p, const Sampler::Filter& accept) {
  Use use;
  p.any_inst([&](Inst inst) { return static_cast<bool>(use = replaceable_operand(p, inst, accept)); });
  return use;
}

bool is_small_data(const State& state, Inst value) {
  constexpr uint32_t kMostScalars = 64;
  const TypeTraits traits = state.analyses.traits(value.type());
  return traits.is_data() && !traits.specialised && traits.scalars != 0 && traits.scalars <= kMostScalars;
}

Subject any_subject(Proposer& p, const Sampler::Filter& accept) {
  const Sampler::Filter suits = [&](Inst value) {
    return accept(value) && is_small_data(p.state, value) && can_gain_synonyms(p.state, value) && may_gain_uses(value);
  };
  const auto runs = [&](Block block) { return !p.facts.is_dead(block) && p.state.analyses.reachable(block); };
  if (p.random.percent(85)) {
    Use use;
    const Inst user = p.any_inst([&](Inst inst) {
      use = p.facts.is_dead(inst.block()) ? Use() : replaceable_operand(p, inst, suits);
      return use && runs(site_for(use).block());
    });
    if (user) return {user.def(use.word()), site_for(use), use};
  }
  const Inst site = p.any_inst([&](Inst inst) { return can_insert_before(inst) && runs(inst.block()); });
  return {p.any_value(site, suits), site, {}};
}

Words any_path(Proposer& p, Type composite) {
  Words path;
  do {
    path.push_back(p.random.below(composite.part_count()));
    composite = composite.part(path.back());
  } while (composite.part_count() != 0 && p.random.percent(60));
  return path;
}

Id submit_extract(Proposer& p, Inst site, const Part& part) {
  pb::TransformationCompositeExtract step;
  step.set_composite_id(part.id);
  assign(step.mutable_index(), part.path);
  return submit_before(p, site, step);
}

Id submit_construct(Proposer& p, Inst site, Id type, const Ids& components) {
  pb::TransformationCompositeConstruct step;
  step.set_composite_type_id(type);
  assign(step.mutable_component(), components);
  return submit_before(p, site, step);
}

Id submit_equation(Proposer& p, Inst site, spv::Op opcode, const Ids& operands) {
  pb::TransformationEquationInstruction step;
  step.set_opcode(opcode);
  assign(step.mutable_in_operand_id(), operands);
  return submit_before(p, site, step);
}

bool submit_replacement(Proposer& p, Use use, const Part& synonym) {
  if (!use || synonym.id == 0 || !suits_classic_replay(p, use)) return false;
  const Type type = p.module.type_of(synonym.id).part_at(synonym.path);
  if (type != p.module.type_of(use.id()) &&
      !(p.options.mix_signedness && type.scalar().is_int() && ignores_signedness(use)))
    return false;
  pb::TransformationReplaceIdWithSynonym step;
  step.set_synonymous_id(synonym.path.empty() ? synonym.id : submit_extract(p, site_for(use), synonym));
  *step.mutable_id_use_descriptor() = describe(use);
  return p.submit(step);
}

bool submit_closure(Proposer& p) {
  constexpr uint32_t kLargestClass = 200;
  pb::TransformationComputeDataSynonymFactClosure step;
  step.set_maximum_equivalence_class_size(kLargestClass);
  return p.submit(step);
}

void submit_closed_replacement(Proposer& p, Use use, Id composite) {
  if (use && composite != 0 && submit_closure(p)) submit_replacement(p, use, composite);
}

}  // namespace morph::kinds
