#include "kinds/flow_parts/untaken_edge.h"

#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"

namespace morph::kinds {

Refusal check_untaken_values(const State& state, Block source, Block to, std::span<const Id> values) {
  for (const Inst phi : to.phis()) {
    REQUIRE(!values.empty(), "phi_lacks_a_value");
    REQUIRE_OK(check_incoming(state, phi.type(), values.front(), source));
    values = values.subspan(1);
  }
  return {};
}

std::span<const Id> add_untaken_values(Module& module, Block from, Block to, std::span<const Id> values) {
  for (const Inst phi : to.phis()) {
    add_incoming(module, phi, values.front(), from.id());
    values = values.subspan(1);
  }
  return values;
}

Id any_filler(Proposer& p, Block block, Type type) {
  if (!can_be_merged(p.state, type)) return 0;
  if (const Inst value = p.value_of_type(block.terminator(), type.id())) return value.id();
  return p.state.analyses.traits(type).is_material() ? p.need_zero(type.id(), Relevance::Irrelevant) : 0;
}

void pick_untaken_values(Proposer& p, Block source, Block to, RepeatedWords* values) {
  for (const Inst phi : to.phis()) values->Add(any_filler(p, source, phi.type()));
}

}  // namespace morph::kinds
