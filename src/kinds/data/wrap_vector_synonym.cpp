#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::wrap_vector_synonym {
namespace {

using Step = pb::TransformationWrapVectorSynonym;

// Each is defined for whatever the other lanes hold.
bool is_wrappable(Inst inst) {
  return inst.is(spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpFAdd, spv::OpFSub, spv::OpFMul) && inst.block() &&
         inst.type().is_number();
}

Checked<Id> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst inst = module.def(step.instruction_id());
  REQUIRE(is_wrappable(inst), "wrong_opcode");
  REQUIRE(can_gain_synonyms(state, inst), "value_cannot_have_synonyms");
  const Type first = module.type_of(step.vector_operand1());
  REQUIRE(first.is_vector() && holds_same_bits(first, module.type_of(step.vector_operand2())), "wrong_type");
  REQUIRE(holds_same_bits(first.part(), inst.type()), "wrong_type");
  REQUIRE(step.scalar_position() < first.lanes(), "index_out_of_range");
  uint32_t word = 0;
  for (const Id vector : {step.vector_operand1(), step.vector_operand2()}) {
    REQUIRE(state.facts.synonyms.are_synonyms({vector, {step.scalar_position()}}, inst[word++]), "not_synonyms");
    REQUIRE_OK(check_new_operand(state, module.def(vector), inst));
  }
  const Id type = find_vector_type(module, inst.type_id(), first.lanes());
  REQUIRE(type != 0, "missing_type");
  return type;
}

void apply(State& state, const Step& step, const Id& type) {
  Module& module = state.module;
  const Inst inst = module.def(step.instruction_id());
  Builder(module, inst).value(inst.opcode(), type, step.fresh_id(), {step.vector_operand1(), step.vector_operand2()});
  state.facts.add_synonym(module, {step.fresh_id(), {step.scalar_position()}}, inst.id());
}

Id pad_to_vector(Proposer& p, Inst site, Inst scalar, uint32_t lanes, uint32_t position) {
  Ids components(lanes, p.need_zero(scalar.type_id(), Relevance::Irrelevant));
  components[position] = scalar.id();
  return submit_construct(p, site, p.need_vector_type(scalar.type_id(), lanes), components);
}

void propose(Proposer& p) {
  const Inst inst =
      p.any_inst({spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpFAdd, spv::OpFSub, spv::OpFMul}, [&](Inst candidate) {
        return is_wrappable(candidate) && can_gain_synonyms(p.state, candidate) &&
               can_gain_synonyms(p.state, candidate.def(0)) && can_gain_synonyms(p.state, candidate.def(1)) &&
               p.state.analyses.reachable(candidate.block());
      });
  if (!inst) return;
  const uint32_t lanes = p.random.between(2, 4);
  const uint32_t position = p.random.below(lanes);
  p.need_vector_type(inst.type_id(), lanes);
  Step step;
  step.set_instruction_id(inst.id());
  step.set_scalar_position(position);
  step.set_vector_operand1(pad_to_vector(p, inst, inst.def(0), lanes, position));
  step.set_vector_operand2(pad_to_vector(p, inst, inst.def(1), lanes, position));
  const Id id = p.fresh();
  step.set_fresh_id(id);
  if (!p.submit(step)) return;
  const Use use = p.any_use(inst.id());
  if (!check_computed_replacement(p.state, use)) submit_replacement(p, use, {id, {position}});
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Repeats a scalar sum, difference or product in one lane of a vector operation.",
    .why_safe = "That lane gets the same operands, and nothing depends on the other lanes.",
    .sentence = "Repeats {%instruction_id} in lane {scalar_position} of {%fresh_id}, which works on "
                "{%vector_operand1} and {%vector_operand2}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "replace_irrelevant_id replace_id_with_synonym make_vector_operation_dynamic",
});

}  // namespace morph::kinds::wrap_vector_synonym
