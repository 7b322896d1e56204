#pragma once

#include <array>

#include "spirv/features.h"
#include "spirv/tools.h"

// Which versions and capabilities a variant may ask for, and the environment in which it is then validated.
namespace morph {

constexpr Word kNewestVersion = spirv_version(1, 6);

constexpr Word minor_version_of(Word version) { return version >> 8 & 0xff; }

// The only ones that a step adds. Each allows new instructions or types, and leaves the meaning of others alone.
inline constexpr std::array kAddableCapabilities = {spv::CapabilityInt8,
                                                    spv::CapabilityInt16,
                                                    spv::CapabilityInt64,
                                                    spv::CapabilityFloat16,
                                                    spv::CapabilityFloat64,
                                                    spv::CapabilityGroupNonUniformVote,
                                                    spv::CapabilityGroupNonUniformArithmetic,
                                                    spv::CapabilityGroupNonUniformBallot,
                                                    spv::CapabilityGroupNonUniformQuad,
                                                    spv::CapabilityVariablePointersStorageBuffer,
                                                    spv::CapabilityVariablePointers,
                                                    spv::CapabilityDemoteToHelperInvocation};

// The first environment, of Vulkan or of plain SPIR-V, that takes this version.
std::string environment_for(Word version, bool vulkan);
// An empty name takes every version. Throws Error for an unknown one.
Word highest_version_in(const std::string& environment);

// An original's settings, with a later environment if a step has raised the variant's version beyond theirs.
ValidatorSettings admitting(std::span<const Word> variant, ValidatorSettings settings);

// What validation_error() says in that environment.
std::optional<std::string> variant_error(std::span<const Word> variant, const ValidatorSettings& settings);

Features every_feature();
// Each name is a version such as "spv1.5", a capability, "all" or "none", or several with commas. Throws Error.
Features parse_features(const std::vector<std::string>& names);
// Without the versions beyond an environment that the user has named, if any.
Features within(const std::string& environment, Features features);

}  // namespace morph
