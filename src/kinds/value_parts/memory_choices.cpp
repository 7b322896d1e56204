#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds {

bool is_modest_material(const State& state, Type type) {
  const TypeTraits traits = state.analyses.traits(type);
  return traits.is_material() && traits.scalars != 0 && traits.scalars <= 128 && traits.depth <= 8;
}

PointerAtSite pick_pointer(Proposer& p, const std::function<Refusal(Inst pointer, Inst site)>& check) {
  for (int tries = 0; tries < 4; ++tries) {
    // Much memory can only be touched next to an access that the shader already makes.
    const Inst access = p.random.percent(35) ? p.any_inst({spv::OpLoad, spv::OpStore}) : Inst();
    const Inst site = access ? access.next() : p.any_site();
    const Inst pointer = access ? access.def(0) : p.any_pointer(site);
    if (pointer && p.state.analyses.reachable(site.block()) && !check(pointer, site)) return {pointer, site};
  }
  return {};
}

bool has_room_in_interfaces(const Module& module) {
  return (*module.section(Section::EntryPoints).begin()).size() < 256;
}

}  // namespace morph::kinds
