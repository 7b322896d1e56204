#include "analysis/analyses.h"

#include <algorithm>

#include "ir/opcodes.h"

namespace morph {

Analyses& Analyses::operator=(const Analyses& other) {
  if (this == &other) return *this;
  functions_.clear();
  traits_ = {};
  return *this;
}

Analyses::PerFunction& Analyses::entry(Function function) const {
  if (function.index() >= functions_.size()) functions_.resize(size_t{function.index()} + 1);
  return functions_[function.index()];
}

const ControlFlow& Analyses::flow(Function function) const {
  PerFunction& cached = entry(function);
  if (cached.flow && cached.flow_version == function.control_flow_version()) return *cached.flow;
  if (!cached.flow) cached.flow = std::make_unique<ControlFlow>(block_numbers_);
  cached.flow->build(function);
  cached.flow_version = function.control_flow_version();
  return *cached.flow;
}

const Analyses::PerFunction& Analyses::summary(Function function) const {
  PerFunction& cached = entry(function);
  if (cached.summary_version == function.body_version()) return cached;
  cached.summary_version = function.body_version();
  cached.own_effects = function.entry() ? 0 : effect::kEvery;
  cached.callees.clear();
  for (const Block block : function.blocks()) {
    for (const Inst inst : block.insts()) {
      cached.own_effects |= own_effects(inst);
      if (inst.is(spv::OpFunctionCall)) cached.callees.push_back(inst.def(0).function());
    }
  }
  return cached;
}

std::vector<Function> Analyses::with_callees(Function function) const {
  if (!function) return {};
  std::vector<Function> found = {function};
  std::vector<bool> seen(function.module().function_rows());
  seen[function.index()] = true;
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Function callee : summary(found[next]).callees) {
      if (!seen[callee.index()]) found.push_back(callee);
      seen[callee.index()] = true;
    }
  }
  return found;
}

Effects Analyses::effects(Function function) const {
  Effects all = 0;
  for (const Function callee : with_callees(function)) all |= summary(callee).own_effects;
  return all;
}

Effects Analyses::effects(Inst inst) const {
  return inst.is(spv::OpFunctionCall) ? effects(inst.def(0).function()) : own_effects(inst);
}

bool Analyses::available_before(Inst def, Inst site) const {
  if (!def || def == site || def.is(spv::OpFunction) || !site.block()) return false;
  // What stands between functions or after them is not in scope in them.
  if (def.is_global()) return !def.is(spv::OpExtInst) && !def.is_in_graph();
  if (def.function() != site.function()) return false;
  if (def.is(spv::OpFunctionParameter)) return true;
  if (def.block() == site.block()) return def.precedes(site) && reachable(site.block());
  return def.is(spv::OpVariable) || flow(site.block()).dominates(def.block(), site.block());
}

bool Analyses::available_at(Inst def, Use use) const {
  const Inst user = use.inst();
  if (!user.is(spv::OpPhi)) return available_before(def, user);
  return def != user && available_before(def, user.def(use.word() + 1).block().terminator());
}

bool is_value(Inst def) { return def.type() && !def.type().is_void() && !def.is(spv::OpFunction); }

bool can_insert_before(Inst site) {
  if (!site.block() || site.is(spv::OpLabel) || is_merge(site.previous())) return false;
  // Debug instructions of the older sets may stand among the phis and variables.
  while (is_debug_info(site)) site = site.next();
  return !site.is(spv::OpPhi, spv::OpVariable);
}

bool preserves_float_details(const Module& module) {
  constexpr Word kFloatControls2 = 6029;
  return std::ranges::any_of(module.section(Section::Capabilities), [](Inst capability) {
    const Word which = capability[0];
    return which == spv::CapabilityKernel || which == spv::CapabilitySignedZeroInfNanPreserve ||
           which == spv::CapabilityDenormPreserve || which == kFloatControls2;
  });
}

}  // namespace morph
