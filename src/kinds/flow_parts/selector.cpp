#include "kinds/flow_parts/selector.h"

#include <algorithm>

#include "ir/annotations.h"

namespace morph::kinds {
namespace {

bool is_exact_and_relevant(const State& state, Inst value) {
  return !state.facts.is_irrelevant(value) && !decoration(state.module, value.id(), spv::DecorationRelaxedPrecision);
}

// That of a constant, or of a synonym of one.
std::optional<Word> known_selector_word(const State& state, Inst value) {
  constexpr size_t kMostSynonyms = 64;
  if (is_constant(value)) return reliable_word(state, value);
  for (const Part& part : state.facts.synonyms.of(value.id(), kMostSynonyms)) {
    if (const auto word = reliable_word(state, state.module.def(part.id))) return word;
  }
  return std::nullopt;
}

// Whether the instruction cannot give the literal, whatever its other operands are.
bool rules_out_literal(const State& state, Inst value, Word literal) {
  if (const auto word = known_selector_word(state, value)) return *word != literal;
  if (!value.is(spv::OpBitwiseAnd, spv::OpUMod)) return false;
  const auto bound = known_selector_word(state, value.def(1));
  return bound && (value.is(spv::OpUMod) ? *bound != 0 && literal >= *bound : (literal & ~*bound) != 0);
}

// The operands of which the instruction passes one on. Empty for any other.
std::vector<Inst> operands_passed_on(Inst value) {
  if (value.is(spv::OpSelect)) return {value.def(1), value.def(2)};
  if (value.is(spv::OpCopyObject)) return {value.def(0)};
  std::vector<Inst> found;
  for (uint32_t word = 0; value.is(spv::OpPhi) && word < value.size(); word += 2) found.push_back(value.def(word));
  return found;
}

bool never_equals_literal(const State& state, Inst selector, Word literal) {
  constexpr size_t kMostSources = 24;
  std::vector<Inst> sources = {selector};
  for (size_t next = 0; next < sources.size(); ++next) {
    const Inst value = sources[next];
    if (sources.size() > kMostSources || !is_exact_and_relevant(state, value)) return false;
    if (rules_out_literal(state, value, literal)) continue;
    const std::vector<Inst> operands = operands_passed_on(value);
    if (operands.empty()) return false;
    for (const Inst operand : operands) {
      if (std::ranges::count(sources, operand) == 0) sources.push_back(operand);
    }
  }
  return true;
}

}  // namespace

std::optional<Word> reliable_word(const State& state, Inst constant) {
  const auto bits = constant_bits(constant);
  if (!bits || !constant.type().is_int() || constant.type().width() != 32) return std::nullopt;
  if (!is_exact_and_relevant(state, constant)) return std::nullopt;
  return static_cast<Word>(*bits);
}

Refusal check_never_selected(const State& state, const Switch& choice, Word literal) {
  REQUIRE(!choice.lists(literal), "literal_has_a_case");
  REQUIRE_SAFE(state.facts.is_dead(choice.header) || never_equals_literal(state, choice.selector(), literal),
               "literal_may_be_selected");
  return {};
}

Word any_literal(Proposer& p) {
  if (p.random.percent(70)) return p.random.below(4);
  if (p.random.percent(25)) return p.random.word();
  return p.random.pick(
      {31U, 32U, 64U, 0xffU, 0x10000U, 0x7ffffffeU, 0x7fffffffU, 0x80000000U, 0xfffffffeU, 0xffffffffU});
}

Word any_literal_for(Proposer& p, const Switch& choice) {
  if (choice.cases.empty() || p.random.coin()) return any_literal(p);
  const Word listed = p.random.pick(choice.cases).literal;
  return p.random.coin() ? listed + 1 : listed - 1;
}

UnusedLiteral any_unused_literal(Proposer& p) {
  UnusedLiteral unused;
  p.any_inst({spv::OpSwitch}, [&](Inst branch) {
    Checked<Switch> found = find_switch(p.state, branch.block());
    if (found.refusal) return false;
    const Word literal = any_literal_for(p, found.plan);
    if (check_never_selected(p.state, found.plan, literal)) return false;
    unused = {std::move(found.plan), literal};
    return true;
  });
  return unused;
}

}  // namespace morph::kinds
