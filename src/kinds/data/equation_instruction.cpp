#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/obfuscation.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::equation_instruction {
namespace {

using Step = pb::TransformationEquationInstruction;

bool is_binary(spv::Op opcode) { return opcode == spv::OpIAdd || opcode == spv::OpISub; }

// The type of that shape and width with floats for integers, or the other way round.
Id find_converted_type(const Module& module, Type type) {
  const uint32_t width = type.width();
  if (type.scalar().is_int()) {
    return computes_with_float(module, width) ? find_vector_type(module, find_float_type(module, width), type.lanes())
                                              : 0;
  }
  if (!computes_with_int(module, width)) return 0;
  const Id as_signed = find_vector_type(module, find_int_type(module, width, true), type.lanes());
  return as_signed != 0 ? as_signed : find_vector_type(module, find_int_type(module, width, false), type.lanes());
}

Checked<Id> result_type(const Module& module, spv::Op opcode, Type first, Type last) {
  const Type lane = lane_type_of(first);
  switch (opcode) {
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpSNegate:
      REQUIRE(lane.is_int() && holds_same_bits(first, last), "wrong_type");
      return first.id();
    case spv::OpLogicalNot:
      REQUIRE(lane.is_bool(), "wrong_type");
      return first.id();
    case spv::OpBitcast:
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
      REQUIRE(opcode == spv::OpBitcast ? lane.is_number() : lane.is_int(), "wrong_type");
      return find_converted_type(module, first);
    default:
      return Refusal{"wrong_opcode"};
  }
}

struct Plan {
  Inst site;
  Id type = 0;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const spv::Op opcode = to_opcode(step.opcode());
  const Inst site = find_inst(module, step.instruction_to_insert_before());
  REQUIRE_OK(check_site(site));
  REQUIRE(step.in_operand_id_size() == (is_binary(opcode) ? 2 : 1), "wrong_count");
  for (const Id id : step.in_operand_id()) {
    REQUIRE_OK(check_new_operand(state, module.def(id), site));
    REQUIRE(state.facts.can_have_synonyms(module.def(id)), "value_cannot_have_synonyms");
    REQUIRE(state.analyses.traits(module.type_of(id)).is_data(), "type_is_not_data");
  }
  const Inst first = module.def(step.in_operand_id(0));
  const Inst last = module.def(*step.in_operand_id().rbegin());
  const Checked<Id> type = result_type(module, opcode, first.type(), last.type());
  REQUIRE_OK(type.refusal);
  REQUIRE(type.plan != 0, "missing_type");
  // What cancels is one operand, against a term of the other. If either is defined, so is what cancels.
  REQUIRE_SAFE(!is_binary(opcode) || state.facts.is_dead(site.block()) || is_surely_defined(state, last) ||
                   is_surely_defined(state, first),
               "undefined_value_may_cancel");
  return Plan{site, type.plan};
}

void apply(State& state, const Step& step, const Plan& plan) {
  const Equation equation{step.fresh_id(), to_opcode(step.opcode()), to_words(step.in_operand_id())};
  Builder(state.module, plan.site).value(equation.opcode, plan.type, equation.result, equation.operands);
  const Inst source = state.module.def(equation.operands[0]);
  // A device need not keep the bits of a denormal or a NaN, and synonymous floats may be rounded differently. So in our
  // own logs a cast proves nothing about integers: it only gives a float back.
  if (state.lenient || equation.opcode != spv::OpBitcast) {
    state.facts.add_equation(state.module, equation);
  } else if (source.is(spv::OpBitcast) && source.def(0).type_id() == plan.type && source.type().scalar().is_int()) {
    state.facts.add_synonym(state.module, equation.result, source[0]);
  }
}

void negate_twice(Proposer& p, const Subject& subject) {
  const spv::Op opcode = subject.value.type().scalar().is_bool() ? spv::OpLogicalNot : spv::OpSNegate;
  const Id negated = submit_equation(p, subject.site, opcode, {subject.value.id()});
  submit_replacement(p, subject.use, submit_equation(p, subject.site, opcode, {negated}));
}

void convert(Proposer& p, const Subject& subject) {
  const Type type = subject.value.type();
  const bool from_int = type.scalar().is_int();
  if (!(from_int ? computes_with_float : computes_with_int)(p.module, type.width())) return;
  p.need_vector_type(from_int ? p.need_float_type(type.width()) : p.need_int_type(type.width(), true), type.lanes());
  const spv::Op opcode =
      from_int ? p.random.pick({spv::OpBitcast, spv::OpConvertSToF, spv::OpConvertUToF}) : spv::OpBitcast;
  const Id converted = submit_equation(p, subject.site, opcode, {subject.value.id()});
  if (!from_int) submit_replacement(p, subject.use, submit_equation(p, subject.site, opcode, {converted}));
}

void propose(Proposer& p) {
  const bool converts = p.random.percent(20);
  const Subject subject = any_subject(p, [&](Inst value) {
    const Type lane = lane_type_of(value.type());
    return lane.is_int() || (converts ? lane.is_float() : lane.is_bool());
  });
  if (!subject.value) return;
  if (converts) {
    convert(p, subject);
  } else if (subject.use && subject.value.type().scalar().is_int() && p.random.percent(75)) {
    hide_in_equations(p, subject.use);
  } else {
    negate_twice(p, subject);
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds a sum, a difference, a negation or a conversion, and notes its equation.",
    .why_safe = "Nothing uses the result yet. Where equations cancel, as in (a + b) - b, it is a synonym.",
    .sentence = "Computes {%fresh_id} as {op:opcode} of {%in_operand_id}, before {instruction_to_insert_before}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "equation_instruction replace_id_with_synonym wrap_vector_synonym "
                  "replace_add_sub_mul_with_carrying_extended",
});

}  // namespace morph::kinds::equation_instruction
