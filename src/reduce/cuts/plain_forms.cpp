// Cuts that leave an instruction in its commonest form, so that whatever is unusual in a result is so for a reason.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <bit>

#include "analysis/signedness.h"
#include "ir/constants.h"
#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"
#include "spirv/capabilities.h"

namespace morph::reduce {
namespace {

constexpr uint32_t kWordsOfShortString = 4;

struct Form {
  spv::Op opcode;
  Words operands;
};

Form with_twin(Inst inst, Word twin) {
  if (!inst.is(spv::OpExtInst)) return {static_cast<spv::Op>(twin), inst.operands()};
  Form form{spv::OpExtInst, inst.operands()};
  form.operands[1] = twin;
  return form;
}

// Such a capability cannot be dropped, even if nothing else needs it.
bool stands_in_for_shader(Inst capability) {
  const auto gives_shader = [](Inst other) { return capability_implies(other[0], spv::CapabilityShader); };
  return gives_shader(capability) &&
         std::ranges::count_if(capability.module().section(Section::Capabilities), gives_shader) == 1;
}

// Many bugs need a function that the compiler does not fold, whichever it is.
bool could_be_absolute_value(Inst call) {
  return call.module().instruction_set(call[0]) == InstructionSet::Glsl && call.def(2).type() == call.type() &&
         (call.type().scalar().is_float() || call.type().is_signed()) && !call.type().is_matrix();
}

Form plain_form_of(Inst inst) {
  if (const auto twin = twin_that_fits_type(inst)) return with_twin(inst, *twin);
  switch (inst.opcode()) {
    case spv::OpCapability:
      if (!stands_in_for_shader(inst)) break;
      return {spv::OpCapability, {spv::CapabilityShader}};
    case spv::OpExtInst:
      if (!could_be_absolute_value(inst)) break;
      return {spv::OpExtInst, {inst[0], inst.type().scalar().is_float() ? GLSLstd450FAbs : GLSLstd450SAbs, inst[2]}};
    case spv::OpMemoryModel:
      if (!inst.module().has_capability(spv::CapabilityShader)) break;
      return {spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450}};
    case spv::OpString:
      if (inst.size() <= kWordsOfShortString) break;
      return {spv::OpString, encode_string("text")};
    case spv::OpConstantNull:
      if (!inst.type().is_scalar()) break;
      return inst.type().is_bool() ? Form{spv::OpConstantFalse} : Form{spv::OpConstant, constant_words(inst.type(), 0)};
    case spv::OpFunction:
      return {spv::OpFunction, {spv::FunctionControlMaskNone, inst[1]}};
    case spv::OpSelectionMerge:
      return {spv::OpSelectionMerge, {inst[0], spv::SelectionControlMaskNone}};
    case spv::OpLoopMerge:
      return {spv::OpLoopMerge, {inst[0], inst[1], spv::LoopControlMaskNone}};
    case spv::OpBranchConditional:
      return {spv::OpBranchConditional, {inst[0], inst[1], inst[2]}};
    case spv::OpLoad:
    case spv::OpVariable:
      return {inst.opcode(), {inst[0]}};
    case spv::OpStore:
    case spv::OpCopyMemory:
      return {inst.opcode(), {inst[0], inst[1]}};
    case spv::OpDecorate: {
      const Type element = Type(inst.def(0)).part();
      if (inst[1] != spv::DecorationArrayStride || !(element.is_number() || element.is_vector())) break;
      return {spv::OpDecorate, {inst[0], inst[1], std::bit_ceil(element.lanes()) * element.width() / 8}};
    }
    case spv::OpMemberDecorate:
      if (inst[1] != 0 || inst[2] != spv::DecorationOffset) break;
      return {inst.opcode(), {inst[0], 0, spv::DecorationOffset, 0}};
    case spv::OpInBoundsAccessChain:
      return {spv::OpAccessChain, inst.operands()};
    case spv::OpTerminateInvocation:
      return {spv::OpKill};
    case spv::OpKill:
    case spv::OpUnreachable:
      return {inst.function().return_type().is_void() ? spv::OpReturn : inst.opcode()};
    case spv::OpSpecConstant:
      return {spv::OpConstant, inst.operands()};
    case spv::OpSpecConstantTrue:
      return {spv::OpConstantTrue};
    case spv::OpSpecConstantFalse:
      return {spv::OpConstantFalse};
    case spv::OpSpecConstantComposite:
      return {spv::OpConstantComposite, inst.operands()};
    default:
      break;
  }
  return {inst.opcode(), inst.operands()};
}

Cuts list_unusual_forms(const Scene& scene) {
  return cuts_where(instructions_of(scene.module), [](Inst inst) {
    const Form plain = plain_form_of(inst);
    return plain.opcode != inst.opcode() || plain.operands != inst.operands();
  });
}

void use_plain_form(Draft& draft, Inst inst, uint64_t /*choice*/) {
  if (is_spec_constant(inst)) {
    for (const Use use : draft.module.uses(inst.id())) {
      if (use.inst().is(spv::OpDecorate) && use.inst()[1] == spv::DecorationSpecId) draft.discard(use.inst());
    }
  }
  // The validator takes neither that model nor its capability without the other.
  for (const Inst capability : draft.module.section(Section::Capabilities)) {
    if (inst.is(spv::OpMemoryModel) && capability[0] == spv::CapabilityVulkanMemoryModel) draft.discard(capability);
  }
  const Form plain = plain_form_of(inst);
  draft.module.rewrite(inst, plain.opcode, plain.operands);
}

// These need no capability, and one execution mode at most.
constexpr std::array<Word, 3> kPlainStages = {spv::ExecutionModelVertex, spv::ExecutionModelFragment,
                                              spv::ExecutionModelGLCompute};

Cuts list_unusual_stages(const Scene& scene) {
  Cuts cuts;
  for (const Inst entry_point : scene.module.section(Section::EntryPoints)) {
    if (entry_point[0] == spv::ExecutionModelKernel || std::ranges::count(kPlainStages, entry_point[0]) != 0) continue;
    cuts.insert(cuts.end(), {{entry_point, spv::ExecutionModelGLCompute}, {entry_point, spv::ExecutionModelVertex}});
  }
  return cuts;
}

void use_plain_stage(Draft& draft, Inst entry_point, uint64_t stage) {
  Module& module = draft.module;
  for (const Inst mode : module.section(Section::ExecutionModes)) {
    if (mode[0] == entry_point[1]) module.erase(mode);
  }
  module.set_operand(entry_point, 0, static_cast<Word>(stage));
  if (stage == spv::ExecutionModelGLCompute) {
    module.add(Position::end_of(Section::ExecutionModes), spv::OpExecutionMode, 0, 0,
               {entry_point[1], spv::ExecutionModeLocalSize, 1, 1, 1});
  }
}

}  // namespace

const Reduction kUsePlainForms = {list_unusual_forms, use_plain_form};
const Reduction kUsePlainStages = {list_unusual_stages, use_plain_stage};

}  // namespace morph::reduce
