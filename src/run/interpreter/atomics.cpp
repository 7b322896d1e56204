#include <array>
#include <utility>

#include "ir/constants.h"
#include "run/interpreter/combine.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/uniformity.h"

// Atomics. The pointer is in a, the value in b and the comparator in c; d holds a Space and the flags below.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kSpaceMask = 3;
constexpr uint32_t kOnFloat = 4;
constexpr uint32_t kAcquires = 8;
constexpr uint32_t kResultIsUsed = 16;

// The subgroup opcode that does the same arithmetic, or OpNop.
spv::Op arithmetic_of(Word atomic) {
  // clang-format off
  switch (atomic) {
    case spv::OpAtomicIAdd:
    case spv::OpAtomicISub:
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIDecrement: return spv::OpGroupNonUniformIAdd;
    case spv::OpAtomicSMin: return spv::OpGroupNonUniformSMin;
    case spv::OpAtomicUMin: return spv::OpGroupNonUniformUMin;
    case spv::OpAtomicSMax: return spv::OpGroupNonUniformSMax;
    case spv::OpAtomicUMax: return spv::OpGroupNonUniformUMax;
    case spv::OpAtomicAnd: return spv::OpGroupNonUniformBitwiseAnd;
    case spv::OpAtomicOr: return spv::OpGroupNonUniformBitwiseOr;
    case spv::OpAtomicXor: return spv::OpGroupNonUniformBitwiseXor;
    case spv::OpAtomicFAddEXT: return spv::OpGroupNonUniformFAdd;
    case spv::OpAtomicFMinEXT: return spv::OpGroupNonUniformFMin;
    case spv::OpAtomicFMaxEXT: return spv::OpGroupNonUniformFMax;
    default: return spv::OpNop;
  }
  // clang-format on
}

bool overwrites(const Op& op) { return op.variant == spv::OpAtomicStore || op.variant == spv::OpAtomicExchange; }

Cell updated_value(const Op& op, const Invocation& self, const Cell& old) {
  Cell value = self.cells[op.b];
  if (overwrites(op)) return value;
  if (op.variant == spv::OpAtomicCompareExchange) {
    const Cell& comparator = self.cells[op.c];
    return depending_on(old.bits == comparator.bits ? value : old, merged(old.mark, comparator.mark));
  }
  if (op.variant == spv::OpAtomicISub) value.bits = 0 - value.bits;
  return combine(arithmetic_of(op.variant), old, value, op.width);
}

// Whether doing it twice is the same as doing it once.
bool is_idempotent(spv::Op family) {
  return family != spv::OpNop && family != spv::OpGroupNonUniformIAdd && family != spv::OpGroupNonUniformBitwiseXor;
}

// Records the access, and gives the location's new value.
Cell apply_atomic(const Op& op, Invocation& self, const Cell& old, std::span<History> histories, Domain domain) {
  if (op.variant == spv::OpAtomicLoad) {
    for (History& history : histories) record_access(history, {Access::AtomicRead, domain}, op, self);
    return old;
  }
  const Cell value = updated_value(op, self, old);
  spv::Op family = op.variant == spv::OpAtomicFAddEXT ? spv::OpNop : arithmetic_of(op.variant);
  if (overwrites(op)) family = spv::OpAtomicStore;
  Cause doubt = Cause::None;
  for (History& history : histories) {
    // Stores commute only with stores of the same value.
    if (overwrites(op) && (value.bits != old.bits || is_doubtful(old.mark))) history.atomic_family = spv::OpNop;
    if (record_atomic_write(history, domain, family, op, self)) doubt = std::max(doubt, Cause::Order);
    if (self.machine.repeats_invocations() && !is_idempotent(to_opcode(history.atomic_family)))
      doubt = Cause::Repetition;
  }
  return depending_on(value, inexact_mark(doubt));
}

// The mark of the old value, which is open if another access, even one that we have yet to run, could come first.
Mark mark_of_order(const Op& op, Invocation& self, const History& history, Domain domain, uint64_t pointer) {
  Machine& machine = self.machine;
  Hindsight& hindsight = machine.hindsight;
  const Touch touch{op.variant == spv::OpAtomicLoad ? Access::AtomicRead : Access::AtomicWrite, domain};
  const bool repeats = machine.repeats_invocations();
  // Only GLSL's barriers are sure to part one contest for a shared variable from the next.
  const uint32_t time = machine.program.has_vulkan_memory_model ? machine.clock.workgroup_start : machine.clock.now;
  const std::pair<uint64_t, uint32_t> location(pointer, domain == Domain::Workgroup ? time : 0);
  if (is_contended(history, touch, self) || (repeats && touch.access == Access::AtomicWrite)) {
    const bool was_read = machine.trusted_atomics.contains(pointer) || history[Access::Read].invocation == self.serial;
    hindsight.has_learnt |= hindsight.unsettled.insert(location).second && was_read;
  }
  if (hindsight.doubts_atomics || hindsight.unsettled.contains(location)) {
    return inexact_mark(repeats ? Cause::Repetition : Cause::Order);
  }
  if ((op.d & kResultIsUsed) != 0) machine.trusted_atomics.insert(pointer);
  return 0;
}

