#include "edit/values/definedness.h"
#include "edit/values/expansion.h"
#include "edit/values/new_uses.h"
#include "kinds/divergence/invocations.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::add_opaque_predicate {
namespace {

using Step = pb::TransformationAddOpaquePredicate;

// Each holds for every x and c, also where sums wrap. kLaws more gives its negation.
enum Law : uint8_t {
  // With c = 1.
  kProductOfNeighboursIsEven,
  kNeighboursDifferInLastBit,
  kClearingLastBitLowers,
  // With c = 2.
  kSquareLacksSecondBit,
  // With any c.
  kAndIsAtMostOr,
  kOrMinusAndIsXor,
  kSumIsOrPlusAnd,
  kLaws,
};

struct Plan {
  Inst site;
  Expansion code;
  Id constant = 0;
};

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

// 0 if any will do.
uint32_t constant_for(uint32_t law) {
  if (law == kSquareLacksSecondBit) return 2;
  return law < kSquareLacksSecondBit ? 1 : 0;
}

struct Comparison {
  spv::Op holds;
  spv::Op fails;
  Id left;
  Id right;
};

Comparison spell(uint32_t law, Id x, Id c, Type type, Expansion& code) {
  const auto add = [&](spv::Op opcode, Id left, Id right) { return code.add(opcode, type, {left, right}); };
  switch (law) {
    case kProductOfNeighboursIsEven:
      return {spv::OpINotEqual, spv::OpIEqual, add(spv::OpBitwiseAnd, add(spv::OpIMul, x, add(spv::OpIAdd, x, c)), c),
              c};
    case kNeighboursDifferInLastBit:
      return {spv::OpIEqual, spv::OpINotEqual,
              add(spv::OpBitwiseAnd, add(spv::OpBitwiseXor, x, add(spv::OpIAdd, x, c)), c), c};
    case kClearingLastBitLowers:
      return {spv::OpULessThanEqual, spv::OpUGreaterThan, add(spv::OpBitwiseAnd, x, add(spv::OpISub, x, c)), x};
    case kSquareLacksSecondBit:
      return {spv::OpINotEqual, spv::OpIEqual, add(spv::OpBitwiseAnd, add(spv::OpIMul, x, x), c), c};
    default:
      break;
  }
  const Id both = add(spv::OpBitwiseAnd, x, c);
  const Id either = add(spv::OpBitwiseOr, x, c);
  if (law == kAndIsAtMostOr) return {spv::OpULessThanEqual, spv::OpUGreaterThan, both, either};
  const bool subtracts = law == kOrMinusAndIsXor;
  const Id left = add(subtracts ? spv::OpISub : spv::OpIAdd, either, both);
  return {spv::OpIEqual, spv::OpINotEqual, left, add(subtracts ? spv::OpBitwiseXor : spv::OpIAdd, x, c)};
}

Expansion expand(const Module& module, const Step& step) {
  Expansion code(step.fresh_ids());
  const Comparison test =
      spell(step.form() % kLaws, step.value_id(), step.constant_ids(0), module.type_of(step.value_id()), code);
  code.add(step.form() < kLaws ? test.holds : test.fails, module.type(find_bool_type(module)), {test.left, test.right});
  return code;
}

// Each operand is read more than once.
Refusal check_operand(const State& state, Inst value, Inst site) {
  REQUIRE(value.type().is_int() && state.analyses.traits(value.type()).is_data(), "wrong_type");
  REQUIRE_OK(check_new_operand(state, value, site));
  REQUIRE_SAFE(!state.facts.is_irrelevant(value), "irrelevant_value_read_twice");
  REQUIRE_SAFE(is_surely_defined(state, value), "value_may_be_undefined");
  // It may have more or fewer bits at each use.
  REQUIRE_SAFE(is_constant(value) || can_gain_synonyms(state, value), "precision_is_relaxed");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst site = find_inst(module, step.insert_before());
  const Inst value = module.def(step.value_id());
  REQUIRE(step.form() < 2 * kLaws, "no_such_form");
  REQUIRE(step.constant_ids_size() == 1, "wrong_count");
  REQUIRE_OK(check_site(site));
  REQUIRE(!state.facts.is_dead(site.block()), "block_is_dead");
  const Inst other = module.def(step.constant_ids(0));
  REQUIRE_OK(check_operand(state, value, site));
  REQUIRE_OK(check_operand(state, other, site));
  REQUIRE(other.type() == value.type(), "wrong_type");
  const uint32_t needed = constant_for(step.form() % kLaws);
  REQUIRE(needed == 0 || constant_bits(other) == needed, "wrong_constant");
  const Id constant = find_bool(state, step.form() < kLaws);
  REQUIRE(constant != 0, "missing_constant");
  Plan plan{site, expand(module, step), constant};
  REQUIRE(plan.code.uses_every_id(), "wrong_count");
  return plan;
}

void apply(State& state, const Step& /*step*/, const Plan& plan) {
  state.facts.add_synonym(state.module, plan.code.emit_before(state.module, plan.site), plan.constant);
}

void propose(Proposer& p) {
  const bool truth = p.random.coin();
  const Use use = p.any_use(find_bool(p.state, truth));
  if (!use || !p.has_room(8) || check_computed_replacement(p.state, use)) return;
  const Inst site = site_for(use);
  if (p.facts.is_dead(site.block()) || !p.state.analyses.reachable(site.block())) return;
  const auto is_live = [&](Inst value) { return !is_constant(value) && !check_operand(p.state, value, site); };
  Inst value = p.random.percent(65) ? p.any_value(site, is_live) : Inst();
  if (!value)
    value = p.module.def(submit_divergent_value(p, site, p.module.type(p.need_int_type(32, p.random.coin()))));
  if (!value) return;
  const uint32_t law = p.random.below(kLaws);
  const uint32_t needed = constant_for(law);
  const Inst other = needed == 0 && p.random.coin() ? p.value_of_type(site, value.type_id(), is_live) : Inst();
  Step step;
  step.set_value_id(value.id());
  step.set_form(truth ? law : law + kLaws);
  step.add_constant_ids(other ? other.id()
                              : p.need_scalar(value.type_id(), needed != 0 ? needed : p.random.between(1, 16)));
  *step.mutable_insert_before() = describe(site);
  const Ids ids = p.fresh(expand(p.module, step).size());
  assign(step.mutable_fresh_ids(), ids);
  if (p.submit(step)) submit_replacement(p, use, ids.back());
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Computes true or false from a live integer, by a law such as that x * (x + 1) is even.",
    .why_safe = "The law holds for every value of the integer, which is the same at each use.",
    .sentence = "Computes a known condition from {%value_id} and {%constant_ids} by law {form}, as {%fresh_ids}, "
                "before {insert_before}.",
    .propose = propose,
    .weight = 14,
    .follow_ups = "add_opaque_predicate replace_id_with_synonym add_select_synonym add_subgroup_synonym",
});

}  // namespace morph::kinds::add_opaque_predicate
