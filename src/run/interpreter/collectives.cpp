#include "run/interpreter/collectives.h"

#include <algorithm>
#include <array>
#include <utility>

#include "run/interpreter/real.h"

// Barriers, derivatives and helper invocations.
namespace morph::run::interpreter {
namespace {

constexpr size_t kQuadLanes = 4;

const Op* wait_for_others(const Op& op, Invocation& self) {
  ++self.levels.back().events;
  self.waiting_at = &op;
  return nullptr;
}

// a is whether it covers buffers and images.
const Op* memory_barrier(const Op& op, Invocation& self) {
  self.machine.has_fenced_buffers |= op.a != 0;
  self.may_have_acquired |= self.machine.has_run_atomics;
  return &op + 1;
}

void workgroup_barrier(const Op& op, Group group) {
  Machine& machine = group[0]->machine;
  const std::array<uint32_t, 3>& size = machine.program.local_size;
  if (group.size() != size_t{size[0]} * size[1] * size[2])
    group[0]->undefined_behaviour(op, "a barrier in divergent flow");
  ++machine.workgroup_clock.now;
  if (!std::exchange(machine.has_fenced_buffers, false) && op.a == 0) return;
  ++machine.buffer_clock.now;
  // What one invocation has acquired from another workgroup, it passes on.
  for (Invocation* invocation : group) invocation->may_have_acquired |= op.a != 0 && machine.has_run_atomics;
}

void subgroup_barrier(const Op& /*op*/, Group group) {
  for (Invocation* invocation : group) invocation->may_have_acquired = true;
}

uint32_t covers_buffers(Decoder& decoder, Id semantics) {
  const uint64_t covering = spv::MemorySemanticsUniformMemoryMask | spv::MemorySemanticsImageMemoryMask;
  return (decoder.known_bits(semantics).value_or(covering) & covering) != 0 ? 1 : 0;
}

// `axis` is the bit of the lane number that tells the two sides apart.
Real slope(const Op& op, Group quad, uint32_t lane, uint32_t cell, uint32_t axis) {
  const auto difference = [&](uint32_t at) {
    return Real(quad[at | axis]->cells[cell], op.width) - Real(quad[at & ~axis]->cells[cell], op.width);
  };
  const Real own = difference(lane);
  if (op.variant >= spv::OpDPdxFine && op.variant <= spv::OpFwidthFine) return own;
  // Any other may come from either row or column of the quad.
  const Real other = difference(lane ^ axis ^ 3U);
  return own.with_error(std::abs(own.value - other.value) + other.error).depending_on(other.undefined);
}

Real derivative_at(const Op& op, Group quad, uint32_t lane, uint32_t cell) {
  // Each precision has an opcode for x, one for y and one for the width.
  const uint32_t sort = (op.variant - spv::OpDPdx) % 3U;
  if (sort < 2) return slope(op, quad, lane, cell, 1U << sort);
  return absolute(slope(op, quad, lane, cell, 1)) + absolute(slope(op, quad, lane, cell, 2));
}

void derivative(const Op& op, Group quad) {
  const bool is_tainted = std::ranges::any_of(quad, &Invocation::is_tainted);
  for (Invocation* invocation : quad) {
    for (uint32_t index = 0; index < op.count; ++index) {
      invocation->cells[op.result + index] = quad.size() == kQuadLanes
                                                 ? derivative_at(op, quad, invocation->lane, op.a + index)
                                                       .depending_on(is_tainted ? kInexact : 0)
                                                       .cell(op.origin)
                                                 : Cell{0, 0, undefined_mark(Cause::Derivative, op.origin)};
    }
  }
}

const Op* demote(const Op& op, Invocation& self) {
  self.is_helper = true;
  for (const Port& input : self.machine.program.inputs) {
    if (input.built_in == spv::BuiltInHelperInvocation) self.cells[input.cell] = {1};
  }
  return &op + 1;
}

const Op* ask_if_helper(const Op& op, Invocation& self) {
  self.cells[op.result] = {self.is_helper ? 1U : 0U};
  return &op + 1;
}

bool is_derivative(Word opcode) { return opcode >= spv::OpDPdx && opcode <= spv::OpFwidthCoarse; }

}  // namespace

bool is_collective(spv::Op opcode) {
  return opcode == spv::OpControlBarrier || is_derivative(opcode) ||
         (opcode >= spv::OpGroupNonUniformElect && opcode <= spv::OpGroupNonUniformQuadSwap);
}

Op& emit_collective(Decoder& decoder, Collective collective, uint32_t operand_count) {
  Op& op = decoder.emit(wait_for_others, operand_count);
  op.d = static_cast<uint32_t>(decoder.program.collectives.size());
  op.variant = static_cast<uint16_t>(decoder.source.opcode);
  decoder.program.collectives.push_back(collective);
  return op;
}

bool decode_collective(Decoder& decoder) {
  const Source& source = decoder.source;
  if (is_derivative(source.opcode)) {
    if (decoder.program.stage != spv::ExecutionModelFragment) throw Lacking{"derivatives outside fragment shaders"};
    emit_collective(decoder, derivative, 1);
  } else if (source.opcode == spv::OpControlBarrier) {
    const bool is_workgroup = decoder.known_bits(source[0]) == spv::ScopeWorkgroup;
    emit_collective(decoder, is_workgroup ? workgroup_barrier : subgroup_barrier, 0).a =
        covers_buffers(decoder, source[2]);
  } else if (source.opcode == spv::OpMemoryBarrier) {
    decoder.emit(memory_barrier).a = covers_buffers(decoder, source[1]);
  } else if (source.opcode == spv::OpDemoteToHelperInvocation) {
    decoder.emit(demote);
  } else if (source.opcode == spv::OpIsHelperInvocationEXT) {
    decoder.emit(ask_if_helper);
  } else {
    return decode_subgroup(decoder);
  }
  return true;
}

}  // namespace morph::run::interpreter
