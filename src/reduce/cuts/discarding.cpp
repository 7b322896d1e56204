// Cuts that only take instructions away.

#include <algorithm>

#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

void discard_subject(Draft& draft, Inst subject, uint64_t /*choice*/) { draft.discard(subject); }

bool is_in_group(Inst inst, std::string_view group) {
  const OpInfo* info = op_info(inst.opcode());
  return info != nullptr && info->group == group;
}

bool is_debug(Inst inst) { return is_in_group(inst, "Debug") || is_debug_info(inst); }

Cuts list_debug_information(const Scene& scene) {
  Cuts cuts = cuts_where(instructions_of(scene.module), is_debug);
  // Line instructions name a string, so they have to go no later than that does.
  if (!cuts.empty()) cuts.emplace_back();
  return cuts;
}

void drop_debug_information(Draft& draft, Inst subject, uint64_t /*choice*/) {
  if (subject) return draft.discard(subject);
  draft.drops_line_instructions = true;
}

Cuts list_unused_declarations(const Scene& scene) {
  const bool has_several_entry_points = std::ranges::distance(scene.module.section(Section::EntryPoints)) > 1;
  return cuts_where(instructions_of(scene.module), [&](Inst inst) {
    if (inst.is(spv::OpEntryPoint)) return has_several_entry_points;
    // A type that only values have is listed too, and the sweep keeps it.
    return inst.id() != 0 && (!inst.function() || inst.is(spv::OpFunction)) && real_uses(inst).empty();
  });
}

Cuts list_unreachable_blocks(const Scene& scene) {
  return cuts_where(scene.code, [&](Inst inst) {
    return inst.is(spv::OpLabel) && !scene.analyses.flow(inst.block()).structurally_reachable(inst.block());
  });
}

// A value that is used goes when its last user does.
Cuts list_instructions(const Scene& scene) {
  return cuts_where(scene.code, [](Inst inst) {
    return inst.block() && !inst.is(spv::OpLabel) && !is_terminator(inst) && !is_merge(inst);
  });
}

bool is_array_of_descriptors(Inst inst) {
  return inst.is(spv::OpVariable) && inst.type().pointee().is(spv::OpTypeArray, spv::OpTypeRuntimeArray) &&
         (inst[0] == spv::StorageClassUniformConstant || inst[0] == spv::StorageClassUniform ||
          inst[0] == spv::StorageClassStorageBuffer);
}

// Without one of these a module can be valid, and run in the interpreter, and yet let a driver do anything.
bool keeps_result_defined(Inst inst) {
  if (inst.is(spv::OpCapability)) {
    return enumerant_name("Capability", inst[0]).find("Indexing") != std::string::npos &&
           std::ranges::any_of(inst.module().section(Section::Globals), is_array_of_descriptors);
  }
  if (inst.is(spv::OpExecutionMode, spv::OpExecutionModeId)) {
    const bool is_float_control =
        inst[1] >= spv::ExecutionModeDenormPreserve && inst[1] <= spv::ExecutionModeRoundingModeRTZ;
    // The interpreter widens its bounds without the one, and the validator asks for the other wherever it matters.
    return !is_float_control && inst[1] != spv::ExecutionModeDepthReplacing;
  }
  if (!inst.is(spv::OpDecorate, spv::OpMemberDecorate)) return false;
  const Word which = inst[inst.is(spv::OpDecorate) ? 1 : 2];
  return which == spv::DecorationNonUniform || which == spv::DecorationAliased ||
         which == spv::DecorationAliasedPointer || which == spv::DecorationCoherent ||
         which == spv::DecorationVolatile || which == spv::DecorationNoContraction;
}

Cuts list_decorations_and_capabilities(const Scene& scene) {
  return cuts_where(scene.declarations, [&](Inst inst) {
    if (scene.runs() && keeps_result_defined(inst)) return false;
    return is_in_group(inst, "Annotation") ||
           inst.is(spv::OpCapability, spv::OpExtension, spv::OpExecutionMode, spv::OpExecutionModeId);
  });
}

}  // namespace

const Reduction kDropDebugInformation = {list_debug_information, drop_debug_information};
const Reduction kDropUnusedDeclarations = {list_unused_declarations, discard_subject};
const Reduction kDropUnreachableBlocks = {list_unreachable_blocks, discard_subject};
const Reduction kDropInstructions = {list_instructions, discard_subject};
const Reduction kDropDecorationsAndCapabilities = {list_decorations_and_capabilities, discard_subject};

}  // namespace morph::reduce
