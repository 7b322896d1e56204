#include <algorithm>
#include <array>

#include "edit/values/expansion.h"
#include "kinds/divergence/invocations.h"
#include "kinds/divergence/subgroup_operands.h"
#include "kinds/value_parts/capabilities.h"
#include "kinds/value_parts/known_values.h"

namespace morph::kinds::add_subgroup_synonym {
namespace {

// Its constants are the scope, and the witness that the value is uniform.
using Step = pb::TransformationAddSubgroupSynonym;

// Floats are only moved, since a minimum may flush a denormal.
enum class Takes : uint8_t { Anything, NoFloats, Integers, Unsigned, Booleans, OneBoolean };

struct Operation {
  spv::Op opcode;
  spv::Capability capability;
  Takes takes;

  bool combines() const { return capability == spv::CapabilityGroupNonUniformArithmetic; }
  bool fits(Type type) const {
    const Type lane = type.scalar();
    const std::array<bool, 6> fitting = {
        true, !lane.is_float(), lane.is_int(), lane.is_int() && !lane.is_signed(), lane.is_bool(), type.is_bool()};
    return is_subgroup_type(type) && fitting[static_cast<size_t>(takes)];
  }
};

constexpr std::array<Operation, 12> kOperations = {{
    {spv::OpGroupNonUniformBroadcastFirst, spv::CapabilityGroupNonUniformBallot, Takes::Anything},
    {spv::OpGroupNonUniformAll, spv::CapabilityGroupNonUniformVote, Takes::OneBoolean},
    {spv::OpGroupNonUniformAny, spv::CapabilityGroupNonUniformVote, Takes::OneBoolean},
    {spv::OpGroupNonUniformAllEqual, spv::CapabilityGroupNonUniformVote, Takes::NoFloats},
    {spv::OpGroupNonUniformSMin, spv::CapabilityGroupNonUniformArithmetic, Takes::Integers},
    {spv::OpGroupNonUniformSMax, spv::CapabilityGroupNonUniformArithmetic, Takes::Integers},
    {spv::OpGroupNonUniformUMin, spv::CapabilityGroupNonUniformArithmetic, Takes::Unsigned},
    {spv::OpGroupNonUniformUMax, spv::CapabilityGroupNonUniformArithmetic, Takes::Unsigned},
    {spv::OpGroupNonUniformBitwiseAnd, spv::CapabilityGroupNonUniformArithmetic, Takes::Integers},
    {spv::OpGroupNonUniformBitwiseOr, spv::CapabilityGroupNonUniformArithmetic, Takes::Integers},
    {spv::OpGroupNonUniformLogicalAnd, spv::CapabilityGroupNonUniformArithmetic, Takes::Booleans},
    {spv::OpGroupNonUniformLogicalOr, spv::CapabilityGroupNonUniformArithmetic, Takes::Booleans},
}};

struct Plan {
  Inst site;
  Expansion code;
  Id same_as = 0;
};

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

bool has_subgroups(spv::ExecutionModel stage) {
  return stage == spv::ExecutionModelGLCompute || stage == spv::ExecutionModelFragment ||
         stage == spv::ExecutionModelVertex;
}

// A helper invocation may be left out of the operation, and then has no defined result. It keeps the value instead.
bool has_helpers(const Module& module) { return only_stage(module) == spv::ExecutionModelFragment; }

Id result_equals(const State& state, const Step& step) {
  return step.opcode() == spv::OpGroupNonUniformAllEqual ? find_bool(state, true) : step.value_id();
}

Expansion expand(const State& state, const Step& step, const Operation& operation) {
  const Module& module = state.module;
  const Id same_as = result_equals(state, step);
  const Type type = module.type_of(same_as);
  Words operands = {step.constant_ids(0), step.value_id()};
  if (operation.combines()) operands.insert(operands.begin() + 1, step.group_operation());
  Expansion code(step.fresh_ids());
  const Id result = code.add(operation.opcode, type, operands);
  if (has_helpers(module)) {
    const Id is_helper = code.add(spv::OpIsHelperInvocationEXT, module.type(find_bool_type(module)), {});
    code.add(spv::OpSelect, type, {is_helper, same_as, result});
  }
  return code;
}

bool can_spare_helpers(const Module& module, Type type) {
  return !has_helpers(module) || !type.is_vector() || module.version() >= spirv_version(1, 4);
}

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst value = module.def(step.value_id());
  const Inst site = find_inst(module, step.insert_before());
  const auto* operation = std::ranges::find(kOperations, step.opcode(), &Operation::opcode);
  REQUIRE(operation != kOperations.end(), "wrong_opcode");
  REQUIRE(step.group_operation() <= (operation->combines() ? Word{spv::GroupOperationInclusiveScan} : 0U),
          "no_such_form");
  REQUIRE(step.constant_ids_size() == 2, "wrong_count");
  REQUIRE(is_subgroup_scope(state, step.constant_ids(0)), "wrong_scope_or_semantics");
  REQUIRE(has_subgroups(only_stage(module)), "instruction_not_allowed_in_stage");
  REQUIRE(module.has_capability(operation->capability) &&
              (!has_helpers(module) || module.has_capability(spv::CapabilityDemoteToHelperInvocation)),
          "missing_capability");
  REQUIRE_OK(check_synonym_of(state, value, site));
  REQUIRE(operation->fits(value.type()) && can_spare_helpers(module, value.type()), "wrong_type");
  REQUIRE_SAFE(is_uniform(state, value, module.def(step.constant_ids(1))), "value_may_differ_between_invocations");
  REQUIRE(!has_helpers(module) || find_bool_type(module) != 0, "missing_type");
  REQUIRE(result_equals(state, step) != 0, "missing_constant");
  Plan plan{site, expand(state, step, *operation), result_equals(state, step)};
  REQUIRE(plan.code.uses_every_id(), "wrong_count");
  return plan;
}

void apply(State& state, const Step& /*step*/, const Plan& plan) {
  // No version includes OpIsHelperInvocationEXT.
  if (has_helpers(state.module)) declare_extension(state.module, "SPV_EXT_demote_to_helper_invocation", UINT32_MAX);
  state.facts.add_synonym(state.module, plan.code.emit_before(state.module, plan.site), plan.same_as);
}

bool need_capabilities(Proposer& p, const Operation& operation) {
  if (!need_capability(p, operation.capability)) return false;
  return !has_helpers(p.module) ||
         (need_capability(p, spv::CapabilityDemoteToHelperInvocation) && p.need_bool_type() != 0);
}

void propose(Proposer& p) {
  if (!p.has_room(8) || !has_subgroups(only_stage(p.module))) return;
  const Operation& operation = kOperations[p.random.percent(25) ? 0 : p.random.below(kOperations.size())];
  // A compiler folds the operation at once if it sees a constant.
  const bool takes_constants = p.random.percent(30);
  const Subject subject = any_subject(p, [&](Inst value) {
    return operation.fits(value.type()) && can_spare_helpers(p.module, value.type()) &&
           (takes_constants || !is_constant(value)) && uniformity_witness(p.state, value);
  });
  if (!subject.value || !need_capabilities(p, operation)) return;
  const bool is_test = operation.opcode == spv::OpGroupNonUniformAllEqual;
  if (is_test) p.need_bool(true);
  Step step;
  step.set_value_id(subject.value.id());
  step.set_opcode(operation.opcode);
  step.set_group_operation(operation.combines() ? p.random.below(2) : 0);
  step.add_constant_ids(p.need_int(spv::ScopeSubgroup, false));
  step.add_constant_ids(uniformity_witness(p.state, subject.value).id());
  *step.mutable_insert_before() = describe(subject.site);
  const Ids ids = p.fresh(expand(p.state, step, operation).size());
  assign(step.mutable_fresh_ids(), ids);
  if (p.submit(step)) submit_replacement(p, is_test ? p.any_use(find_bool(p.state, true)) : subject.use, ids.back());
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Passes a value that all invocations share through a subgroup broadcast, vote, reduction or scan.",
    .why_safe = "The operation gives that value back, whichever invocations take part. A helper keeps its own.",
    .sentence = "Passes {%value_id} through {op:opcode}, as {%fresh_ids}, before {insert_before}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "replace_id_with_synonym replace_constant_with_uniform",
});

}  // namespace morph::kinds::add_subgroup_synonym