// Gives the old value.
Cell run_atomic(const Op& op, Invocation& self, uint64_t pointer) {
  Machine& machine = self.machine;
  const auto space = static_cast<Space>(op.d & kSpaceMask);
  if (space == Space::Own)
    return std::exchange(self.cells[pointer], apply_atomic(op, self, self.cells[pointer], {}, {}));
  if (space == Space::Workgroup) {
    const uint32_t index = checked_workgroup_cell(op, self, pointer, 1);
    const Cell old = read_workgroup_cell(machine, index);
    History& history = machine.workgroup_histories[index];
    const Mark order = mark_of_order(op, self, history, Domain::Workgroup, pointer);
    machine.workgroup_cells[index] = apply_atomic(op, self, old, {&history, 1}, Domain::Workgroup);
    return depending_on(old, order);
  }
  const Field field{offset_of(pointer), static_cast<uint8_t>(op.width / 8), (op.d & kOnFloat) != 0};
  Memory& memory = checked_memory(op, self, pointer, field.bytes);
  const Domain domain = memory.domain();
  const std::span<History> histories = histories_of(memory, field.offset, field.bytes);
  const Cell old = read_scalar(memory, field, op.origin);
  const Mark order = mark_of_order(op, self, histories[0], domain, pointer);
  const Cell value = apply_atomic(op, self, old, histories, domain);
  if (op.variant != spv::OpAtomicLoad) write_scalar(memory, field, value, /*has_defined_neighbour=*/false, op, self);
  return depending_on(old, order);
}

const Op* atomic(const Op& op, Invocation& self) {
  const auto space = static_cast<Space>(op.d & kSpaceMask);
  const Cell pointer = self.cells[op.a];
  Cell old{0, 0, undefined_mark(Cause::HelperAtomic, op.origin)};
  if (!self.is_helper || space == Space::Own) {
    self.require(op, pointer.mark, "an address");
    if (op.variant != spv::OpAtomicLoad) obey_address(op, self, space, pointer.mark);
    self.may_have_acquired |= (op.d & kAcquires) != 0;
    self.machine.has_run_atomics = true;
    old = depending_on(run_atomic(op, self, pointer.bits), pointer.mark);
  }
  if (op.count != 0) self.cells[op.result] = old;
  return &op + 1;
}

uint32_t value_operand(Decoder& decoder, uint32_t width) {
  const Source& source = decoder.source;
  if (source.opcode == spv::OpAtomicLoad) return 0;
  if (source.opcode == spv::OpAtomicIIncrement) return decoder.allocate(1, {1});
  if (source.opcode == spv::OpAtomicIDecrement) return decoder.allocate(1, {width_mask(width)});
  return decoder.cell_of(source[source.opcode == spv::OpAtomicCompareExchange ? 4 : 3]);
}

}  // namespace

bool decode_atomic(Decoder& decoder) {
  const Source& source = decoder.source;
  const bool is_plain = is_one_of(
      source.opcode, {spv::OpAtomicLoad, spv::OpAtomicStore, spv::OpAtomicExchange, spv::OpAtomicCompareExchange});
  if (!is_plain && arithmetic_of(source.opcode) == spv::OpNop) return false;
  const Shape pointee = decoder.shape(pointee_of(decoder, source[0]));
  if (pointee.cells != 1) throw Lacking{"atomics on vectors"};
  allow_for_width(decoder, pointee.width / 8U);
  const uint64_t acquiring = spv::MemorySemanticsAcquireMask | spv::MemorySemanticsAcquireReleaseMask |
                             spv::MemorySemanticsSequentiallyConsistentMask;
  const uint32_t flags = static_cast<uint32_t>(space_of(decoder, source[0])) |
                         (pointee.kind == ScalarKind::Float ? kOnFloat : 0) |
                         (source.id != 0 && !decoder.module.uses(source.id).empty() ? kResultIsUsed : 0) |
                         ((decoder.known_bits(source[2]).value_or(acquiring) & acquiring) != 0 ? kAcquires : 0);
  const uint32_t value = value_operand(decoder, pointee.width);
  const uint32_t comparator = source.opcode == spv::OpAtomicCompareExchange ? decoder.cell_of(source[5]) : 0;
  const uint32_t target = cell_of_target(decoder, source[0], pointee.width / 8U);
  if (space_of(decoder, source[0]) == Space::Buffer) emit_uniformity_check(decoder, source[0], target);
  Op& op = decoder.emit(atomic);
  op.a = target;
  op.b = value;
  op.c = comparator;
  op.d = flags;
  op.width = pointee.width;
  op.variant = static_cast<uint16_t>(source.opcode);
  return true;
}

}  // namespace morph::run::interpreter
