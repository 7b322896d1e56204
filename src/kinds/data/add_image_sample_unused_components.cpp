#include "kinds/proposer.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::add_image_sample_unused_components {
namespace {

using Step = pb::TransformationAddImageSampleUnusedComponents;

bool is_sample(Inst inst) { return (ops::kImageSamples | ops::kSparseImageSamples).has(inst.opcode()); }

Checked<Inst> check(const State& state, const Step& step) {
  const Inst sample = find_inst(state.module, step.instruction_descriptor());
  REQUIRE(sample, "no_such_instruction");
  REQUIRE(is_sample(sample), "wrong_opcode");
  // OpenCL fixes the size of a coordinate.
  REQUIRE(state.module.has_capability(spv::CapabilityShader), "missing_capability");
  const Inst longer = state.module.def(step.coordinate_with_unused_components_id());
  REQUIRE(longer.is(spv::OpCompositeConstruct) && longer.type().is_vector() && longer.type().lanes() <= 4 &&
              longer[0] == sample[1],
          "not_a_longer_coordinate");
  REQUIRE(state.analyses.available_before(longer, sample), "value_not_available");
  REQUIRE_SAFE(!state.facts.is_irrelevant(longer) || state.facts.is_irrelevant(sample), "operand_is_irrelevant");
  return sample;
}

void apply(State& state, const Step& step, const Inst& sample) {
  state.module.set_operand(sample, 1, step.coordinate_with_unused_components_id());
}

void propose(Proposer& p) {
  const Inst sample = p.any_inst(
      {spv::OpImageSampleImplicitLod, spv::OpImageSampleExplicitLod, spv::OpImageSampleDrefImplicitLod,
       spv::OpImageSampleDrefExplicitLod, spv::OpImageSampleProjImplicitLod, spv::OpImageSampleProjExplicitLod,
       spv::OpImageSampleProjDrefImplicitLod, spv::OpImageSampleProjDrefExplicitLod,
       spv::OpImageSparseSampleImplicitLod, spv::OpImageSparseSampleExplicitLod,
       spv::OpImageSparseSampleDrefImplicitLod, spv::OpImageSparseSampleDrefExplicitLod},
      [](Inst inst) { return inst.def(1).type().lanes() < 4; });
  if (!sample || !p.module.has_capability(spv::CapabilityShader)) return;
  const Type coordinate = sample.def(1).type();
  const uint32_t lanes = p.random.between(coordinate.lanes() + 1, 4);
  pb::TransformationCompositeConstruct construct;
  construct.set_composite_type_id(p.need_vector_type(coordinate.scalar().id(), lanes));
  construct.add_component(sample[1]);
  for (uint32_t lane = coordinate.lanes(); lane < lanes; ++lane) {
    construct.add_component(p.need_zero(coordinate.scalar().id(), Relevance::Irrelevant));
  }
  *construct.mutable_instruction_to_insert_before() = describe(sample);
  const Id longer = p.fresh();
  construct.set_fresh_id(longer);
  if (!p.submit(construct)) return;
  Step step;
  step.set_coordinate_with_unused_components_id(longer);
  *step.mutable_instruction_descriptor() = describe(sample);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Gives an image sample a coordinate with more components than it needs.",
    .why_safe = "Extra components are ignored.",
    .sentence = "Makes {instruction_descriptor} use the longer coordinate {%coordinate_with_unused_components_id}.",
    .propose = propose,
    .weight = 4,
    .follow_ups = "replace_irrelevant_id",
});

}  // namespace morph::kinds::add_image_sample_unused_components
