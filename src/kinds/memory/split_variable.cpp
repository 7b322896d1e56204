#include <algorithm>
#include <numeric>

#include "edit/declarations/variables.h"
#include "edit/id_supply.h"
#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "kinds/flow_parts/stretch.h"
#include "kinds/memory/variable_uses.h"
#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds::split_variable {
namespace {

using Step = pb::TransformationSplitVariable;

constexpr uint32_t kMostParts = 16;

struct Plan {
  Inst variable;
  std::vector<Inst> chains;
  // Loads and stores of the whole. Each needs an id for each part.
  std::vector<Inst> accesses;
  // By part.
  Ids pointer_types;
  Ids initialisers;
};

Ids fresh_ids(const Step& step) {
  Ids ids = mapped_ids(step.part_ids());
  ids.insert(ids.end(), step.fresh_ids().begin(), step.fresh_ids().end());
  return ids;
}

Words part_indices(Type type) {
  Words indices(type.part_count());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

bool is_plain_access(Inst inst) {
  return inst.is(spv::OpLoad, spv::OpStore) && memory_operands_of(inst) &&
         !accesses_of(inst).front().operands.has(~MemoryOperands::kHints);
}

// Everything that does not depend on declarations.
Checked<Plan> find_splittable(const State& state, Inst variable) {
  const Type type = variable.type().pointee();
  REQUIRE(type.part_count() != 0 && type.part_count() <= kMostParts, "wrong_type");
  REQUIRE_OK(check_reshaping(state, variable));
  REQUIRE_SAFE(decorations(state.module, type.id()).empty(), "type_is_decorated");
  const Checked<std::vector<Use>> uses = plain_pointer_uses(variable);
  REQUIRE_OK(uses.refusal);
  Plan plan{variable, {}, {}, {}, {}};
  for (const Use use : uses.plan) {
    const Inst user = use.inst();
    const bool is_chain = user.is(spv::OpAccessChain, spv::OpInBoundsAccessChain);
    REQUIRE(is_chain || is_plain_access(user), "pointer_escapes");
    REQUIRE(!is_chain || index_value(user.def(1)).value_or(kMostParts) < type.part_count(), "index_is_not_known");
    (is_chain ? plan.chains : plan.accesses).push_back(user);
  }
  return plan;
}

Checked<Id> initialiser_of_part(const State& state, Inst variable, uint32_t index) {
  const Inst whole = variable.def(1);
  if (!whole) return Id{0};
  const Type type = whole.type().part(index);
  Id part = whole.is(spv::OpConstantComposite, spv::OpSpecConstantComposite) ? whole[index] : 0;
  if (whole.is(spv::OpConstantNull))
    part = find_declared(state, spv::OpConstantNull, type.id(), {}, Relevance::Relevant);
  REQUIRE(is_initialiser_for(state.module, part, type), "missing_constant");
  REQUIRE_SAFE(!state.facts.is_irrelevant(state.module.def(part)) || state.facts.is_irrelevant(whole),
               "operand_is_irrelevant");
  return part;
}

Checked<Plan> check(const State& state, const Step& step) {
  Checked<Plan> found = find_splittable(state, state.module.def(step.variable_id()));
  REQUIRE_OK(found.refusal);
  Plan& plan = found.plan;
  const Type type = plan.variable.type().pointee();
  for (const uint32_t index : part_indices(type)) {
    plan.pointer_types.push_back(find_pointer_type(state.module, plan.variable[0], type.part(index).id()));
    REQUIRE(plan.pointer_types.back() != 0, "missing_type");
    const Checked<Id> initialiser = initialiser_of_part(state, plan.variable, index);
    REQUIRE_OK(initialiser.refusal);
    plan.initialisers.push_back(initialiser.plan);
  }
  Ids named;
  REQUIRE(IdMap(step.part_ids()).collect(state, part_indices(type), named) &&
              IdSupply(step.fresh_ids()).covers(state, plan.accesses.size() * type.part_count()),
          "fresh_id_missing");
  return found;
}

Ids declare_parts(State& state, const Step& step, const Plan& plan) {
  IdMap map(step.part_ids());
  Ids parts;
  for (const uint32_t index : part_indices(plan.variable.type().pointee())) {
    const Id id = parts.emplace_back(map.take(state, index));
    if (plan.variable.is_global()) {
      declare_global(state.module, plan.pointer_types[index], id, plan.initialisers[index]);
    } else {
      declare_local(state.module, plan.variable.function(), plan.pointer_types[index], id, plan.initialisers[index]);
    }
    if (state.facts.irrelevant_pointees.contains(plan.variable.id())) state.facts.irrelevant_pointees.insert(id);
  }
  return parts;
}

// A chain with no index left gives way to the variable, unless something depends on it being what it is.
void shorten_chain(Module& module, Inst chain, Id part) {
  Words operands = chain.operands(1);
  operands[0] = part;
  module.rewrite(chain, chain.opcode(), operands);
  const Checked<std::vector<Use>> uses = plain_pointer_uses(chain);
  if (operands.size() > 1 || uses.refusal || !decorations(module, chain.id()).empty()) return;
  // A module may declare a pointer type twice, and a copy has the very type of its operand.
  const auto is_copy = [](Use use) { return use.inst().is(spv::OpCopyObject); };
  if (chain.type() != module.type_of(part) && std::ranges::any_of(uses.plan, is_copy)) return;
  for (const Use use : uses.plan) module.set_operand(use.inst(), use.word(), part);
  module.erase(chain);
}

void split_access(State& state, Inst access, const Ids& parts, IdSupply& ids) {
  Module& module = state.module;
  Builder builder(module, access);
  if (access.is(spv::OpLoad)) {
    Ids values;
    for (const Id part : parts) values.push_back(builder.load(ids.take(state), part));
    module.rewrite(access, spv::OpCompositeConstruct, values);
    return;
  }
  for (uint32_t index = 0; index < parts.size(); ++index) {
    const Id type = module.type_of(parts[index]).pointee().id();
    builder.store(parts[index], builder.value(spv::OpCompositeExtract, type, ids.take(state), {access[1], index}));
  }
  module.erase(access);
}

void apply(State& state, const Step& step, const Plan& plan) {
  const Ids parts = declare_parts(state, step, plan);
  for (const Inst chain : plan.chains) shorten_chain(state.module, chain, parts[index_value(chain.def(1)).value_or(0)]);
  IdSupply ids(step.fresh_ids());
  for (const Inst access : plan.accesses) split_access(state, access, parts, ids);
  remove_from_interfaces(state.module, plan.variable.id());
  state.module.erase(plan.variable);
}

void propose(Proposer& p) {
  constexpr size_t kMostValues = 64;
  const Inst variable = any_used_variable(p, [](Inst found) { return found.type().pointee().is_composite(); });
  const Checked<Plan> found = find_splittable(p.state, variable);
  const Type type = variable.type().pointee();
  const size_t values = found.plan.accesses.size() * type.part_count();
  if (found.refusal || values > kMostValues || !p.has_room(2 * values + type.part_count())) return;
  if (variable.is_global() && !has_room_in_interfaces(p.module)) return;
  for (const uint32_t index : part_indices(type)) {
    p.need_pointer_type(variable[0], type.part(index).id());
    if (variable.def(1).is(spv::OpConstantNull)) p.need_null(type.part(index).id());
  }
  Step step;
  step.set_variable_id(variable.id());
  map_to_fresh_ids(p, part_indices(type), step.mutable_part_ids());
  assign(step.mutable_fresh_ids(), p.fresh(values));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Replaces a local or private composite variable by one variable for each of its parts.",
    .why_safe = "Each access names its part with a constant, or becomes one access for each part.",
    .sentence = "Splits the variable {%variable_id} into one variable for each part.",
    .propose = propose,
    .weight = 6,
    .follow_ups = "split_variable join_variables change_variable_scope move_instruction_down",
});

}  // namespace morph::kinds::split_variable
