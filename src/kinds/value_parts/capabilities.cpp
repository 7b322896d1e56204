#include "kinds/value_parts/capabilities.h"

#include <algorithm>

#include "spirv/capabilities.h"
#include "spirv/environment.h"

namespace morph::kinds {

bool need_capability(Proposer& p, spv::Capability capability) {
  if (p.module.has_capability(capability)) return true;
  const auto brings_it = [&](Word supported) { return capability_implies(supported, capability); };
  if (p.options.classic || std::ranges::none_of(p.options.features.capabilities, brings_it)) return false;
  pb::TransformationAddCapability step;
  step.set_capability(capability);
  return need_version(p, version_for_capability(capability)) && p.submit(step);
}

bool need_version(Proposer& p, Word version) {
  if (p.module.version() >= version) return true;
  pb::TransformationRaiseVersion step;
  step.set_minor_version(minor_version_of(version));
  return !p.options.classic && version <= p.options.features.highest_version && p.submit(step);
}

Word version_for_capability(Word capability) {
  const bool is_later = capability_implies(capability, spv::CapabilityGroupNonUniform) ||
                        capability_implies(capability, spv::CapabilityVariablePointersStorageBuffer);
  return spirv_version(1, is_later ? 3 : 0);
}

Refusal check_is_shader(const Module& module) {
  REQUIRE(module.has_capability(spv::CapabilityShader) && !module.has_capability(spv::CapabilityKernel),
          "module_is_not_a_shader");
  return {};
}

bool declares_built_in(const Module& module, spv::BuiltIn which) {
  return std::ranges::any_of(module.section(Section::Annotations), [&](Inst inst) {
    const uint32_t word = inst.is(spv::OpMemberDecorate) ? 2 : 1;
    return inst.is(spv::OpDecorate, spv::OpMemberDecorate) && inst[word] == spv::DecorationBuiltIn &&
           inst[word + 1] == which;
  });
}

void declare_extension(Module& module, std::string_view name, Word core_since) {
  const auto is_it = [&](Inst extension) { return extension.string(0) == name; };
  if (module.version() >= core_since || std::ranges::any_of(module.section(Section::Extensions), is_it)) return;
  module.add(Position::end_of(Section::Extensions), spv::OpExtension, 0, 0, encode_string(name));
}

}  // namespace morph::kinds
