#include "run/subject.h"

#include <algorithm>

#include "base/error.h"
#include "facts/fixed_values.h"

namespace morph::run {
namespace {

// Enough to connect a class, without checking every pair of a large one.
constexpr size_t kPartnersTried = 16;

bool is_defined_earlier(const State& state, Inst earlier, Inst later) {
  if (earlier == later || earlier.is_global()) return true;
  if (later.is(spv::OpFunctionParameter)) return false;
  return later.block() && state.analyses.available_before(earlier, later);
}

}  // namespace

std::vector<UniformValue> pinned_values(const Facts& facts) {
  std::vector<UniformValue> values;
  for (const UniformFact& fact : facts.uniforms.all())
    values.push_back({fact.set, fact.binding, fact.path, fact.value});
  return values;
}

void bind_to_inputs(Original& original, const Inputs& inputs, std::string_view source) {
  State& state = original.state;
  if (const auto problem = contradiction(state.module, pinned_values(state.facts), inputs)) {
    fail("{}: the facts of {} contradict it: {}", source, original.name, *problem);
  }
  for (const UniformValue& value : uniform_values(state.module, inputs)) {
    pb::Fact fact;
    pb::FactConstantUniform& uniform = *fact.mutable_constant_uniform_fact();
    *uniform.mutable_uniform_buffer_element_descriptor() =
        UniformFact{value.set, value.binding, value.path}.descriptor();
    assign(uniform.mutable_constant_word(), value.words);
    // A value that no fact can hold, such as a NaN, is left out.
    const bool known = state.facts.uniforms.find(uniform.uniform_buffer_element_descriptor()) != nullptr;
    if (!known && !state.facts.add_given(state.module, fact)) *original.facts.add_fact() = fact;
  }
}

Inputs bind_to_made_up_inputs(Original& original, uint64_t seed, uint32_t size) {
  Inputs inputs = make_inputs(original.state.module, {seed, size, pinned_values(original.state.facts)});
  bind_to_inputs(original, inputs, "the made-up inputs");
  return inputs;
}

Claims claims_of(const State& state) {
  const Module& module = state.module;
  Claims claims;
  claims.dead_blocks = state.facts.dead_blocks.ids();
  for (const auto& entry : state.facts.fixed_values) {
    claims.fixed_values.push_back({entry.first, fixed_bits(state.facts, module.def(entry.first)).value_or(0)});
  }
  for (const std::vector<Part>& members : state.facts.synonyms.classes()) {
    for (size_t i = 0; i < members.size(); ++i) {
      const Inst later = module.def(members[i].id);
      for (size_t offset = 1; offset < std::min(members.size(), kPartnersTried); ++offset) {
        const Part& partner = members[(i + offset) % members.size()];
        if (!is_defined_earlier(state, module.def(partner.id), later)) continue;
        claims.synonyms.push_back({{members[i].id, members[i].path}, {partner.id, partner.path}});
        break;
      }
    }
  }
  for (const Equation& equation : state.facts.synonyms.equations()) {
    const auto is_ready = [&](Id id) { return is_defined_earlier(state, module.def(id), module.def(equation.result)); };
    if (std::ranges::all_of(equation.operands, is_ready)) {
      claims.equations.push_back({equation.result, equation.opcode, equation.operands});
    }
  }
  return claims;
}

Comparison judge_variant(const State& variant, const Inputs& inputs, const Outcome& expected, DeviceChoices device) {
  const Claims claims = claims_of(variant);
  const Outcome actual =
      interpret(variant.module, inputs, {.claims = &claims, .subject = Subject::Variant, .device = device});
  if (expected.status == Status::Result &&
      (actual.status == Status::UndefinedBehaviour || actual.status == Status::BrokenFact)) {
    return {.verdict = Comparison::Verdict::Different, .detail = describe(actual)};
  }
  // What an inexact branch leaves open depends on the code around it, which steps are free to change.
  // The interpreter also loses track where a step takes a float's bits apart on its way to a branch or a select.
  const bool is_open = expected.trace.has_open_flow || actual.trace.has_flow_on_bits;
  return compare(expected, actual, inputs, is_open ? Strictness::DefinedBytes : Strictness::AsCertain);
}

}  // namespace morph::run
