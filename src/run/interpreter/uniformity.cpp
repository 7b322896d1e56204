#include "run/interpreter/uniformity.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/opcodes.h"

namespace morph::run::interpreter {
namespace {

constexpr size_t kMostInstances = size_t{1} << 22;

enum class Choice : uint8_t { Buffer, Image, PushConstant };

void require_room(const Op& op, const Machine& machine, size_t instances) {
  if (instances > kMostInstances) machine.stop(Cause::Limit, op.origin, "too many instances to check for uniformity");
}

// The variant is the Choice.
const Op* check_uniform(const Op& op, Invocation& self) {
  Machine& machine = self.machine;
  const Cell& operand = self.cells[op.a];
  if (is_undefined(operand.mark) || self.is_beyond_framebuffer) return &op + 1;
  uint64_t chosen = operand.bits;
  if (static_cast<Choice>(op.variant) == Choice::Buffer) {
    chosen /= kMemoryStride;
    if (chosen >= machine.memories.size() || !machine.memories[chosen].is_in_array) return &op + 1;
  }
  if (machine.uniform_resources.emplace(self.instance_of(op) + op.a, chosen).first->second != chosen) {
    machine.stop(Cause::NonUniform, op.origin,
                 static_cast<Choice>(op.variant) == Choice::PushConstant
                     ? "an index into push constants that differs between invocations"
                     : "a descriptor that differs between invocations, and lacks NonUniform,");
  }
  require_room(op, machine, machine.uniform_resources.size());
  return &op + 1;
}

}  // namespace

bool chooses_resources(const Module& module) {
  return std::ranges::any_of(module.section(Section::Globals), [&](Inst variable) {
    if (!is_any_variable(variable)) return false;
    if (variable[0] != spv::StorageClassPushConstant) {
      return data_type_of(variable).is(spv::OpTypeArray, spv::OpTypeRuntimeArray) &&
             decoration(module, variable.id(), spv::DecorationBinding).has_value();
    }
    const Type block = data_type_of(variable);
    for (uint32_t member = 0; member < block.part_count(); ++member) {
      if (block.part(member).is_array()) return true;
    }
    return false;
  });
}

void emit_uniformity_check(Decoder& decoder, Id operand, uint32_t cell) {
  if (!decoder.checks_uniformity) return;
  const Word storage = storage_class_of(decoder.module.def(operand));
  const IdInfo& known = decoder.info(operand);
  Choice choice = storage != spv::StorageClassMax ? Choice::Buffer : Choice::Image;
  if (storage == spv::StorageClassPushConstant) choice = Choice::PushConstant;
  if (choice == Choice::PushConstant ? !known.has_chosen_item : known.is_non_uniform) return;
  decoder.program.ops.push_back(
      {.run = check_uniform, .a = cell, .origin = decoder.source.origin, .variant = static_cast<uint16_t>(choice)});
}

bool is_in_uniform_flow(const Op& op, const Invocation& quad_member) {
  Machine& machine = quad_member.machine;
  const uint64_t instance = quad_member.instance_of(op);
  ++machine.quads_at[instance];
  require_room(op, machine, machine.quads_at.size());
  return !machine.hindsight.divergent_instances.contains(instance);
}

void find_divergent_instances(Machine& machine, uint32_t quads) {
  Hindsight& hindsight = machine.hindsight;
  for (const auto& [instance, count] : machine.quads_at) {
    if (count != quads) hindsight.has_learnt |= hindsight.divergent_instances.insert(instance).second;
  }
}

}  // namespace morph::run::interpreter
