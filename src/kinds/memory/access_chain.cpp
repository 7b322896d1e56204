#include "edit/declarations/variables.h"
#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "ir/annotations.h"
#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds::access_chain {
namespace {

using Step = pb::TransformationAccessChain;

struct Plan {
  Inst site;
  Id type = 0;
  // For each index: the constant that it is clamped to, or 0 for a struct's member.
  Ids limits;
};

Ids fresh_ids(const Step& step) {
  Ids ids = {step.fresh_id()};
  for (const pb::UInt32Pair& pair : step.fresh_ids_for_clamping()) ids.insert(ids.end(), {pair.first(), pair.second()});
  return ids;
}

Refusal check_clamped_index(const State& state, Inst pointer, Inst index, Inst site) {
  if (state.facts.is_dead(site.block())) return {};
  // The clamp reads it twice.
  REQUIRE_SAFE(!state.facts.is_irrelevant(index), "index_is_irrelevant");
  REQUIRE_SAFE(is_surely_defined(state, index), "value_may_be_undefined");
  REQUIRE_SAFE(pointer.type().storage_class() != spv::StorageClassPushConstant || index.is_global(),
               "index_must_be_uniform");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst pointer = module.def(step.pointer_id());
  Plan plan{find_inst(module, step.instruction_to_insert_before()), 0, {}};
  REQUIRE_OK(check_pointer_use(state, pointer, plan.site));
  REQUIRE(static_cast<size_t>(step.index_id_size()) <= kMaxIndices, "index_out_of_range");

  Type type = pointer.type().pointee();
  size_t ids_used = 1;
  for (const Id id : step.index_id()) {
    const Inst index = module.def(id);
    REQUIRE(is_value(index) && index.type().is_int() && index.type().width() == 32, "wrong_type");
    REQUIRE(state.analyses.available_before(index, plan.site), "value_not_available");
    REQUIRE(type.part_count() != 0, "index_out_of_range");
    if (type.is_struct()) {
      REQUIRE(index.is(spv::OpConstant) && index[0] < type.part_count(), "index_out_of_range");
      plan.limits.push_back(0);
    } else {
      plan.limits.push_back(find_scalar(state, index.type(), type.part_count() - 1));
      REQUIRE(plan.limits.back() != 0, "missing_constant");
      REQUIRE(find_bool_type(module) != 0, "missing_type");
      REQUIRE_OK(check_clamped_index(state, pointer, index, plan.site));
      ids_used += 2;
    }
    type = type.part(index[0]);
  }
  Ids fresh = fresh_ids(step);
  REQUIRE(fresh.size() >= ids_used, "too_few_fresh_ids");
  fresh.resize(ids_used);
  REQUIRE(are_fresh(module, fresh), "id_not_fresh");
  plan.type = find_pointer_type(module, pointer.type().storage_class(), type.id());
  REQUIRE(plan.type != 0, "missing_type");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  Builder builder(module, plan.site);
  Words operands = {step.pointer_id()};
  auto clamp = step.fresh_ids_for_clamping().begin();
  auto limit = plan.limits.begin();
  for (Id index : step.index_id()) {
    if (const Id last = *limit++) {
      const Id fits = builder.value(spv::OpULessThanEqual, find_bool_type(module), clamp->first(), {index, last});
      index = builder.value(spv::OpSelect, module.def(index).type_id(), clamp->second(), {fits, index, last});
      ++clamp;
    }
    operands.push_back(index);
  }
  builder.value(spv::OpAccessChain, plan.type, step.fresh_id(), operands);
  list_in_interfaces(module, plan.site.function(), step.pointer_id());
  const Inst pointer = module.def(step.pointer_id());
  if (!pointer.is(spv::OpVariable) && decoration(module, pointer.id(), spv::DecorationNonUniform)) {
    decorate(module, step.fresh_id(), spv::DecorationNonUniform);
  }
  if (state.facts.irrelevant_pointees.contains(pointer.id())) state.facts.irrelevant_pointees.insert(step.fresh_id());
}

Id choose_clamped_index(Proposer& p, const PointerAtSite& at, uint32_t count) {
  const auto is_index = [&](Inst value) {
    return value.type().is_int() && value.type().width() == 32 &&
           !check_clamped_index(p.state, at.pointer, value, at.site);
  };
  Id index = p.random.percent(70) ? p.any_value(at.site, is_index).id() : 0;
  if (index == 0) {
    const bool is_signed = p.random.coin();
    index = p.need_int(p.random.below(count), is_signed);
  }
  p.need_bool_type();
  p.need_scalar(p.module.def(index).type_id(), count - 1);
  return index;
}

void propose(Proposer& p) {
  const PointerAtSite at = pick_pointer(p, [&](Inst pointer, Inst site) -> Refusal {
    REQUIRE(pointer.type().pointee().part_count() != 0 || p.random.percent(10), "wrong_type");
    return check_pointer_use(p.state, pointer, site);
  });
  if (!at.pointer) return;
  Step step;
  Type type = at.pointer.type().pointee();
  while (type.part_count() != 0 && (step.index_id().empty() || p.random.percent(75))) {
    const uint32_t member = p.random.below(type.part_count());
    if (type.is_struct()) {
      step.add_index_id(p.need_int(member, p.random.coin()));
    } else {
      step.add_index_id(choose_clamped_index(p, at, type.part_count()));
      const Ids ids = p.fresh(2);
      add_pair(step.mutable_fresh_ids_for_clamping(), ids[0], ids[1]);
    }
    type = type.part(member);
  }
  p.need_pointer_type(at.pointer.type().storage_class(), type.id());
  step.set_pointer_id(at.pointer.id());
  *step.mutable_instruction_to_insert_before() = describe(at.site);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Makes a pointer to a part of what another pointer points to.",
    .why_safe = "Its indices are clamped, and nothing uses it yet.",
    .sentence = "Makes the pointer {%fresh_id} into {%pointer_id} with the indices {%index_id}, before "
                "{instruction_to_insert_before}.",
    .checks_own_fresh_ids = true,
    .propose = propose,
    .weight = 14,
    .follow_ups = "load store mutate_pointer add_copy_memory access_chain toggle_access_chain_instruction",
});

}  // namespace morph::kinds::access_chain
