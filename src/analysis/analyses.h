#pragma once

#include <memory>
#include <vector>

#include "analysis/control_flow.h"
#include "analysis/effects.h"
#include "analysis/type_traits.h"

namespace morph {

// The cached analyses of one module. Each is rebuilt when asked for, and only if its function has changed.
class Analyses {
 public:
  Analyses() = default;
  // The caches hold views of one module, so a copy starts empty.
  Analyses(const Analyses& /*other*/) {}
  Analyses& operator=(const Analyses& other);

  // Good until the function's control flow next changes.
  const ControlFlow& flow(Function function) const;
  const ControlFlow& flow(Block block) const { return flow(block.function()); }
  bool reachable(Block block) const { return block.is_entry() || flow(block).reachable(block); }

  TypeTraits traits(Type type) const { return traits_.of(type); }

  // With those of everything that it calls.
  Effects effects(Inst inst) const;
  Effects effects(Function function) const;
  // The function itself, and every function that it calls, directly or not.
  std::vector<Function> with_callees(Function function) const;

  // Whether the value that `def` defines may be used by a new instruction before `site`. Only globals, parameters and
  // variables are available in an unreachable block.
  bool available_before(Inst def, Inst site) const;
  // The same for an existing operand. A phi uses its operand at the end of the matching predecessor.
  bool available_at(Inst def, Use use) const;

 private:
  struct PerFunction {
    std::unique_ptr<ControlFlow> flow;
    uint32_t flow_version = 0;
    uint32_t summary_version = 0;
    Effects own_effects = 0;
    std::vector<Function> callees;
  };

  PerFunction& entry(Function function) const;
  const PerFunction& summary(Function function) const;

  mutable std::vector<PerFunction> functions_;
  mutable std::vector<uint32_t> block_numbers_;
  mutable TypeTraitsCache traits_;
};

// Whether an instruction defines something that an operand can be: it has a type, which is not void, and is no
// function.
bool is_value(Inst def);

// Whether an ordinary instruction (no phi, no variable) may go right before `site`.
bool can_insert_before(Inst site);

// Whether the module is a kernel, whose control flow needs no structure and which has no private variables.
inline bool is_kernel(const Module& module) {
  return module.has_capability(spv::CapabilityKernel) && !module.has_capability(spv::CapabilityShader);
}

// Whether the module asks for signed zeros, infinities or denormals to be kept, as every kernel does.
bool preserves_float_details(const Module& module);

}  // namespace morph
