#include <algorithm>

#include "kinds/value_parts/capabilities.h"
#include "spirv/environment.h"

namespace morph::kinds::add_capability {
namespace {

using Step = pb::TransformationAddCapability;

Checked<> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const auto* capability = std::ranges::find(kAddableCapabilities, step.capability());
  REQUIRE(capability != kAddableCapabilities.end(), "capability_not_allowed");
  REQUIRE_OK(check_is_shader(module));
  REQUIRE(!module.has_capability(*capability), "capability_exists");
  REQUIRE(module.version() >= version_for_capability(*capability), "version_too_low");
  // Where invocations can be demoted, that built-in has to be volatile.
  REQUIRE(*capability != spv::CapabilityDemoteToHelperInvocation ||
              !declares_built_in(module, spv::BuiltInHelperInvocation),
          "helper_invocation_is_read");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.add(Position::end_of(Section::Capabilities), spv::OpCapability, 0, 0, {step.capability()});
  if (step.capability() == spv::CapabilityDemoteToHelperInvocation) {
    declare_extension(state.module, "SPV_EXT_demote_to_helper_invocation", spirv_version(1, 6));
  }
  // A width that was for storage only is now material.
  state.analyses = Analyses();
}

// The others are added by the kinds that use them. Optimisers leave a module alone for some.
void propose(Proposer& p) {
  need_capability(p, p.random.pick({spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityInt64,
                                    spv::CapabilityFloat16, spv::CapabilityFloat64}));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a capability that the target supports, with its extension.",
    .why_safe = "It allows new types or instructions, and nothing uses them yet.",
    .sentence = "Declares the capability {Capability:capability}.",
    .prepares = true,
    .propose = propose,
    .weight = 3,
    .follow_ups = "add_type_int add_type_float",
});

}  // namespace morph::kinds::add_capability
