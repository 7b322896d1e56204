#pragma once

#include <optional>
#include <set>

#include "reduce/scene.h"

namespace morph::reduce {

// What goes with a cut, because nothing uses it any more. What was unused before stays, as the bug may lie in it.
enum class Sweep : uint8_t {
  // With functions.
  Declarations,
  // Those, and values that have no effect.
  Values,
};

// A copy of a scene's module that cuts are applied to. They need not tidy up or be right: finish() mends control flow
// and sweeps, and a module that is still invalid is never tested.
class Draft {
 public:
  explicit Draft(const Scene& from) : scene(from), module(from.module) {}

  // The instruction goes unless something that stays needs it.
  void discard(Inst inst) { discarded_.insert(inst.index()); }
  bool is_discarded(Inst inst) const { return discarded_.contains(inst.index()); }
  // The same instruction before any cut. Nothing for a new one.
  Inst in_scene(Inst inst) const;

  // Some value of the type that is available all through the function.
  Id stand_in(Type type, Function function);
  Id new_variable(Type pointee, Function function);
  // Has its users take `other` instead, and discards it unless it has effects.
  void replace(Inst value, Id other);
  void replace_by_stand_in(Inst value) { replace(value, stand_in(value.type(), value.function())); }
  // `other` is declared by the time that `type` is. Declarations that become equal are merged.
  void replace_type(Type type, Type other);
  // Makes the block end in a plain branch, with no merge instruction unless it heads a loop.
  void branch(Block block, Id target);

  run::Inputs& inputs();
  Words finish(Sweep sweep);

  const Scene& scene;
  Module module;
  Analyses analyses;
  std::optional<run::Inputs> changed_inputs;
  bool drops_line_instructions = false;

 private:
  std::set<uint32_t> discarded_;
};

// Whether it does more than give a value.
bool has_effects(Inst inst);

// Removes the blocks that cuts have cut off, and mends phis and the uses that their definitions no longer reach.
void repair_control_flow(Draft& draft, Function function);
// The module's words without what is discarded or has lost its last use.
Words swept(Draft& draft, Sweep sweep);

}  // namespace morph::reduce
