#include "kinds/divergence/invocations.h"

#include <algorithm>
#include <array>

#include "analysis/calls.h"
#include "edit/flow/regions.h"
#include "ir/annotations.h"

namespace morph::kinds {
namespace {

constexpr std::array<DivergentInput, 5> kDivergentInputs = {{
    {spv::BuiltInFragCoord, spv::ExecutionModelFragment, true, 4},
    {spv::BuiltInVertexIndex, spv::ExecutionModelVertex, false, 1},
    {spv::BuiltInLocalInvocationIndex, spv::ExecutionModelGLCompute, false, 1},
    {spv::BuiltInLocalInvocationId, spv::ExecutionModelGLCompute, false, 3},
    {spv::BuiltInGlobalInvocationId, spv::ExecutionModelGLCompute, false, 3},
}};

Id declared_input(Inst entry_point, spv::BuiltIn which) {
  for (uint32_t word = 2; word < entry_point.size(); ++word) {
    const Inst variable = entry_point.is_id(word) ? entry_point.def(word) : Inst();
    if (variable && variable[0] == spv::StorageClassInput &&
        decoration(variable.module(), variable.id(), spv::DecorationBuiltIn) == which) {
      return variable.id();
    }
  }
  return 0;
}

}  // namespace

spv::ExecutionModel only_stage(const Module& module) {
  const Chain<Inst> entry_points = module.section(Section::EntryPoints);
  const Inst first = *entry_points.begin();
  const bool agree = first && std::ranges::all_of(entry_points, [&](Inst other) { return other[0] == first[0]; });
  return agree ? static_cast<spv::ExecutionModel>(first[0] & spv::ExecutionModelMax) : spv::ExecutionModelMax;
}

bool DivergentInput::has_type(Type type) const {
  return !type.is_matrix() && type.width() == 32 && type.scalar().is_float() == is_float && type.lanes() == lanes;
}

const DivergentInput* divergent_input(Word built_in) {
  const auto* found = std::ranges::find(kDivergentInputs, built_in, &DivergentInput::built_in);
  return found != kDivergentInputs.end() ? found : nullptr;
}

Id need_divergent_input(Proposer& p) {
  const spv::ExecutionModel stage = only_stage(p.module);
  std::vector<const DivergentInput*> fitting;
  for (const DivergentInput& input : kDivergentInputs) {
    if (input.stage == stage) fitting.push_back(&input);
  }
  if (fitting.empty()) return 0;
  const DivergentInput& input = *p.random.pick(fitting);
  if (const Id declared = declared_input(*p.module.section(Section::EntryPoints).begin(), input.built_in))
    return declared;
  const Id scalar = input.is_float ? p.need_float_type(32) : p.need_int_type(32, stage == spv::ExecutionModelVertex);
  pb::TransformationAddBuiltinInput step;
  step.set_builtin(input.built_in);
  step.set_pointer_type_id(p.need_pointer_type(spv::StorageClassInput, p.need_vector_type(scalar, input.lanes)));
  const Id id = p.fresh();
  step.set_fresh_id(id);
  return p.submit(step) ? id : 0;
}

bool is_run_by_all(const State& state, Block block) {
  const Function function = block.function();
  const ControlFlow& flow = state.analyses.flow(function);
  return is_entry_point(function) && !block.is_loop_header() && !flow.enclosing_header(block) &&
         flow.post_dominates(block, function.entry()) &&
         (state.analyses.effects(function) & effect::kEndsInvocation) == 0;
}

bool may_part_in(const State& state, Block block) {
  const auto declares = [&](spv::Capability capability) { return state.module.has_capability(capability); };
  const bool has_subgroups = declares(spv::CapabilityGroupNonUniform) || declares(spv::CapabilitySubgroupBallotKHR) ||
                             declares(spv::CapabilitySubgroupVoteKHR) || declares(spv::CapabilityGroups);
  if (!has_subgroups || is_run_by_all(state, block)) return true;
  const ControlFlow& flow = state.analyses.flow(block);
  const Block header = flow.enclosing_header(block);
  std::vector<Block> around = block.function().blocks().to_vector();
  if (header) std::erase_if(around, [&](Block other) { return !flow.in_construct(header, other); });
  return !needs_convergence(state, around);
}

}  // namespace morph::kinds
