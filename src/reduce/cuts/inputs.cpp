// Cuts to how a module is run, and on what.

#include <algorithm>
#include <array>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/found_or_declared.h"
#include "reduce/cuts/cuts.h"
#include "run/inputs/make_inputs.h"
#include "run/stages/stage.h"

namespace morph::reduce {
namespace {

// Each count is capped at each of these in turn. Many bugs need a neighbour, a quad or a subgroup.
constexpr std::array<uint32_t, 4> kCaps = {16, 4, 2, 1};
// Of a buffer.
constexpr std::array<uint32_t, 4> kByteCaps = {256, 64, 16, 4};

bool is_local_size(Inst inst) {
  if (inst.is(spv::OpExecutionMode)) return inst[1] == spv::ExecutionModeLocalSize;
  if (inst.is(spv::OpExecutionModeId)) return inst[1] == spv::ExecutionModeLocalSizeId;
  return inst.is(spv::OpConstantComposite, spv::OpSpecConstantComposite) &&
         decoration(inst.module(), inst.id(), spv::DecorationBuiltIn) == Word{spv::BuiltInWorkgroupSize};
}

Cuts list_launches(const Scene& scene) {
  Cuts subjects = cuts_where(scene.declarations, is_local_size);
  if (scene.running == Running::OnFewerInputs) subjects.emplace_back();
  Cuts cuts;
  for (const Cut& subject : subjects) {
    for (const uint32_t cap : kCaps) cuts.push_back({subject.subject, cap});
  }
  return cuts;
}

void cap_local_size(Module& module, Inst inst, uint32_t cap) {
  for (uint32_t word = inst.size() - 3; word < inst.size(); ++word) {
    if (!inst.is_id(word)) {
      module.set_operand(inst, word, std::min(inst[word], cap));
    } else if (inst.def(word)[0] > cap) {
      const Inst old = inst.def(word);
      const Inst capped = module.def(found_or_declared(module, spv::OpConstant, old.type_id(), {cap}));
      if (old.precedes(capped)) module.move(capped, Position::before(old));
      module.set_operand(inst, word, capped.id());
    }
  }
}

void launch_fewer(Draft& draft, Inst local_size, uint64_t choice) {
  const auto cap = static_cast<uint32_t>(choice);
  if (local_size) return cap_local_size(draft.module, local_size, cap);
  run::Inputs& inputs = draft.inputs();
  for (uint32_t& groups : inputs.groups) groups = std::min(groups, cap);
  inputs.instance_count = std::min(inputs.instance_count, cap);
  const run::Interface interface = run::reflect(draft.module, inputs);
  if (interface.is_runnable() && run::stage_of(interface.stage)->has_arrayed_inputs) {
    inputs.primitive_count = std::min(inputs.primitive_count, cap);
  }
  inputs.size = std::min(inputs.size, cap);
  inputs.vertex_count = std::min(inputs.vertex_count, cap);
  if (interface.stage != spv::ExecutionModelVertex) return;
  for (auto& entry : inputs.locations) entry.second.resize(std::min<size_t>(entry.second.size(), inputs.vertex_count));
}

// A choice of 0 drops what the module does not declare, and any other shortens the buffers.
Cuts list_inputs(const Scene& scene) {
  if (scene.running != Running::OnFewerInputs) return {};
  Cuts cuts;
  for (const uint32_t cap : kByteCaps) cuts.push_back({{}, cap});
  cuts.emplace_back();
  return cuts;
}

void drop_undeclared(const Module& module, run::Inputs& inputs) {
  const run::Interface interface = run::reflect(module, inputs);
  const auto is_unbound = [&](const auto& entry) {
    return run::has_descriptor(entry.first) && interface.resource_at(entry.first) == nullptr;
  };
  std::erase_if(inputs.buffers, is_unbound);
  std::erase_if(inputs.images, is_unbound);
  std::erase_if(inputs.samplers, is_unbound);
  std::erase_if(inputs.locations, [&](const auto& entry) {
    return std::ranges::none_of(interface.inputs, [&](const run::Varying& input) {
      return input.location <= entry.first && entry.first <= input.first_word(input.type.lanes() - 1) / 4;
    });
  });
  std::erase_if(inputs.specialisations, [&](const auto& entry) {
    return std::ranges::none_of(module.section(Section::Annotations), [&](Inst inst) {
      return inst.is(spv::OpDecorate) && inst[1] == spv::DecorationSpecId && inst[2] == entry.first;
    });
  });
  if (!interface.push_constants) inputs.push_constants.clear();
}

void cut_inputs(Draft& draft, Inst /*subject*/, uint64_t cap) {
  run::Inputs& inputs = draft.inputs();
  if (cap == 0) return drop_undeclared(draft.module, inputs);
  // A buffer keeps what its declaration asks for, which is what completing an almost empty one gives.
  run::Inputs least = inputs;
  for (auto& entry : least.buffers) entry.second.resize(1);
  run::complete_inputs(draft.module, {}, least);
  for (auto& [slot, bytes] : inputs.buffers) {
    bytes.resize(std::min<size_t>(bytes.size(), std::max<size_t>(cap, least.buffers[slot].size())));
  }
}

// A specialisation constant's value, or the offset of a block's only member. A plain form in their place would change
// the numbers that the module works on.
Cuts list_notes_about_inputs(const Scene& scene) {
  if (scene.running != Running::OnFewerInputs) return {};
  return cuts_where(scene.declarations, [&](Inst note) {
    if (note.is(spv::OpMemberDecorate))
      return note[2] == spv::DecorationOffset && note[3] != 0 && note.def(0).size() == 1;
    return note.is(spv::OpDecorate) && note[1] == spv::DecorationSpecId &&
           scene.inputs.specialisations.contains(note[2]);
  });
}

void take_specialised_value(Draft& draft, Inst note) {
  const Inst constant = note.def(0);
  const uint64_t bits = draft.scene.inputs.specialisations.at(note[2]);
  if (constant.type().is_bool()) {
    draft.module.rewrite(constant, bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, {});
  } else {
    draft.module.rewrite(constant, spv::OpSpecConstant, constant_words(constant.type(), bits));
  }
  draft.discard(note);
}

void move_to_start_of_buffer(Draft& draft, Inst note) {
  const Module& module = draft.module;
  for (const Inst variable : module.section(Section::Globals)) {
    if (!variable.is(spv::OpVariable) || variable.type().pointee() != note.def(0)) continue;
    const auto number = [&](spv::Decoration which) {
      return decoration(module, variable.id(), which).value_or(UINT32_MAX);
    };
    const auto buffer =
        draft.inputs().buffers.find({number(spv::DecorationDescriptorSet), number(spv::DecorationBinding)});
    if (buffer == draft.inputs().buffers.end() || buffer->second.size() <= note[3]) continue;
    buffer->second.erase(buffer->second.begin(), buffer->second.begin() + note[3]);
  }
  draft.module.set_operand(note, 3, 0);
}

void drop_note_about_inputs(Draft& draft, Inst note, uint64_t /*choice*/) {
  (note.is(spv::OpMemberDecorate) ? move_to_start_of_buffer : take_specialised_value)(draft, note);
}

}  // namespace

const Reduction kDropNotesAboutInputs = {list_notes_about_inputs, drop_note_about_inputs};
const Reduction kLaunchFewerInvocations = {list_launches, launch_fewer};
const Reduction kCutInputs = {list_inputs, cut_inputs};

}  // namespace morph::reduce
