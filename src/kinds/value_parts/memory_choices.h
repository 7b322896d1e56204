#pragma once

#include <functional>

#include "edit/values/new_access.h"
#include "kinds/proposer.h"

// What the proposers of memory kinds choose alike.
namespace morph::kinds {

// Small enough that loading or spelling a value of it does not swamp the shader.
bool is_modest_material(const State& state, Type type);

struct PointerAtSite {
  Inst pointer;
  Inst site;
};

// A pointer and a place at which `check` has no objection. Both are nothing after a few misses.
PointerAtSite pick_pointer(Proposer& p, const std::function<Refusal(Inst pointer, Inst site)>& check);

// From SPIR-V 1.4 each new global rewrites the entry points, at a cost that grows with their interfaces.
bool has_room_in_interfaces(const Module& module);

}  // namespace morph::kinds
