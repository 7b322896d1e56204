#include <algorithm>
#include <bit>

#include "analysis/memory.h"
#include "edit/declarations/variables.h"
#include "edit/values/expansion.h"
#include "edit/values/new_uses.h"
#include "edit/values/purity.h"
#include "ir/annotations.h"
#include "kinds/divergence/invocations.h"
#include "kinds/registry.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::add_divergent_value {
namespace {

using Step = pb::TransformationAddDivergentValue;

// What is made of the bits x of the input's first lane and the constant c. kShapes more takes the second lane.
enum Shape : uint8_t { kShifted, kHasBits, kIsBelow, kShapes };

// FragCoord is n + 0.5, so the top bits of its fraction differ most between neighbours.
constexpr uint32_t kFirstTellingFloatBit = 20;

struct Plan {
  Inst site;
  Expansion code;
};

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Expansion expand(const Module& module, const Step& step) {
  const Type input = module.type_of(step.variable_id()).pointee();
  const Id constant = step.constant_ids(0);
  const Type integer = module.type_of(constant);
  const Type boolean = module.type(find_bool_type(module));
  Expansion code(step.fresh_ids());
  Id x = code.add(spv::OpLoad, input, {step.variable_id()});
  if (input.is_vector()) x = code.extract(input.part(), x, step.form() / kShapes);
  if (input.scalar() != integer) x = code.add(spv::OpBitcast, integer, {x});
  if (step.form() % kShapes == kShifted) {
    code.add(spv::OpShiftRightLogical, integer, {x, constant});
  } else if (step.form() % kShapes == kHasBits) {
    const Id masked = code.add(spv::OpBitwiseAnd, integer, {x, constant});
    code.add(spv::OpIEqual, boolean, {masked, constant});
  } else {
    code.add(spv::OpULessThan, boolean, {x, constant});
  }
  return code;
}

Refusal check_input(const State& state, Inst variable) {
  const Module& module = state.module;
  const auto built_in =
      variable.is(spv::OpVariable) ? decoration(module, variable.id(), spv::DecorationBuiltIn) : std::nullopt;
  const DivergentInput* input = built_in ? divergent_input(*built_in) : nullptr;
  REQUIRE(input != nullptr && variable[0] == spv::StorageClassInput && input->has_type(variable.type().pointee()) &&
              sharing_of(variable) == Sharing::Constant,
          "not_a_divergent_input");
  const auto lists_it = [&](Inst entry_point) { return is_listed(entry_point, variable.id()); };
  REQUIRE(only_stage(module) == input->stage && std::ranges::all_of(module.section(Section::EntryPoints), lists_it),
          "variable_not_allowed_in_stage");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst site = find_inst(module, step.insert_before());
  const Inst variable = module.def(step.variable_id());
  REQUIRE_OK(check_site(site));
  REQUIRE_OK(check_input(state, variable));
  REQUIRE(step.form() < (variable.type().pointee().is_vector() ? 2 : 1) * uint32_t{kShapes}, "no_such_form");
  REQUIRE(step.constant_ids_size() == 1, "wrong_count");
  const Inst constant = module.def(step.constant_ids(0));
  REQUIRE(constant.is(spv::OpConstant) && constant.type().is_int() && constant.type().width() == 32 &&
              !state.facts.is_irrelevant(constant),
          "not_an_integer_constant");
  const bool shifts = step.form() % kShapes == kShifted;
  REQUIRE(!shifts || constant[0] < 32, "shift_out_of_range");
  REQUIRE(shifts || find_bool_type(module) != 0, "missing_type");
  REQUIRE_SAFE(!is_promised_pure(site.function()), "function_promises_purity");
  Plan plan{site, expand(module, step)};
  REQUIRE(plan.code.uses_every_id(), "wrong_count");
  return plan;
}

void apply(State& state, const Step& /*step*/, const Plan& plan) { plan.code.emit_before(state.module, plan.site); }

uint32_t any_constant(Proposer& p, uint32_t shape, bool is_float) {
  const uint32_t first_bit = is_float ? kFirstTellingFloatBit : 0;
  if (shape == kShifted) return first_bit + p.random.below(2);
  if (shape == kHasBits) return p.random.between(1, 5) << first_bit;
  const uint32_t limit = p.random.between(1, 5);
  return is_float ? std::bit_cast<uint32_t>(static_cast<float>(limit)) : limit;
}

Inst any_irrelevant_branch(Proposer& p) {
  return p.any_inst({spv::OpBranchConditional}, [&](Inst branch) {
    return is_constant(branch.def(0)) && p.facts.is_irrelevant(branch.def(0)) && !p.facts.is_dead(branch.block());
  });
}

// Mostly a condition. One that is not there yet comes from duplicating a region.
Use any_irrelevant_use(Proposer& p) {
  if (p.random.percent(25)) {
    return any_replaceable_use(p, [&](Inst value) { return value.type().is_int() && p.facts.is_irrelevant(value); });
  }
  Inst branch = any_irrelevant_branch(p);
  if (!branch) {
    kind_named("duplicate_region_with_selection")->kind->info.propose(p);
    branch = any_irrelevant_branch(p);
  }
  return branch && may_part_in(p.state, branch.block()) ? Use(branch, 0) : Use();
}

void propose(Proposer& p) {
  const Use use = only_stage(p.module) <= spv::ExecutionModelGLCompute ? any_irrelevant_use(p) : Use();
  if (!use) return;
  const Type type = p.module.type_of(use.id());
  pb::TransformationReplaceIrrelevantId step;
  step.set_replacement_id(submit_divergent_value(p, site_for(use), type));
  *step.mutable_id_use_descriptor() = describe(use);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Computes an integer or a boolean that differs between invocations, from a built-in input.",
    .why_safe = "Nothing uses it yet, and later it takes only the place of irrelevant values.",
    .sentence = "Computes {%fresh_ids} from the built-in {%variable_id} and {%constant_ids}, before {insert_before}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "add_divergent_value repeat_in_divergent_loop replace_irrelevant_id add_opphi_synonym",
});

}  // namespace morph::kinds::add_divergent_value

namespace morph::kinds {

Id submit_divergent_value(Proposer& p, Inst site, Type type) {
  using namespace add_divergent_value;
  if (!p.has_room(10) || (!type.is_bool() && !(type.is_int() && type.width() == 32))) return 0;
  Step step;
  step.set_variable_id(need_divergent_input(p));
  const Type input = p.module.type_of(step.variable_id()).pointee();
  if (!input) return 0;
  const uint32_t shape = type.is_bool() ? p.random.pick({kHasBits, kHasBits, kIsBelow}) : kShifted;
  const bool is_float = input.scalar().is_float();
  step.set_form(shape + (is_float && p.random.coin() ? kShapes : 0));
  const Id integer = type.is_int() ? type.id() : p.need_int_type(32, input.is_signed());
  step.add_constant_ids(p.need_scalar(integer, any_constant(p, shape, is_float)));
  *step.mutable_insert_before() = describe(site);
  const Ids ids = p.fresh(expand(p.module, step).size());
  assign(step.mutable_fresh_ids(), ids);
  return p.submit(step) ? ids.back() : 0;
}

}  // namespace morph::kinds
