#include "run/interpreter/sightings.h"

#include <algorithm>

#include "run/interpreter/real.h"

namespace morph::run::interpreter {
namespace {

// The id is in d, and the value in a. The width is a float's, or else 0.
const Op* note_sighting(const Op& op, Invocation& self) {
  const Cell& cell = self.cells[op.a];
  Sighting& seen = self.machine.sightings[op.d];
  // A float that arithmetic made is exact only in its own expression: a compiler may regroup it with a new user.
  const bool is_certain = op.width == 0 ? !is_doubtful(cell.mark) : (cell.mark | mark_of_bits(cell, op.width)) == 0;
  const bool is_as_before =
      seen.state == Sighting::State::Unseen || (seen.state == Sighting::State::Fixed && seen.bits == cell.bits);
  seen = {cell.bits, is_certain && is_as_before ? Sighting::State::Fixed : Sighting::State::Varying};
  return &op + 1;
}

// Where clipping splits the triangle, pixels inside the framebuffer get helper invocations too.
bool tells_helpers_apart(const Machine& machine) {
  for (Id id = 0; id < machine.sightings.size(); ++id) {
    if (machine.sightings[id].state > Sighting::State::Unseen &&
        machine.module.def(id).is(spv::OpIsHelperInvocationEXT)) {
      return true;
    }
  }
  return std::ranges::any_of(machine.program.inputs, [](const Port& port) {
    return port.built_in == spv::BuiltInHelperInvocation || port.built_in == spv::BuiltInSampleMask;
  });
}

}  // namespace

void emit_sighting(Decoder& decoder, Inst inst) {
  const bool is_block = inst.is(spv::OpLabel);
  if (is_block ? decoder.machine.sightings.empty() : !decoder.machine.is_survey || !inst.type().is_scalar()) return;
  decoder.machine.sightings[inst.id()].state = Sighting::State::Unseen;
  decoder.program.ops.push_back({.run = note_sighting,
                                 .a = is_block ? 0 : decoder.cell_of(inst.id()),
                                 .d = inst.id(),
                                 .origin = inst.index(),
                                 .width = static_cast<uint8_t>(inst.type().is_float() ? inst.type().width() : 0)});
}

Ids entered_blocks(const Machine& machine) {
  Ids entered;
  for (Id id = 0; id < machine.sightings.size(); ++id) {
    if (machine.sightings[id].state > Sighting::State::Unseen && machine.module.def(id).is(spv::OpLabel))
      entered.push_back(id);
  }
  return entered;
}

Survey conclusions(const Machine& machine) {
  // Any pixel may also be shaded by a helper, whose writes are lost.
  if (machine.trace.has_open_flow || (machine.repeats_invocations() && machine.has_side_effects))
    return {.doubt = "a branch or a write could go another way on another implementation"};
  if (machine.trace.is_modelled) return {.doubt = "the stages around it are only modelled"};
  if (!machine.address_starts.empty()) return {.doubt = "a device has addresses of its own"};
  if (tells_helpers_apart(machine)) return {.doubt = "it can tell helper invocations from others"};
  Survey found;
  for (Id id = 0; id < machine.sightings.size(); ++id) {
    const Sighting& seen = machine.sightings[id];
    if (!machine.module.def(id).is(spv::OpLabel)) {
      if (seen.state == Sighting::State::Fixed) found.fixed_values.push_back({id, seen.bits});
    } else if (seen.state == Sighting::State::Unseen) {
      found.unentered_blocks.push_back(id);
    }
  }
  return found;
}

}  // namespace morph::run::interpreter
