#include "analysis/memory.h"

#include <algorithm>

#include "analysis/effects.h"
#include "ir/annotations.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

constexpr Word kMakesAvailable = spv::MemoryAccessMakePointerAvailableMask;
constexpr Word kMakesVisible = spv::MemoryAccessMakePointerVisibleMask;

Type block_type_of(Inst root) {
  Type type = root.type().pointee();
  while (type.is(spv::OpTypeArray, spv::OpTypeRuntimeArray)) type = type.part();
  return type;
}

template <typename... Models>
bool has_only_stages(const Module& module, Models... models) {
  return std::ranges::all_of(module.section(Section::EntryPoints),
                             [&](Inst entry_point) { return ((entry_point[0] == models) || ...); });
}

// Tessellation and geometry inputs may be partly missing, and in ray tracing several built-ins are volatile.
Sharing sharing_of_input(Inst pointer) {
  const Module& module = pointer.module();
  const Inst root = root_pointer(pointer);
  const bool plain =
      has_only_stages(module, spv::ExecutionModelVertex, spv::ExecutionModelFragment, spv::ExecutionModelGLCompute,
                      spv::ExecutionModelKernel, spv::ExecutionModelTaskEXT, spv::ExecutionModelMeshEXT);
  const auto changes = [](Inst decorate) {
    return decorate[1] == spv::DecorationVolatile ||
           (decorate[1] == spv::DecorationBuiltIn && decorate[2] == spv::BuiltInHelperInvocation);
  };
  return plain && root.is(spv::OpVariable) && std::ranges::none_of(decorations(module, root.id()), changes)
             ? Sharing::Constant
             : Sharing::Special;
}

bool is_local_class(Inst pointer) {
  const spv::StorageClass storage = pointer.type().storage_class();
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate ||
         storage == spv::StorageClassOutput || storage == spv::StorageClassInput;
}

MemoryOperands without(MemoryOperands operands, Word bit) {
  operands.mask &= ~bit;
  (bit == kMakesAvailable ? operands.available_scope : operands.visible_scope) = 0;
  return operands;
}

}  // namespace

Inst base_pointer(Inst pointer) {
  return is_access_chain(pointer) || pointer.is(spv::OpCopyObject) ? pointer.def(0) : Inst();
}

Inst root_pointer(Inst pointer) {
  for (int links = 0; links < kMaxPointerLinks && base_pointer(pointer); ++links) pointer = base_pointer(pointer);
  return pointer;
}

Sharing sharing_of(Inst pointer) {
  switch (pointer.type().storage_class()) {
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate:
      return Sharing::Own;
    case spv::StorageClassOutput:
      return has_only_stages(pointer.module(), spv::ExecutionModelVertex, spv::ExecutionModelFragment,
                             spv::ExecutionModelTessellationEvaluation)
                 ? Sharing::Own
                 : Sharing::Special;
    case spv::StorageClassInput:
      return sharing_of_input(pointer);
    case spv::StorageClassUniformConstant:
    case spv::StorageClassPushConstant:
      return Sharing::Constant;
    case spv::StorageClassUniform:
      return decoration(pointer.module(), block_type_of(root_pointer(pointer)).id(), spv::DecorationBlock)
                 ? Sharing::Constant
                 : Sharing::Shared;
    case spv::StorageClassWorkgroup:
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassGeneric:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPhysicalStorageBuffer:
      return Sharing::Shared;
    default:
      return Sharing::Special;
  }
}

bool has_memory_decoration(Inst pointer, spv::Decoration which) {
  const Module& module = pointer.module();
  const Inst root = root_pointer(pointer);
  if (decoration(module, root.id(), which)) return true;
  const Type block = block_type_of(root);
  return block.is_struct() && std::ranges::any_of(decorations(module, block.id()), [&](Inst decorate) {
           return decorate.is(spv::OpMemberDecorate) && decorate[2] == which;
         });
}

