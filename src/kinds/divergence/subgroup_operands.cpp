#include "kinds/divergence/subgroup_operands.h"

#include "analysis/memory.h"
#include "edit/values/definedness.h"

namespace morph::kinds {
namespace {

bool is_uniform_load(Inst value) {
  const Inst chain = value.def(0);
  const spv::StorageClass storage = chain.type().storage_class();
  return value.is(spv::OpLoad) && chain.is(spv::OpAccessChain, spv::OpInBoundsAccessChain) && own_effects(chain) == 0 &&
         chain.def(0).is(spv::OpVariable) && sharing_of(chain) == Sharing::Constant &&
         (storage == spv::StorageClassUniform || storage == spv::StorageClassPushConstant);
}

}  // namespace

bool is_subgroup_type(Type type) { return !type.is_matrix() && (type.scalar().is_bool() || type.width() == 32); }

bool is_unsigned_below(const State& state, Id id, uint32_t limit) {
  const Inst constant = state.module.def(id);
  const Type type = constant.type();
  return constant.is(spv::OpConstant) && type.is_int() && type.width() == 32 && !type.is_signed() &&
         constant[0] < limit && !state.facts.is_irrelevant(constant);
}

bool is_subgroup_scope(const State& state, Id id) {
  return is_unsigned_below(state, id, spv::ScopeSubgroup + 1) && state.module.def(id)[0] == spv::ScopeSubgroup;
}

bool is_uniform(const State& state, Inst value, Inst witness) {
  if (is_uniform_load(value)) return true;
  if (!is_constant(witness) || !is_surely_defined(state, witness)) return false;
  return value == witness || state.facts.synonyms.are_synonyms(value.id(), witness.id());
}

Inst uniformity_witness(const State& state, Inst value) {
  constexpr size_t kMostSynonymsTried = 12;
  if (is_uniform(state, value, value)) return value;
  for (const Part& synonym : state.facts.synonyms.of(value.id(), kMostSynonymsTried)) {
    const Inst other = state.module.def(synonym.id);
    if (synonym.path.empty() && is_uniform(state, value, other)) return other;
  }
  return {};
}

}  // namespace morph::kinds
