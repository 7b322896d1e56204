#include <bit>

#include "edit/declarations/variables.h"
#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "kinds/value_parts/memory_choices.h"
#include "kinds/value_parts/scratch.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::push_id_through_array {
namespace {

using Step = pb::TransformationPushIdThroughArray;

// In each, k is the index brought into range, and the synonym is a[k]. The first constant is the mask or the divisor.
enum Form : uint8_t {
  // k = index & (n - 1); a[k] = value
  kMasked,
  // k = index % n; a[k] = value
  kRemainder,
  // k = index & (n - 1); a = {value, ..., value}
  kFilled,
  // k = index & (n - 1); a[k] = value; a[k ^ (n - 1)] = the second constant
  kWithDecoy,
  kFormCount,
};

// Positions in fresh_ids. The last two are for kWithDecoy alone.
enum Fresh : uint8_t { kSynonym, kArray, kElement, kWritten, kRead, kDecoyElement, kDecoyPointer };

constexpr uint32_t kLongestArray = 64;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

int ids_needed(uint32_t form) { return 1 + (form == kWithDecoy ? kDecoyPointer : kRead); }

uint32_t limit_for(uint32_t form, uint32_t length) { return form == kRemainder ? length : length - 1; }

Refusal check_index(const State& state, const Step& step, uint32_t length, Inst site) {
  const Inst index = state.module.def(step.index_id());
  const Inst limit = state.module.def(step.constant_ids(0));
  REQUIRE_OK(check_new_operand(state, index, site));
  REQUIRE(index.type().is_int() && index.type().width() == 32 && limit.type() == index.type(), "wrong_type");
  REQUIRE(step.form() == kRemainder ? !index.type().is_signed() : std::has_single_bit(length), "wrong_type");
  REQUIRE(index_value(limit) == limit_for(step.form(), length), "wrong_constant");
  REQUIRE_SAFE(!state.facts.is_irrelevant(limit), "operand_is_irrelevant");
  REQUIRE_SAFE(state.facts.is_dead(site.block()) || is_surely_defined(state, index), "value_may_be_undefined");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst site = find_inst(module, step.insert_before());
  const Inst value = module.def(step.value_id());
  const Type pointer = module.type(step.pointer_type_id());
  const Type array = pointer.pointee();
  REQUIRE(step.form() < kFormCount, "no_such_form");
  REQUIRE(step.fresh_ids_size() == ids_needed(step.form()) &&
              step.constant_ids_size() == (step.form() == kWithDecoy ? 2 : 1),
          "wrong_count");
  REQUIRE_OK(check_site(site));
  REQUIRE(state.analyses.reachable(site.block()), "block_is_unreachable");
  REQUIRE_OK(check_new_operand(state, value, site));
  REQUIRE(pointer.storage_class() == spv::StorageClassFunction && array.is_array() && array.part() == value.type() &&
              array.part_count() >= 2 && array.part_count() <= kLongestArray,
          "wrong_type");
  REQUIRE_OK(check_material(state, array));
  REQUIRE(find_pointer_type(module, spv::StorageClassFunction, value.type_id()) != 0, "missing_type");
  REQUIRE(step.form() != kWithDecoy || is_initialiser_for(module, step.constant_ids(1), value.type()),
          "wrong_constant");
  REQUIRE_OK(check_index(state, step, array.part_count(), site));
  REQUIRE_OK(check_keeps_precision(state, value));
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  Module& module = state.module;
  const Ids ids = fresh_ids(step);
  const Type array = module.type(step.pointer_type_id()).pointee();
  const Id index_type = module.def(step.index_id()).type_id();
  const Id limit = step.constant_ids(0);
  declare_local(module, site.function(), step.pointer_type_id(), ids[kArray], 0);
  Builder builder(module, site);
  const auto point_at = [&](Id pointer, Id element) {
    const Id type = find_pointer_type(module, spv::StorageClassFunction, array.part().id());
    return builder.value(spv::OpAccessChain, type, pointer, {ids[kArray], element});
  };
  builder.value(step.form() == kRemainder ? spv::OpUMod : spv::OpBitwiseAnd, index_type, ids[kElement],
                {step.index_id(), limit});
  if (step.form() == kFilled) {
    const Ids parts(array.part_count(), step.value_id());
    builder.store(ids[kArray], builder.value(spv::OpCompositeConstruct, array.id(), ids[kWritten], parts));
  } else {
    builder.store(point_at(ids[kWritten], ids[kElement]), step.value_id());
  }
  if (step.form() == kWithDecoy) {
    builder.value(spv::OpBitwiseXor, index_type, ids[kDecoyElement], {ids[kElement], limit});
    builder.store(point_at(ids[kDecoyPointer], ids[kDecoyElement]), step.constant_ids(1));
  }
  builder.load(ids[kSynonym], point_at(ids[kRead], ids[kElement]));
  relate_parts(state, ids[kSynonym], step.value_id());
}

// An irrelevant constant will do where no computed integer is at hand, since a later step can put one in its place.
Inst pick_index(Proposer& p, Inst site) {
  const Inst computed = p.any_value(site, [&](Inst value) {
    return !value.is_global() && value.type().is_int() && value.type().width() == 32 && is_fit_to_steer(p.state, value);
  });
  if (computed) return computed;
  const bool is_signed = p.random.coin();
  return p.module.def(p.need_int(p.random.below(8), is_signed, Relevance::Irrelevant));
}

void propose(Proposer& p) {
  constexpr uint32_t kMostScalars = 16;
  if (!p.has_room(14)) return;
  const Subject subject = any_subject(p, [&](Inst value) {
    return is_modest_material(p.state, value.type()) && p.state.analyses.traits(value.type()).scalars <= kMostScalars;
  });
  const Inst index = subject.value ? pick_index(p, subject.site) : Inst();
  if (!index) return;
  const Id type = subject.value.type_id();
  uint32_t form = p.random.below(kFormCount);
  if (form == kRemainder && index.type().is_signed()) form = kWithDecoy;
  const uint32_t length = form == kRemainder ? p.random.between(2, 7) : p.random.pick({2U, 2U, 4U, 4U, 8U, 16U});
  Step step;
  step.set_value_id(subject.value.id());
  step.set_pointer_type_id(p.need_pointer_type(spv::StorageClassFunction, p.need_array_type(type, length)));
  p.need_pointer_type(spv::StorageClassFunction, type);
  step.set_index_id(index.id());
  step.set_form(form);
  step.add_constant_ids(p.need_scalar(index.type_id(), limit_for(form, length)));
  if (form == kWithDecoy) step.add_constant_ids(p.need_zero(type, Relevance::Irrelevant));
  *step.mutable_insert_before() = describe(subject.site);
  const Ids ids = p.fresh(static_cast<size_t>(ids_needed(form)));
  assign(step.mutable_fresh_ids(), ids);
  if (p.submit(step)) submit_replacement(p, subject.use, ids[kSynonym]);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Stores a value to a new local array and loads it back at a computed index, as a synonym.",
    .why_safe = "The index is brought into range once, and the element that it picks holds the value.",
    .sentence = "Passes {%value_id} through a new array at an index made from {%index_id}, before {insert_before}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "replace_id_with_synonym replace_irrelevant_id change_variable_scope split_block",
});

}  // namespace morph::kinds::push_id_through_array
