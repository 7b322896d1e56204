#include "run/interpreter/collectives.h"

#include <algorithm>
#include <array>
#include <utility>

#include "run/interpreter/cooperative_matrices.h"
#include "run/interpreter/images.h"
#include "run/interpreter/real.h"
#include "run/interpreter/uniformity.h"
#include "spirv/opcode_sets.h"

// Barriers, derivatives and helper invocations.
namespace morph::run::interpreter {
namespace {

// An execution mode that the oldest headers that we build with lack.
constexpr Word kQuadDerivatives = 5088;

const Op* wait_for_others(const Op& op, Invocation& self) {
  ++self.levels.back().events;
  self.waiting_at = &op;
  return nullptr;
}

// For both barriers, a holds the memory semantics.
const Op* memory_barrier(const Op& op, Invocation& self) {
  release(self, op.a);
  acquire(self, op.a);
  self.may_have_acquired |= self.machine.has_run_atomics;
  return &op + 1;
}

void workgroup_barrier(const Op& op, Group group) {
  Machine& machine = group[0]->machine;
  const std::array<uint32_t, 3>& size = machine.program.local_size;
  if (group.size() != size_t{size[0]} * size[1] * size[2]) machine.stop(Cause::DivergentBarrier, op.origin);
  for (Invocation* invocation : group) release(*invocation, op.a);
  meet_at_barrier(group);
  const bool covers_buffers =
      (op.a & (spv::MemorySemanticsUniformMemoryMask | spv::MemorySemanticsImageMemoryMask)) != 0;
  for (Invocation* invocation : group) {
    acquire(*invocation, op.a);
    // What one invocation has acquired from another workgroup, it passes on.
    invocation->may_have_acquired |= covers_buffers && machine.has_run_atomics;
  }
}

void subgroup_barrier(const Op& op, Group group) {
  for (Invocation* invocation : group) {
    memory_barrier(op, *invocation);
    invocation->may_have_acquired = true;
  }
}

// A fence that does not reach the whole workgroup orders nothing that we follow.
Word semantics_for_workgroup(Decoder& decoder, Id scope, Id semantics) {
  const uint64_t reach = decoder.known_bits(scope).value_or(spv::ScopeInvocation);
  if (reach == spv::ScopeSubgroup || reach == spv::ScopeInvocation) return 0;
  return offset_of(decoder.known_bits(semantics).value_or(0));
}

bool is_fine(Word opcode) { return is_one_of(opcode, {spv::OpDPdxFine, spv::OpDPdyFine, spv::OpFwidthFine}); }

// `axis` is the bit of the lane number that tells the two sides apart.
Real slope(const Op& op, Group quad, uint32_t lane, uint32_t cell, uint32_t axis) {
  const auto difference = [&](uint32_t at) {
    return Real(quad[at | axis]->cells[cell], op.width, op.is_relaxed) - Real(quad[at & ~axis]->cells[cell], op.width);
  };
  const Real own = difference(lane);
  if (is_fine(op.variant)) return own;
  // Any other may come from either row or column of the quad.
  const Real other = difference(lane ^ axis ^ 3U);
  return either(own, other).involving(other);
}

Real derivative_at(const Op& op, Group quad, uint32_t lane, uint32_t cell) {
  if (is_one_of(op.variant, {spv::OpDPdx, spv::OpDPdxFine, spv::OpDPdxCoarse})) return slope(op, quad, lane, cell, 1);
  if (is_one_of(op.variant, {spv::OpDPdy, spv::OpDPdyFine, spv::OpDPdyCoarse})) return slope(op, quad, lane, cell, 2);
  return absolute(slope(op, quad, lane, cell, 1)) + absolute(slope(op, quad, lane, cell, 2));
}

// The invocations are in the order of their places in the quad.
void derive_in_quad(const Op& op, Group quad, bool is_uniform) {
  const bool is_whole = quad.size() == kQuadLanes;
  Mark mark = is_whole && is_uniform ? 0 : undefined_mark(Cause::Derivative, op.origin);
  for (const Invocation* invocation : quad) mark = merged(mark, inexact_mark(invocation->taint));
  for (uint32_t lane = 0; lane < quad.size(); ++lane) {
    for (uint32_t index = 0; index < op.count; ++index) {
      const Cell slope = is_whole ? derivative_at(op, quad, lane, op.a + index).cell(op.origin) : Cell();
      quad[lane]->cells[op.result + index] = depending_on(slope, mark);
    }
  }
}

// In a workgroup, a quad is four invocations in a row, or two by two.
void derive_in_workgroup(const Op& op, Group group) {
  const Program& program = group[0]->machine.program;
  const uint32_t width = program.local_size[0];
  const bool is_linear = program.modes.contains(spv::ExecutionModeDerivativeGroupLinearNV);
  std::map<uint32_t, std::vector<Invocation*>> quads;
  for (Invocation* invocation : group) {
    const uint32_t lane = invocation->lane;
    quads[is_linear ? lane / 4 : lane / width / 2 * width + lane % width / 2].push_back(invocation);
  }
  for (const auto& quad : quads) derive_in_quad(op, quad.second, /*is_uniform=*/true);
}

// Vulkan asks for flow that is uniform over the whole triangle, and not only over the quad.
void derivative(const Op& op, Group group) {
  const Program& program = group[0]->machine.program;
  if (!program.is_fragment()) return derive_in_workgroup(op, group);
  derive_in_quad(
      op, group,
      group.size() == kQuadLanes && (program.modes.contains(kQuadDerivatives) || is_in_uniform_flow(op, *group[0])));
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

}  // namespace

bool Decoder::waits_for_others(spv::Op opcode) const {
  return opcode == spv::OpControlBarrier || opcode == spv::OpEmitMeshTasksEXT || opcode == kMatrixLoad ||
         opcode == kMatrixStore || ops::kDerivatives.has(opcode) || is_subgroup_operation(opcode) ||
         (has_mip_chains && has_implicit_level(opcode));
}

bool has_derivatives(const Program& program) {
  return program.is_fragment() || program.modes.contains(spv::ExecutionModeDerivativeGroupQuadsNV) ||
         program.modes.contains(spv::ExecutionModeDerivativeGroupLinearNV);
}

void emit_workgroup_barrier(Decoder& decoder) {
  emit_collective(decoder, workgroup_barrier, 0).a =
      Word{spv::MemorySemanticsWorkgroupMemoryMask} | spv::MemorySemanticsAcquireReleaseMask;
}

uint32_t emit_derivative(Decoder& decoder, uint32_t axis, uint32_t from, uint32_t count, uint32_t width) {
  const uint32_t result = decoder.allocate(count);
  Op& op = emit_collective(decoder, derivative, 0);
  op.variant = axis == 0 ? spv::OpDPdx : spv::OpDPdy;
  op.result = result;
  op.a = from;
  op.count = count;
  op.width = static_cast<uint8_t>(width);
  return result;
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
  if (ops::kDerivatives.has(source.opcode)) {
    if (!has_derivatives(decoder.program)) throw Lacking{"quads for a derivative"};
    emit_collective(decoder, derivative, 1);
  } else if (source.opcode == spv::OpControlBarrier) {
    const bool is_workgroup = decoder.known_bits(source[0]) == spv::ScopeWorkgroup;
    emit_collective(decoder, is_workgroup ? workgroup_barrier : subgroup_barrier, 0).a =
        semantics_for_workgroup(decoder, source[1], source[2]);
  } else if (source.opcode == spv::OpMemoryBarrier) {
    decoder.emit(memory_barrier).a = semantics_for_workgroup(decoder, source[0], source[1]);
  } else if (source.opcode == spv::OpDemoteToHelperInvocation) {
    decoder.emit(demote);
  } else if (source.opcode == spv::OpIsHelperInvocationEXT) {
    decoder.emit(ask_if_helper);
  } else if (!is_one_of(source.opcode, {spv::OpBeginInvocationInterlockEXT, spv::OpEndInvocationInterlockEXT})) {
    // An interlock has nothing to order, as each pixel is covered once.
    return decode_subgroup(decoder);
  }
  return true;
}

}  // namespace morph::run::interpreter
