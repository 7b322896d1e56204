#include <algorithm>

#include "edit/declarations/variables.h"
#include "edit/declarations/word_constants.h"
#include "ir/annotations.h"
#include "kinds/memory/variable_uses.h"

// Each variable keeps its id, as an access chain into the new one.
namespace morph::kinds::join_variables {
namespace {

using Step = pb::TransformationJoinVariables;

constexpr uint32_t kMostVariables = 8;

struct Plan {
  Ids indices;
  Id initialiser = 0;
};

bool holds_irrelevant(const State& state, Inst variable) {
  return state.facts.irrelevant_pointees.contains(variable.id());
}

// Whether the variable can share an aggregate with `first`, which may be itself.
Refusal check_member(const State& state, Inst variable, Inst first) {
  REQUIRE(variable.block() && variable.block() == first.block(), "not_in_one_function");
  REQUIRE_OK(check_reshaping(state, variable));
  REQUIRE_SAFE(holds_irrelevant(state, variable) == holds_irrelevant(state, first), "pointee_is_relevant");
  return plain_pointer_uses(variable).refusal;
}

// Empty if no variable has an initialiser. Otherwise the others start as zero.
Ids initial_parts(const State& state, const Ids& variables) {
  Ids parts;
  if (std::ranges::all_of(variables, [&](Id id) { return state.module.def(id).size() == 1; })) return parts;
  for (const Id id : variables) {
    const Inst variable = state.module.def(id);
    parts.push_back(variable.size() > 1 ? variable[1] : find_zero(state, variable.type().pointee()));
  }
  return parts;
}

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Ids variables = to_words(step.variable_ids());
  const Type pointer = module.type(step.pointer_type_id());
  const Type whole = pointer.pointee();
  REQUIRE(pointer.storage_class() == spv::StorageClassFunction && whole.is_composite(), "wrong_type");
  REQUIRE(variables.size() >= 2 && variables.size() <= kMostVariables && variables.size() == whole.part_count(),
          "wrong_count");
  REQUIRE_OK(check_material(state, whole));
  REQUIRE_SAFE(decorations(module, whole.id()).empty(), "type_is_decorated");
  Plan plan;
  for (uint32_t index = 0; index < variables.size(); ++index) {
    const Inst variable = module.def(variables[index]);
    REQUIRE(std::ranges::count(variables, variables[index]) == 1, "variable_is_named_twice");
    REQUIRE_OK(check_member(state, variable, module.def(variables[0])));
    REQUIRE(variable.type().pointee() == whole.part(index), "wrong_type");
    plan.indices.push_back(find_word_constant(state, index));
    REQUIRE(plan.indices.back() != 0, "missing_constant");
  }
  const Ids parts = initial_parts(state, variables);
  if (parts.empty()) return plan;
  plan.initialiser = find_declared(state, spv::OpConstantComposite, whole.id(), parts, Relevance::Relevant);
  REQUIRE(is_initialiser_for(module, plan.initialiser, whole), "missing_constant");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Inst first = module.def(step.variable_ids(0));
  declare_local(module, first.function(), step.pointer_type_id(), step.fresh_id(), plan.initialiser);
  if (holds_irrelevant(state, first)) state.facts.irrelevant_pointees.insert(step.fresh_id());
  const Inst site = site_after_variables(first.function());
  auto index = plan.indices.begin();
  for (const Id id : step.variable_ids()) {
    module.move(module.def(id), Position::before(site));
    module.rewrite(module.def(id), spv::OpAccessChain, {step.fresh_id(), *index++});
  }
}

// The first, and some of the variables declared around it.
Ids pick_members(Proposer& p, Inst first, bool of_one_type) {
  constexpr int kMostLookedAt = 12;
  const size_t wanted = p.random.between(2, 4);
  const bool forwards = p.random.coin();
  Ids members = {first.id()};
  Inst other = first;
  for (int i = 0; i < kMostLookedAt && members.size() < wanted; ++i) {
    other = forwards ? other.next() : other.previous();
    if (!other.is(spv::OpVariable)) break;
    if ((!of_one_type || other.type() == first.type()) && !check_member(p.state, other, first)) {
      members.push_back(other.id());
    }
  }
  return members;
}

Id need_whole_type(Proposer& p, const Ids& members, bool of_one_type) {
  Ids types;
  for (const Id id : members) types.push_back(p.module.type_of(id).pointee().id());
  if (!of_one_type) return p.need_struct_type(types);
  const auto count = static_cast<uint32_t>(types.size());
  const bool as_vector = p.module.type(types[0]).is_scalar() && p.random.percent(40);
  return as_vector ? p.need_vector_type(types[0], count) : p.need_array_type(types[0], count);
}

void propose(Proposer& p) {
  const Inst first = any_used_variable(p, [](Inst variable) { return !variable.is_global(); });
  if (!p.has_room(12) || check_member(p.state, first, first)) return;
  const bool of_one_type = p.random.coin();
  const Ids members = pick_members(p, first, of_one_type);
  if (members.size() < 2) return;
  const Id whole = need_whole_type(p, members, of_one_type);
  if (whole == 0) return;
  for (uint32_t index = 0; index < members.size(); ++index) {
    if (find_word_constant(p.state, index) == 0) p.need_int(index, true);
  }
  if (!initial_parts(p.state, members).empty()) {
    for (const Id id : members) {
      if (p.module.def(id).size() == 1) p.need_zero(p.module.type_of(id).pointee().id());
    }
    p.need_composite(whole, initial_parts(p.state, members));
  }
  Step step;
  assign(step.mutable_variable_ids(), members);
  step.set_pointer_type_id(p.need_pointer_type(spv::StorageClassFunction, whole));
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Makes several local variables the parts of one composite variable.",
    .why_safe = "Each has a part to itself, which starts as the variable did.",
    .sentence = "Joins the variables {%variable_ids} into {%fresh_id}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "join_variables change_variable_scope access_chain toggle_access_chain_instruction mutate_pointer",
});

}  // namespace morph::kinds::join_variables
