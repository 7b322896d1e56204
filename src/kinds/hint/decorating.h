#pragma once

#include "edit/refusal.h"
#include "edit/state.h"
#include "ir/annotations.h"

// What the kinds that decorate an instruction share.
namespace morph::kinds {

inline Refusal check_new_decoration(const State& state, Id id, spv::Decoration which) {
  REQUIRE(state.module.has_capability(spv::CapabilityShader), "missing_capability");
  // spirv-fuzz loses decorations that we keep, so its logs go on to add them again.
  REQUIRE(state.lenient || !decoration(state.module, id, which), "already_decorated");
  return {};
}

inline void decorate_once(Module& module, Id id, spv::Decoration which) {
  if (!decoration(module, id, which)) decorate(module, id, which);
}

}  // namespace morph::kinds
