#include "edit/values/new_access.h"

#include "analysis/calls.h"
#include "edit/declarations/stages.h"
#include "edit/declarations/variables.h"
#include "edit/values/new_uses.h"
#include "edit/values/purity.h"
#include "edit/values/reordering.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

constexpr int kNeighbourDistance = 16;
constexpr int kUsesLookedAt = 64;

bool is_kernel_module(const Module& module) { return module.has_capability(spv::CapabilityKernel); }

// A plain load through the same pointer shortly before `site`, with nothing between that hands the memory to someone
// else or ends its life. Where that load is valid and free of races, so is one more.
Inst neighbouring_load(Inst pointer, Inst site) {
  Inst inst = site.previous();
  for (int distance = 0; inst && distance < kNeighbourDistance; ++distance, inst = inst.previous()) {
    if (inst.is(spv::OpLoad) && inst[0] == pointer.id()) return is_ordered(accesses_of(inst).front()) ? Inst() : inst;
    if (inst.is(spv::OpFunctionCall, spv::OpLifetimeStop) || (own_effects(inst) & effect::kSynchronises) != 0) break;
  }
  return {};
}

// Whether a store or a copy to exactly this pointer, or with `loads_count` a load too, always runs before `site`.
bool is_accessed_before(const State& state, Inst pointer, Inst site, bool loads_count = true) {
  int budget = kUsesLookedAt;
  for (const Use use : state.module.uses(pointer.id())) {
    if (--budget == 0) break;
    const Inst user = use.inst();
    const bool counts = user.is(spv::OpStore, spv::OpCopyMemory) || (loads_count && user.is(spv::OpLoad));
    if (counts && use.word() == 0 && state.analyses.available_before(user, site)) return true;
  }
  return false;
}

// Memory that the shader has itself read counts too: one more load brings in nothing new.
bool is_initialised_at(const State& state, Inst pointer, Inst site) {
  const Inst root = root_pointer(pointer);
  if (sharing_of(pointer) != Sharing::Own || (root.is(spv::OpVariable) && root.size() > 1)) return true;
  if (root.is(spv::OpFunctionParameter) && points_into_irrelevant(state, root)) return true;
  for (int links = 0; pointer && links < kMaxPointerLinks; ++links, pointer = base_pointer(pointer)) {
    if (is_accessed_before(state, pointer, site)) return true;
  }
  return false;
}

bool is_index_below(const State& state, Inst index, uint32_t count) {
  const auto is_small_constant = [&](Inst value) {
    return index_value(value).value_or(count) < count && !state.facts.is_irrelevant(value);
  };
  if (!index.is(spv::OpSelect)) return is_small_constant(index);
  const Inst test = index.def(0);
  return test.is(spv::OpULessThanEqual) && test[0] == index[1] && test[1] == index[2] &&
         is_small_constant(index.def(2)) && !state.facts.is_irrelevant(index) && !state.facts.is_irrelevant(test) &&
         state.facts.can_have_synonyms(index.def(1));
}

// A shader may work out a pointer first and test its index afterwards.
bool is_in_bounds_at(const State& state, Inst pointer, Inst site) {
  Inst link = pointer;
  for (int links = 0; links < kMaxPointerLinks; ++links, link = link.def(0)) {
    if (!link.is(spv::OpCopyObject) && !has_indices_in_range(state, link)) break;
  }
  if (link.is(spv::OpVariable)) return true;
  if (link.is(spv::OpFunctionParameter) && sharing_of(link) == Sharing::Own && !is_kernel_module(state.module))
    return true;
  return is_accessed_before(state, link, site) || (link != pointer && is_accessed_before(state, pointer, site));
}

// An entry point's first use of a variable can change its pipeline: it asks for a descriptor, turns on sample shading
// or makes an output count.
Refusal check_static_use(const State& state, Inst variable, Function function) {
  const Module& module = state.module;
  const Inst entry_point = only_entry_point(module);
  int budget = kUsesLookedAt;
  for (const Use use : module.uses(variable.id())) {
    const Inst user = use.inst();
    if (--budget == 0) break;
    if (!user.block() || is_debug_info(user)) continue;
    if (user.function() == function) return {};
    if (entry_point && reaches(entry_point.def(1).function(), user.function())) return {};
  }
  REQUIRE(allows_first_access(module, variable), "first_use_of_interface_variable");
  REQUIRE_SAFE(false, "first_use_of_interface_variable");
  return {};
}

