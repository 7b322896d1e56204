#pragma once

#include "kinds/proposer.h"

// What a module must declare before it uses more of SPIR-V.
namespace morph::kinds {

// Each says whether the module has it, after submitting the steps that add it if the target supports that.
bool need_capability(Proposer& p, spv::Capability capability);
bool need_version(Proposer& p, Word version);

// The least version to which add_capability adds it.
Word version_for_capability(Word capability);

// Only shaders gain anything: each OpenCL environment has its own list of what a kernel may declare.
Refusal check_is_shader(const Module& module);

// Whether a variable or a member is this built-in.
bool declares_built_in(const Module& module, spv::BuiltIn which);

// Does nothing if the module has the extension, or a version that includes it.
void declare_extension(Module& module, std::string_view name, Word core_since);

}  // namespace morph::kinds
