#include "facts/facts.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/analyses.h"
#include "analysis/calls.h"
#include "facts/fixed_values.h"

namespace morph {
namespace {

using Problem = std::optional<std::string>;

Problem add_given_synonym(Facts& facts, const Module& module, const pb::FactDataSynonym& fact) {
  const Part a(fact.data1().object(), to_words(fact.data1().index()));
  const Part b(fact.data2().object(), to_words(fact.data2().index()));
  if (!facts.can_have_synonyms(module.def(a.id)) || !facts.can_have_synonyms(module.def(b.id)) ||
      !holds_same_bits(module.type_of(a.id).part_at(a.path), module.type_of(b.id).part_at(b.path))) {
    return fmt::format("%{} and %{} are not relevant values with those parts of one type", a.id, b.id);
  }
  facts.add_synonym(module, a, b);
  return std::nullopt;
}

Problem add_given_equation(Facts& facts, const Module& module, const pb::FactIdEquation& fact) {
  const Equation equation{fact.lhs_id(), to_opcode(fact.opcode()), to_words(fact.rhs_id())};
  const spv::Op opcode = equation.opcode;
  const bool binary = opcode == spv::OpIAdd || opcode == spv::OpISub;
  const bool keeps_type = binary || opcode == spv::OpSNegate || opcode == spv::OpLogicalNot;
  const auto fits = [&](Id id) {
    return facts.can_have_synonyms(module.def(id)) &&
           (!keeps_type || holds_same_bits(module.type_of(id), module.type_of(equation.result)));
  };
  const bool known =
      keeps_type || opcode == spv::OpBitcast || opcode == spv::OpConvertSToF || opcode == spv::OpConvertUToF;
  if (!known || equation.operands.size() != (binary ? 2 : 1) || !fits(equation.result) ||
      !std::ranges::all_of(equation.operands, fits)) {
    return fmt::format("%{} cannot be the result of {} on those operands", fact.lhs_id(), op_name(fact.opcode()));
  }
  facts.add_equation(module, equation);
  return std::nullopt;
}

Problem add_given_fixed_value(Facts& facts, const Module& module, const pb::FactValueIsFixed& fact) {
  const Inst value = module.def(fact.value_id());
  const Words words = to_words(fact.word());
  if (!is_value(value) || value.is_global() || !value.type().is_scalar() ||
      words != words_of_fixed(value.type(), bits_of_fixed(words))) {
    return fmt::format("%{} is not a scalar in a function that can hold those words", fact.value_id());
  }
  facts.fixed_values[value.id()] = words;
  return std::nullopt;
}

Problem mark(IdSet& set, Id id, bool fits, const char* what) {
  if (!fits) return fmt::format("%{} is not {}", id, what);
  set.insert(id);
  return std::nullopt;
}

}  // namespace

bool Facts::can_have_synonyms(Inst value) const {
  return is_value(value) && !is_irrelevant(value) && !value.is(spv::OpUndef) &&
         !(value.is(spv::OpConstantNull) && value.type().is_pointer());
}

void Facts::add_synonym(const Module& module, const Part& a, const Part& b) {
  if (can_have_synonyms(module.def(a.id)) && can_have_synonyms(module.def(b.id))) synonyms.add(module, a, b);
}

void Facts::add_equation(const Module& module, const Equation& equation) {
  const auto counts = [&](Id id) { return can_have_synonyms(module.def(id)); };
  if (counts(equation.result) && std::ranges::all_of(equation.operands, counts))
    synonyms.add_equation(module, equation);
}

void Facts::forget(Id id) {
  for (IdSet* set : {&dead_blocks, &livesafe_functions, &irrelevant_ids, &irrelevant_pointees}) set->erase(id);
  fixed_values.erase(id);
  synonyms.forget(id);
}

std::optional<std::string> Facts::add_given(const Module& module, const pb::Fact& fact) {
  switch (fact.fact_case()) {
    case pb::Fact::kConstantUniformFact:
      return uniforms.add(module, fact.constant_uniform_fact());
    case pb::Fact::kDataSynonymFact:
      return add_given_synonym(*this, module, fact.data_synonym_fact());
    case pb::Fact::kValueIsFixedFact:
      return add_given_fixed_value(*this, module, fact.value_is_fixed_fact());
    case pb::Fact::kIdEquationFact:
      return add_given_equation(*this, module, fact.id_equation_fact());
    case pb::Fact::kBlockIsDeadFact: {
      const Id id = fact.block_is_dead_fact().block_id();
      const Block block = module.block(id);
      return mark(dead_blocks, id, block && !(block.is_entry() && is_entry_point(block.function())),
                  "a block that can be dead");
    }
    case pb::Fact::kFunctionIsLivesafeFact: {
      const Id id = fact.function_is_livesafe_fact().function_id();
      return mark(livesafe_functions, id, static_cast<bool>(module.function(id)), "a function");
    }
    case pb::Fact::kPointeeValueIsIrrelevantFact: {
      const Id id = fact.pointee_value_is_irrelevant_fact().pointer_id();
      return mark(irrelevant_pointees, id, is_value(module.def(id)) && module.type_of(id).is_pointer(), "a pointer");
    }
    case pb::Fact::kIdIsIrrelevant: {
      const Id id = fact.id_is_irrelevant().result_id();
      const bool fits = is_value(module.def(id)) && !module.type_of(id).is_pointer() && !synonyms.mentions(id);
      return mark(irrelevant_ids, id, fits, "a value that is no pointer and has no synonym or equation");
    }
    case pb::Fact::FACT_NOT_SET:
      break;
  }
  return "it is empty";
}

}  // namespace morph
