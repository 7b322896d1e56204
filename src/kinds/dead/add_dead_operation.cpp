#include <spirv/unified1/GLSL.std.450.h>

#include <optional>

#include "edit/values/new_access.h"
#include "edit/values/new_uses.h"
#include "kinds/dead/dead_code.h"
#include "kinds/value_parts/glsl_import.h"

namespace morph::kinds::add_dead_operation {
namespace {

using Step = pb::TransformationAddDeadOperation;

constexpr uint32_t kDeepestNesting = 2;

Checked<Inst> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst site = find_inst(module, step.insert_before());
  REQUIRE_OK(check_site(site));
  REQUIRE(state.facts.is_dead(site.block()), "block_is_not_dead");
  Operation operation{to_opcode(step.opcode()), step.glsl_instruction(), module.type(step.type_id()), {}};
  for (const Id id : step.operand_ids()) {
    REQUIRE_OK(check_new_operand(state, module.def(id), site));
    operation.operands.push_back(module.type_of(id));
  }
  REQUIRE_OK(check_operation(state, operation));
  REQUIRE(operation.opcode != spv::OpExtInst || find_glsl_import(module) != 0, "missing_import");
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  Words operands = to_words(step.operand_ids());
  if (step.opcode() == spv::OpExtInst)
    operands.insert(operands.begin(), {find_glsl_import(state.module), step.glsl_instruction()});
  Builder(state.module, site).value(to_opcode(step.opcode()), step.type_id(), step.fresh_id(), operands);
}

// Often the result's own type, else one of the module's with as many lanes, else any.
Type any_operand_type(Proposer& p, Type result) {
  if (!result.scalar().is_bool() && p.random.percent(70)) return result;
  const Type other = p.any_type([&](Inst type) { return is_computable(p.state, Type(type)); });
  const Type alike = p.module.type(find_vector_type(p.module, other.scalar().id(), result.lanes()));
  return alike && p.random.percent(80) ? alike : other;
}

std::optional<Operation> any_operation(Proposer& p, Type result) {
  for (int types = 0; types < 3; ++types) {
    const Type operand = any_operand_type(p, result);
    for (int tries = 0; tries < 24 && operand; ++tries) {
      Operation operation{any_arithmetic_opcode(p.random), 0, result, {}};
      if (p.random.percent(40)) operation = {spv::OpExtInst, p.random.below(GLSLstd450Count), result, {}};
      const uint32_t arity = arity_of(operation);
      operation.operands.assign(arity, operand);
      // A bit field's offset and count are scalars, as is the last operand of some others.
      for (uint32_t scalars = 0; scalars <= 2 && scalars < arity; ++scalars) {
        if (scalars != 0) operation.operands[arity - scalars] = operand.scalar();
        if (!check_operation(p.state, operation)) return operation;
      }
    }
  }
  return std::nullopt;
}

// Gives the result of a new operation, or 0. Others feed it, `depth` deep, which is how other widths come in.
Id submit_operation(Proposer& p, Inst site, Type result, uint32_t depth) {
  const std::optional<Operation> operation = any_operation(p, result);
  if (!operation || (operation->opcode == spv::OpExtInst && need_glsl_import(p) == 0)) return 0;
  Step step;
  for (const Type type : operation->operands) {
    const bool nests = depth != 0 && p.random.percent(type == result ? 20 : 50);
    Id operand = nests ? submit_operation(p, site, type, depth - 1) : 0;
    if (operand == 0 && p.random.percent(25)) operand = p.value_of_type(site, type.id()).id();
    step.add_operand_ids(operand != 0 ? operand : need_boundary_constant(p, type));
  }
  step.set_opcode(operation->opcode);
  step.set_glsl_instruction(operation->glsl);
  step.set_type_id(result.id());
  *step.mutable_insert_before() = describe(site);
  const Id id = p.fresh();
  step.set_fresh_id(id);
  return p.submit(step) ? id : 0;
}

void propose_stored(Proposer& p) {
  const Inst site = any_dead_inst(p, can_insert_before);
  const Inst pointer = p.any_pointer(site, [&](Inst one) {
    return is_computable(p.state, one.type().pointee()) && !check_new_write(p.state, one, site);
  });
  const Id value = pointer ? submit_operation(p, site, pointer.type().pointee(), kDeepestNesting) : 0;
  if (value == 0) return;
  pb::TransformationStore store;
  store.set_pointer_id(pointer.id());
  store.set_value_id(value);
  *store.mutable_instruction_to_insert_before() = describe(site);
  p.submit(store);
}

void propose(Proposer& p) {
  if (!p.has_room(16) || !p.has_steps_left(4)) return;
  const auto suits = [&](Inst value) { return is_computable(p.state, value.type()); };
  const Use use = p.random.coin() ? any_dead_operand(p, suits) : Use();
  if (!use) return propose_stored(p);
  submit_dead_replacement(p, use, submit_operation(p, site_for(use), p.module.type_of(use.id()), kDeepestNesting));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds arithmetic to a dead block, mostly on constants at the ends of their range.",
    .why_safe = "The block never runs, so the operation need not be defined.",
    .sentence = "Computes {%fresh_id} = {op:opcode}{glsl:glsl_instruction} of {%operand_ids} in dead code, before "
                "{insert_before}.",
    .propose = propose,
    .weight = 16,
    .follow_ups = "add_dead_operation replace_dead_opcode replace_dead_operand",
});

}  // namespace morph::kinds::add_dead_operation
