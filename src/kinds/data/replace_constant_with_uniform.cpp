#include "edit/declarations/variables.h"
#include "edit/values/new_uses.h"
#include "edit/values/precision.h"
#include "kinds/value_parts/obfuscation.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::replace_constant_with_uniform {
namespace {

using Step = pb::TransformationReplaceConstantWithUniform;

struct Plan {
  Use use;
  Id pointer_type = 0;
  // The variable, and a constant for each index.
  Ids chain;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  Plan plan;
  plan.use = find_use(module, step.id_use_descriptor());
  REQUIRE_OK(check_computed_replacement(state, plan.use));
  const Inst constant = module.def(plan.use.id());
  const UniformFact* fact = state.facts.uniforms.find(step.uniform_descriptor());
  REQUIRE(fact != nullptr, "uniform_not_known");
  REQUIRE(constant.is(spv::OpConstant) && constant.type_id() == fact->type && constant.operands() == fact->value,
          "uniform_holds_another_value");
  plan.pointer_type = find_pointer_type(module, spv::StorageClassUniform, fact->type);
  const Type index_type = module.type(find_int_type(module, 32, true));
  REQUIRE(plan.pointer_type != 0 && index_type, "missing_type");
  plan.chain = {fact->variable};
  for (const Word index : fact->path) {
    plan.chain.push_back(find_scalar(state, index_type, index));
    REQUIRE(plan.chain.back() != 0, "missing_constant");
  }
  const bool matters = !state.facts.is_irrelevant(constant) && !state.facts.is_dead(site_for(plan.use).block());
  REQUIRE_SAFE_SINCE(1,
                     !matters || survives_relaxing(constant) || !is_relaxed_at(module.def(fact->variable), fact->path),
                     "precision_is_relaxed");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Builder builder(state.module, site_for(plan.use));
  const Id pointer = builder.value(spv::OpAccessChain, plan.pointer_type, step.fresh_id_for_access_chain(), plan.chain);
  state.module.set_operand(plan.use.inst(), plan.use.word(), builder.load(step.fresh_id_for_load(), pointer));
  list_in_interfaces(state.module, plan.use.inst().function(), plan.chain[0]);
}

void propose(Proposer& p) {
  const std::vector<UniformFact>& uniforms = p.facts.uniforms.all();
  if (uniforms.empty()) return;
  const UniformFact& fact = uniforms[p.random.below(uniforms.size())];
  const Use known = p.any_use(p.module.find(spv::OpConstant, fact.type, fact.value));
  if (known && !check_computed_replacement(p.state, known) && hide_in_uniform(p, known)) return;
  const Use use = any_replaceable_use(p, [](Inst value) { return value.is(spv::OpConstant); });
  if (use) hide_number(p, use);
}

Ids fresh_ids(const Step& step) { return {step.fresh_id_for_access_chain(), step.fresh_id_for_load()}; }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Replaces a use of a constant by a load from a uniform buffer.",
    .why_safe = "The facts say that the uniform holds that constant.",
    .sentence = "Replaces {id_use_descriptor} by {%fresh_id_for_load}, loaded from {uniform_descriptor}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "replace_constant_with_uniform add_synonym equation_instruction",
});

}  // namespace morph::kinds::replace_constant_with_uniform
