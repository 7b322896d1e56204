#include "kinds/switch/untaken_edge.h"

#include "edit/incoming.h"
#include "edit/phis.h"
#include "kinds/control/dead_edge.h"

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

void pick_untaken_values(Proposer& p, Block source, Block to, RepeatedWords* values) {
  for (const Inst phi : to.phis()) values->Add(any_filler(p, source, phi.type()));
}

}  // namespace morph::kinds