Refusal check_any_access(const State& state, Inst pointer, Inst site) {
  REQUIRE_OK(check_pointer_use(state, pointer, site));
  const Type pointee = pointer.type().pointee();
  const TypeTraits traits = state.analyses.traits(pointee);
  REQUIRE(traits.is_data() || pointee.is(spv::OpTypeImage, spv::OpTypeSampler, spv::OpTypeSampledImage),
          "type_is_not_plain_data");
  REQUIRE_SAFE(traits.is_data(), "type_is_not_plain_data");
  REQUIRE(pointer.type().storage_class() != spv::StorageClassPhysicalStorageBuffer ||
              operands_for_new_access(pointer, site).mask != 0,
          "alignment_unknown");
  if (state.facts.is_dead(site.block())) return {};
  const Inst root = root_pointer(pointer);
  const bool is_local = root.is(spv::OpVariable) && !root.is_global();
  REQUIRE_SAFE(is_local || !is_promised_pure(site.function()), "function_promises_purity");
  REQUIRE_SAFE(
      !is_kernel_module(state.module) || points_into_irrelevant(state, pointer) || neighbouring_load(pointer, site),
      "memory_may_be_out_of_its_lifetime");
  return {};
}

}  // namespace

bool has_indices_in_range(const State& state, Inst chain) {
  if (!chain.is(spv::OpAccessChain, spv::OpInBoundsAccessChain)) return false;
  Type type = chain.def(0).type().pointee();
  for (uint32_t word = 1; word < chain.size(); ++word) {
    if (!type.is_struct() && !is_index_below(state, chain.def(word), type.part_count())) return false;
    type = type.part(index_value(chain.def(word)).value_or(0));
  }
  return true;
}

Refusal check_pointer_use(const State& state, Inst pointer, Inst site) {
  REQUIRE_OK(check_site(site));
  REQUIRE(is_value(pointer) && pointer.type().is_pointer(), "not_a_pointer");
  REQUIRE(!pointer.is(spv::OpUndef, spv::OpConstantNull), "null_or_undefined_pointer");
  REQUIRE(state.analyses.available_before(pointer, site), "value_not_available");
  REQUIRE(sharing_of(pointer) != Sharing::Special, "memory_has_special_rules");

  const spv::StorageClass storage = pointer.type().storage_class();
  const Type pointee = pointer.type().pointee();
  const TypeTraits traits = state.analyses.traits(pointee);
  // A member that the shader never touches may need a capability, or change how a primitive is drawn.
  REQUIRE(!traits.interface || (storage != spv::StorageClassInput && storage != spv::StorageClassOutput),
          "type_is_an_interface_block");
  // Not every element need be bound, and an index has to be the same in all invocations.
  REQUIRE_SAFE(!pointee.is(spv::OpTypeArray, spv::OpTypeRuntimeArray) || !(traits.interface || traits.opaque),
               "array_of_descriptors");
  if (pointer.is(spv::OpVariable) && pointer.is_global() && storage != spv::StorageClassPrivate) {
    REQUIRE_OK(check_static_use(state, pointer, site.function()));
  }
  REQUIRE_SAFE(state.facts.is_dead(site.block()) || is_in_bounds_at(state, pointer, site),
               "pointer_may_be_out_of_bounds");
  return {};
}

Refusal check_new_read(const State& state, Inst pointer, Inst site) {
  REQUIRE_OK(check_any_access(state, pointer, site));
  const bool is_shared = sharing_of(pointer) == Sharing::Shared;
  REQUIRE_SAFE(!is_shared || !has_memory_decoration(pointer, spv::DecorationNonReadable), "memory_is_write_only");
  if (state.facts.is_dead(site.block())) return {};
  REQUIRE_SAFE(!is_shared || neighbouring_load(pointer, site), "access_may_race");
  REQUIRE_SAFE(is_initialised_at(state, pointer, site), "memory_may_be_uninitialised");
  return {};
}

