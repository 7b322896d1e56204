#include "edit/declarations/variables.h"
#include "kinds/divergence/invocations.h"
#include "kinds/value_parts/capabilities.h"

namespace morph::kinds::add_builtin_input {
namespace {

using Step = pb::TransformationAddBuiltinInput;

Checked<> check(const State& state, const Step& step) {
  const DivergentInput* input = divergent_input(step.builtin());
  const Type pointer = state.module.type(step.pointer_type_id());
  REQUIRE(input != nullptr, "built_in_not_allowed");
  // OpenGL has another built-in for the vertex.
  REQUIRE(only_stage(state.module) == input->stage && (state.vulkan || input->built_in != spv::BuiltInVertexIndex),
          "variable_not_allowed_in_stage");
  REQUIRE(pointer.storage_class() == spv::StorageClassInput && input->has_type(pointer.pointee()), "wrong_type");
  REQUIRE(!declares_built_in(state.module, input->built_in), "built_in_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  Module& module = state.module;
  declare_global(module, step.pointer_type_id(), step.fresh_id(), 0);
  module.add(Position::end_of(Section::Annotations), spv::OpDecorate, 0, 0,
             {step.fresh_id(), spv::DecorationBuiltIn, step.builtin()});
  for (const Inst entry_point : module.section(Section::EntryPoints)) {
    list_in_interfaces(module, entry_point.def(1).function(), step.fresh_id());
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a built-in input that differs between invocations, such as FragCoord.",
    .why_safe = "Every pipeline supplies it, and nothing reads it yet.",
    .sentence = "Declares {%fresh_id}, the built-in {BuiltIn:builtin}.",
    .prepares = true,
});

}  // namespace morph::kinds::add_builtin_input