bool may_alias(Inst pointer, Inst other) {
  const spv::StorageClass storage = pointer.type().storage_class();
  const spv::StorageClass other_storage = other.type().storage_class();
  if (storage == spv::StorageClassGeneric || other_storage == spv::StorageClassGeneric) return true;
  // Buffers and images can be bound to the same memory.
  if (!is_local_class(pointer) && !is_local_class(other)) return true;
  const Inst root = root_pointer(pointer);
  const Inst other_root = root_pointer(other);
  return storage == other_storage &&
         (root == other_root || !root.is(spv::OpVariable) || !other_root.is(spv::OpVariable));
}

Words MemoryOperands::words() const {
  Words all = {mask};
  if (has(spv::MemoryAccessAlignedMask)) all.push_back(alignment);
  if (has(kMakesAvailable)) all.push_back(available_scope);
  if (has(kMakesVisible)) all.push_back(visible_scope);
  return all;
}

void MemoryOperands::append_unless_hints(Words& operands) const {
  if (!has(~kHints)) return;
  for (const Word word : words()) operands.push_back(word);
}

uint32_t first_memory_operand(Inst inst) {
  if (inst.is(spv::OpLoad)) return 1;
  return inst.is(spv::OpCopyMemorySized) ? 3 : 2;
}

std::optional<std::vector<MemoryOperands>> memory_operands_of(Inst inst) {
  constexpr Word kKnownBits = (spv::MemoryAccessNonPrivatePointerMask << 1) - 1;
  if (!inst.is(spv::OpLoad, spv::OpStore, spv::OpCopyMemory, spv::OpCopyMemorySized)) return std::nullopt;
  std::vector<MemoryOperands> all;
  for (uint32_t word = first_memory_operand(inst); word < inst.size();) {
    MemoryOperands operands{.mask = inst[word++]};
    if (operands.has(~kKnownBits)) return std::nullopt;
    if (operands.has(spv::MemoryAccessAlignedMask)) operands.alignment = inst[word++];
    if (operands.has(kMakesAvailable)) operands.available_scope = inst[word++];
    if (operands.has(kMakesVisible)) operands.visible_scope = inst[word++];
    all.push_back(operands);
  }
  return all;
}

std::vector<MemoryAccess> accesses_of(Inst inst) {
  if (const auto masks = memory_operands_of(inst)) {
    const MemoryOperands first = masks->empty() ? MemoryOperands() : masks->front();
    if (inst.is(spv::OpLoad, spv::OpStore)) return {{inst.def(0), inst.is(spv::OpStore), first}};
    // A copy's only mask is for both of its pointers.
    return {{inst.def(0), true, without(first, kMakesVisible)},
            {inst.def(1), false, masks->size() > 1 ? masks->back() : without(first, kMakesAvailable)}};
  }
  const Effects effects = own_effects(inst);
  if ((effects & (effect::kReads | effect::kWrites)) == 0) return {};
  const bool writes = (effects & effect::kWrites) != 0;
  // Nothing writes an image while it is sampled.
  const bool samples = inst.is_id(0) && inst.def(0).type().is(spv::OpTypeImage, spv::OpTypeSampledImage) &&
                       !inst.is(spv::OpImageRead, spv::OpImageSparseRead);
  if (samples && !writes) return {};
  // Its operands, such as those of an image read, may ask for anything.
  const MemoryOperands unknown{.mask = spv::MemoryAccessVolatileMask};
  std::vector<MemoryAccess> found;
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (inst.is_id(word) && inst.def(word).type().is_pointer()) found.push_back({inst.def(word), writes, unknown});
  }
  if (found.empty()) found.push_back({Inst(), writes, unknown});
  return found;
}

bool is_ordered(const MemoryAccess& access) {
  const Sharing sharing = sharing_of(access.pointer);
  if (sharing != Sharing::Shared) return sharing == Sharing::Special;
  return access.operands.has(~Word{spv::MemoryAccessAlignedMask | spv::MemoryAccessNontemporalMask}) ||
         has_memory_decoration(access.pointer, spv::DecorationVolatile) ||
         has_memory_decoration(access.pointer, spv::DecorationCoherent);
}

}  // namespace morph
