#include "edit/declarations/variables.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/operands.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

void append_to_interface(Module& module, Inst entry_point, Id global) {
  Words operands = entry_point.operands();
  operands.push_back(global);
  module.rewrite(entry_point, spv::OpEntryPoint, operands);
}

Words variable_operands(Word storage_class, Id initialiser) {
  return initialiser == 0 ? Words{storage_class} : Words{storage_class, initialiser};
}

}  // namespace

Refusal check_material(const State& state, Type type) {
  const TypeTraits traits = state.analyses.traits(type);
  REQUIRE(!traits.storage_only, "width_is_for_storage_only");
  REQUIRE(traits.is_data(), "type_is_not_plain_data");
  REQUIRE(!traits.interface, "type_is_an_interface_block");
  // Up to SPIR-V 1.4 the validator lets a layout pass where none belongs.
  REQUIRE(!traits.explicit_layout || state.module.version() <= spirv_version(1, 4), "type_has_explicit_layout");
  REQUIRE_SAFE(!traits.explicit_layout, "type_has_explicit_layout");
  return {};
}

Refusal check_part_type(const State& state, Type type) {
  // A universal limit in the specification.
  constexpr uint32_t kMaxNesting = 255;
  REQUIRE(state.analyses.traits(type).depth < kMaxNesting, "type_nested_too_deeply");
  return check_material(state, type);
}

bool is_initialiser_for(const Module& module, Id id, Type type) {
  const Inst constant = module.def(id);
  return (is_constant(constant) || is_spec_constant(constant)) && constant.type() == type && may_gain_uses(constant);
}

void declare_local(Module& module, Function function, Id pointer_type, Id id, Id initialiser) {
  module.add(Position::start_of(function.entry()), spv::OpVariable, pointer_type, id,
             variable_operands(spv::StorageClassFunction, initialiser));
}

void declare_global(Module& module, Id pointer_type, Id id, Id initialiser) {
  const Word storage_class = module.type(pointer_type).storage_class();
  module.declare(spv::OpVariable, pointer_type, id, variable_operands(storage_class, initialiser));
  // Workgroup memory may only appear in the interface of a stage that has it, so it is listed on first use.
  if (!needs_listing(module.def(id)) || storage_class != spv::StorageClassPrivate) return;
  for (const Inst entry_point : module.section(Section::EntryPoints)) append_to_interface(module, entry_point, id);
}

Inst site_after_variables(Function function) {
  Inst site = function.entry().first();
  while (site && !can_insert_before(site)) site = site.next();
  return site;
}

bool needs_listing(Inst global) {
  return global.is(spv::OpVariable) && global.is_global() &&
         (global.module().version() >= spirv_version(1, 4) || global[0] == spv::StorageClassInput ||
          global[0] == spv::StorageClassOutput);
}

bool is_listed(Inst entry_point, Id global) {
  for (uint32_t word = 2; word < entry_point.size(); ++word) {
    if (entry_point[word] == global && entry_point.is_id(word)) return true;
  }
  return false;
}

void list_in_interfaces(Module& module, Function function, Id value) {
  if (!needs_listing(module.def(value))) return;
  const auto lists_it = [&](Inst entry_point) { return is_listed(entry_point, value); };
  if (std::ranges::all_of(module.section(Section::EntryPoints), lists_it)) return;
  for (const Inst entry_point : entry_points_reaching(function)) {
    if (!lists_it(entry_point)) append_to_interface(module, entry_point, value);
  }
}

void remove_from_interfaces(Module& module, Id global) {
  for (const Inst entry_point : module.section(Section::EntryPoints)) {
    if (!is_listed(entry_point, global)) continue;
    Words kept;
    for (uint32_t word = 0; word < entry_point.size(); ++word) {
      if (entry_point[word] != global || !entry_point.is_id(word)) kept.push_back(entry_point[word]);
    }
    module.rewrite(entry_point, spv::OpEntryPoint, kept);
  }
}

}  // namespace morph
