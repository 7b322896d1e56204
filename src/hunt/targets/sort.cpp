#include "hunt/targets/sort.h"

#include <fmt/ranges.h>

#include "hunt/shaders/shader.h"

namespace morph::hunt {

std::vector<const TargetSort*>& target_sorts() {
  static std::vector<const TargetSort*> all = {
#define SORT(name) &sorts::name(),
#include "hunt/targets/sorts.def"
  };
  return all;
}

std::string target_usage() {
  std::vector<std::string> forms;
  for (const TargetSort* sort : target_sorts()) forms.push_back(fmt::format("{}{}", sort->name, sort->locator->usage));
  return fmt::format("{}", fmt::join(forms, ", "));
}

std::string glsl_stage(const Shader& shader) {
  static const std::map<Word, std::string> names = {
      {spv::ExecutionModelVertex, "vert"},   {spv::ExecutionModelTessellationControl, "tesc"},
      {spv::ExecutionModelGeometry, "geom"}, {spv::ExecutionModelTessellationEvaluation, "tese"},
      {spv::ExecutionModelFragment, "frag"}, {spv::ExecutionModelGLCompute, "comp"}};
  for (const Inst entry : shader.original.state.module.section(Section::EntryPoints)) {
    return names.contains(entry[0]) ? names.at(entry[0]) : "";
  }
  return "";
}

Route through_glslang(Call to_glsl, const Shader& shader, GlslDialect dialect) {
  static const bool is_installed = run::find_program(kGlslang).has_value();
  const std::string stage = glsl_stage(shader);
  // A vertex shader for OpenGL moves its position into that API's clip space.
  const bool keeps_meaning = dialect == GlslDialect::Vulkan || stage != "vert";
  if (!is_installed || stage.empty() || !keeps_meaning || !shader.inputs.entry_point.empty()) return {to_glsl};
  Flags arguments = {"--quiet", "-V", "--target-env", "vulkan1.1", "-S", stage, kIn, "-o", kOut};
  if (dialect == GlslDialect::OpenGl) arguments = joined({"-R", "--auto-map-bindings"}, arguments);
  return {std::move(to_glsl), {arguments, "spv", kGlslang}};
}

Flags joined(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace morph::hunt
