#include "kinds/value_parts/obfuscation.h"

#include <algorithm>

#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds {
namespace {

// A facts file can be long, so only a few facts after a random one are tried.
template <typename Accept>
const UniformFact* any_uniform(Proposer& p, Type type, Accept accept) {
  constexpr size_t kMostFactsTried = 64;
  const std::vector<UniformFact>& all = p.facts.uniforms.all();
  const size_t first = p.random.below(all.size());
  for (size_t i = 0; i < std::min(all.size(), kMostFactsTried); ++i) {
    const UniformFact& fact = all[(first + i) % all.size()];
    if (fact.type == type.id() && accept(fact)) return &fact;
  }
  return nullptr;
}

Id cancelling_operand(Proposer& p, Inst site, Type type) {
  if (const Id constant = p.random.percent(70) ? any_uniform_constant(p, type) : 0) return constant;
  const Inst found = p.value_of_type(site, type.id(), [&](Inst value) {
    return p.facts.can_have_synonyms(value) && is_surely_defined(p.state, value);
  });
  return found ? found.id() : p.need_splat(type.id(), p.random.between(1, 9));
}

}  // namespace

Use any_boolean_use(Proposer& p) {
  const auto is_boolean = [](Inst value) { return value.is(spv::OpConstantTrue, spv::OpConstantFalse); };
  const Use newest = p.any_use(find_bool(p.state, p.random.coin()));
  if (newest && newest.inst().is(spv::OpBranchConditional)) return newest;
  const Inst branch = p.any_inst({spv::OpBranchConditional}, [&](Inst inst) { return is_boolean(inst.def(0)); });
  if (branch) return {branch, 0};
  return newest && !check_computed_replacement(p.state, newest) ? newest : any_replaceable_use(p, is_boolean);
}

Id any_uniform_constant(Proposer& p, Type type) {
  const UniformFact* fact = any_uniform(p, type, [](const UniformFact& /*any*/) { return true; });
  return fact == nullptr ? 0 : p.need_scalar(type.id(), fact->value.front() | uint64_t{fact->value.back()} << 32);
}

bool hide_in_uniform(Proposer& p, Use use) {
  const Inst constant = p.module.def(use.id());
  if (!constant.is(spv::OpConstant) || !suits_classic_replay(p, use)) return false;
  const Words value = constant.operands();
  const UniformFact* fact = any_uniform(p, constant.type(), [&](const UniformFact& one) { return one.value == value; });
  if (fact == nullptr) return false;
  p.need_pointer_type(spv::StorageClassUniform, fact->type);
  for (const Word index : fact->path) p.need_int(index, true);
  pb::TransformationReplaceConstantWithUniform step;
  *step.mutable_id_use_descriptor() = describe(use);
  *step.mutable_uniform_descriptor() = fact->descriptor();
  step.set_fresh_id_for_access_chain(p.fresh());
  step.set_fresh_id_for_load(p.fresh());
  return p.submit(step);
}

void hide_in_equations(Proposer& p, Use use) {
  const Inst site = site_for(use);
  const Id x = use.id();
  if (p.facts.is_dead(site.block()) || !p.facts.can_have_synonyms(p.module.def(x))) return;
  const Id y = cancelling_operand(p, site, p.module.type_of(x));
  // (x + y) - y, (x - y) + y or y - (y - x), with the operands of a sum in either order.
  const uint32_t form = p.random.below(3);
  const auto emit = [&](spv::Op opcode, Id other, bool y_first) {
    if (opcode == spv::OpIAdd) y_first = p.random.coin();
    return submit_equation(p, site, opcode, y_first ? Ids{y, other} : Ids{other, y});
  };
  const Id inner = emit(form == 0 ? spv::OpIAdd : spv::OpISub, x, form == 2);
  const Id outer = inner == 0 ? 0 : emit(form == 1 ? spv::OpIAdd : spv::OpISub, inner, form == 2);
  if (!submit_replacement(p, use, outer)) return;
  const Inst holder = p.module.def(p.random.coin() ? inner : outer);
  hide_in_uniform(p, Use(holder, holder[0] == y ? 0 : 1));
}

void hide_number(Proposer& p, Use use) {
  if (!hide_in_uniform(p, use) && p.module.type_of(use.id()).is_int()) hide_in_equations(p, use);
}

}  // namespace morph::kinds