Refusal check_new_write(const State& state, Inst pointer, Inst site) {
  REQUIRE_OK(check_any_access(state, pointer, site));
  const Sharing sharing = sharing_of(pointer);
  // From SPIR-V 1.4 an invocation's own variables can be NonWritable too.
  const bool may_be_marked = sharing != Sharing::Own || state.module.version() >= spirv_version(1, 4);
  REQUIRE(sharing != Sharing::Constant && pointer.type().storage_class() != spv::StorageClassUniform &&
              !(may_be_marked && has_memory_decoration(pointer, spv::DecorationNonWritable)),
          "memory_is_read_only");
  REQUIRE(state.analyses.traits(pointer.type().pointee()).is_data(), "type_is_not_plain_data");
  if (state.facts.is_dead(site.block())) return {};
  REQUIRE_SAFE(sharing == Sharing::Own, "access_may_race");
  REQUIRE_SAFE(root_pointer(pointer).is(spv::OpVariable) || points_into_irrelevant(state, pointer) ||
                   !(may_be_marked || is_kernel_module(state.module)) ||
                   is_accessed_before(state, pointer, site, false),
               "argument_may_be_read_only");
  return {};
}

Refusal check_new_atomic(const State& state, Inst pointer, Id scope, Id semantics) {
  const Module& module = state.module;
  const auto is_word = [&](Id id, uint32_t value) {
    return module.def(id).is(spv::OpConstant) && module.type_of(id).width() == 32 &&
           index_value(module.def(id)) == value;
  };
  const spv::StorageClass storage = pointer.type().storage_class();
  const Type pointee = pointer.type().pointee();
  REQUIRE(pointee.is_int() && pointee.width() == 32, "wrong_type");
  Word classes = spv::MemorySemanticsMaskNone;
  if (storage == spv::StorageClassWorkgroup) classes = spv::MemorySemanticsWorkgroupMemoryMask;
  if (storage == spv::StorageClassStorageBuffer) classes = spv::MemorySemanticsUniformMemoryMask;
  REQUIRE(classes != 0 || (storage == spv::StorageClassFunction && is_kernel_module(module)),
          "storage_class_not_allowed");
  REQUIRE(is_word(scope, spv::ScopeInvocation) && is_word(semantics, classes), "wrong_scope_or_semantics");
  // Vulkan allows no semantics at this scope.
  REQUIRE(!state.vulkan && !module.has_capability(spv::CapabilityVulkanMemoryModel), "atomic_not_allowed_in_vulkan");
  return {};
}

MemoryOperands operands_for_new_access(Inst pointer, Inst site) {
  const bool has_address =
      pointer.type().storage_class() == spv::StorageClassPhysicalStorageBuffer || is_kernel_module(pointer.module());
  const Inst load = has_address ? neighbouring_load(pointer, site) : Inst();
  if (!load) return {};
  const MemoryOperands operands = accesses_of(load).front().operands;
  return {.mask = operands.mask & spv::MemoryAccessAlignedMask, .alignment = operands.alignment};
}

void emit_load(Module& module, Inst site, Id result, Inst pointer, const MemoryOperands& operands) {
  Words words = {pointer.id()};
  operands.append_unless_hints(words);
  Builder(module, site).value(spv::OpLoad, pointer.type().pointee().id(), result, words);
  list_in_interfaces(module, site.function(), pointer.id());
}

void emit_store(Module& module, Inst site, Inst pointer, Id value, const MemoryOperands& operands) {
  Words words = {pointer.id(), value};
  operands.append_unless_hints(words);
  Builder(module, site).statement(spv::OpStore, words);
  list_in_interfaces(module, site.function(), pointer.id());
}

Refusal check_copy_form(const State& state, const MemoryAccess& target, const MemoryAccess& source) {
  const Type pointee = source.pointer.type().pointee();
  REQUIRE(pointee == target.pointer.type().pointee(), "wrong_type");
  REQUIRE(state.analyses.traits(pointee).is_data(), "type_is_not_plain_data");
  for (const MemoryAccess& access : {target, source}) {
    const MemoryOperands& operands = access.operands;
    const Sharing sharing = sharing_of(access.pointer);
    REQUIRE_SAFE(!operands.has(spv::MemoryAccessVolatileMask) || operands.has(~MemoryOperands::kHints) ||
                     sharing == Sharing::Own || sharing == Sharing::Constant,
                 "access_is_volatile");
  }
  return {};
}

}  // namespace morph
