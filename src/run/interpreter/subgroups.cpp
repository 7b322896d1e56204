#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "run/interpreter/collectives.h"
#include "run/interpreter/combine.h"
#include "run/interpreter/uniformity.h"

// Subgroup operations. Most results are inexact unless the size and layout of subgroups are known.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kUsualSubgroupSize = 32;
// An execution mode that the oldest headers that we build with lack.
constexpr Word kMaximallyReconverges = 6023;

uint32_t subgroup_lane(const Invocation& invocation) { return invocation.lane % subgroup_size(invocation.machine); }

// One cell of one invocation's result, given the active invocations of its subgroup.
using SubgroupFunction = Cell (*)(const Op&, Group, const Invocation&, uint32_t index);

// Invocations that part at an `if` are taken to meet again after it. Where a loop or a switch has parted them, a
// compiler may regroup them.
Mark mark_of_company(const Op& op, Group group) {
  Machine& machine = group[0]->machine;
  const bool is_fragment = machine.program.is_fragment();
  const bool reconverges = machine.program.modes.contains(kMaximallyReconverges);
  Mark mark = is_fragment ? 0 : inexact_mark(machine.taint);
  for (const Invocation* invocation : group) mark = merged(mark, inexact_mark(invocation->taint));
  // The framebuffer decides which invocations form a quad.
  if (is_fragment && is_one_of(op.variant, {spv::OpGroupNonUniformQuadBroadcast, spv::OpGroupNonUniformQuadSwap})) {
    const bool is_sure = reconverges || (group.size() == kQuadLanes && is_in_uniform_flow(op, *group[0]));
    return merged(mark, inexact_unless(is_sure, Cause::Subgroup));
  }
  const std::array<uint32_t, 3>& size = machine.program.local_size;
  const bool is_whole = group.size() == (is_fragment ? kQuadLanes : size_t{size[0]} * size[1] * size[2]);
  const bool may_be_regrouped = std::ranges::any_of(
      group[0]->levels, [](const Level& level) { return level.is_switch || level.continue_target != 0; });
  const bool is_sure =
      (is_whole || reconverges || !may_be_regrouped) && std::ranges::none_of(group, &Invocation::is_helper);
  return merged(merged(mark, mark_of_subgroups(machine)), inexact_unless(is_sure, Cause::Subgroup));
}

template <SubgroupFunction kFunction>
void for_each_subgroup(const Op& op, Group group) {
  const Mark mark = mark_of_company(op, group);
  const uint32_t size = subgroup_size(group[0]->machine);
  while (!group.empty()) {
    const auto end = std::ranges::find_if(
        group, [&](const Invocation* other) { return other->lane / size != group[0]->lane / size; });
    const Group subgroup(group.begin(), end);
    for (Invocation* self : subgroup) {
      for (uint32_t index = 0; index < op.count; ++index) {
        self->cells[op.result + index] = depending_on(kFunction(op, subgroup, *self, index), mark);
      }
    }
    group = group.subspan(subgroup.size());
  }
}

Cell elect(const Op& /*op*/, Group subgroup, const Invocation& self, uint32_t /*index*/) {
  return {subgroup[0] == &self ? 1U : 0U};
}

// b is the number of cells in the operand.
Cell vote(const Op& op, Group subgroup, const Invocation& self, uint32_t /*index*/) {
  const bool is_any = op.variant == spv::OpGroupNonUniformAny;
  Cell result{is_any ? 0U : 1U};
  for (const Invocation* other : subgroup) {
    for (uint32_t cell = op.a; cell < op.a + op.b; ++cell) {
      const uint64_t bits = other->cells[cell].bits;
      const bool holds = op.variant == spv::OpGroupNonUniformAllEqual ? bits == self.cells[cell].bits : bits != 0;
      result = {holds == is_any ? uint64_t{holds} : result.bits, 0, merged(result.mark, other->cells[cell].mark)};
    }
  }
  return result;
}

Cell ballot(const Op& op, Group subgroup, const Invocation& /*self*/, uint32_t index) {
  Lanes lanes;
  Mark mark = 0;
  for (const Invocation* other : subgroup) {
    lanes[subgroup_lane(*other)] = other->cells[op.a].bits != 0;
    if (subgroup_lane(*other) / 32 == index) mark = merged(mark, other->cells[op.a].mark);
  }
  return {word_of(lanes, index), 0, mark};
}

// The lanes that a GroupOperation, which is in c, takes in.
Lanes lanes_in_operation(const Op& op, const Invocation& self) {
  const uint32_t lane = subgroup_lane(self);
  if (op.c == spv::GroupOperationInclusiveScan) return lanes_between(0, lane + 1);
  if (op.c == spv::GroupOperationExclusiveScan) return lanes_between(0, lane);
  const uint32_t most = subgroup_size(self.machine);
  const uint64_t asked = op.c == spv::GroupOperationClusteredReduce ? self.cells[op.b].bits : most;
  const auto size = static_cast<uint32_t>(std::clamp<uint64_t>(asked, 1, most));
  return lanes_between(lane / size * size, lane / size * size + size);
}

Cell read_ballot(const Op& op, Group /*subgroup*/, const Invocation& self, uint32_t /*index*/) {
  const uint32_t size = subgroup_size(self.machine);
  const Cell& position = self.cells[op.b];
  Mark mark = position.mark;
  Lanes lanes;
  for (uint32_t word = 0; word * 32 < size; ++word) {
    lanes |= Lanes(self.cells[op.a + word].bits) << size_t{word} * 32;
    mark = merged(mark, self.cells[op.a + word].mark);
  }
  lanes &= lanes_between(0, size);
  if (op.variant == spv::OpGroupNonUniformInverseBallot) return {lanes[subgroup_lane(self)] ? 1U : 0U, 0, mark};
  if (op.variant == spv::OpGroupNonUniformBallotBitCount)
    return {(lanes & lanes_in_operation(op, self)).count(), 0, mark};
  const bool extracts = op.variant == spv::OpGroupNonUniformBallotBitExtract;
  if (extracts ? position.bits >= size : lanes.none()) return {0, 0, undefined_mark(Cause::Domain, op.origin)};
  if (extracts) return {lanes[position.bits] ? 1U : 0U, 0, mark};
  const bool finds_lowest = op.variant == spv::OpGroupNonUniformBallotFindLSB;
  uint32_t lane = finds_lowest ? 0 : size - 1;
  while (!lanes[lane]) lane = finds_lowest ? lane + 1 : lane - 1;
  return {lane, 0, mark};
}

uint64_t lane_to_read(const Op& op, Group subgroup, uint64_t own, uint64_t operand) {
  // clang-format off
  switch (op.variant) {
    case spv::OpGroupNonUniformBroadcastFirst: return subgroup_lane(*subgroup[0]);
    case spv::OpGroupNonUniformShuffleXor: return own ^ operand;
    case spv::OpGroupNonUniformShuffleUp: return own - operand;
    case spv::OpGroupNonUniformShuffleDown: return own + operand;
    case spv::OpGroupNonUniformQuadBroadcast: return operand < 4 ? own / 4 * 4 + operand : UINT64_MAX;
    case spv::OpGroupNonUniformQuadSwap: return own ^ (operand + 1);
    default: return operand;
  }
  // clang-format on
}

Cell shuffle(const Op& op, Group subgroup, const Invocation& self, uint32_t index) {
  const Cell& operand = self.cells[op.b];
  const uint64_t lane = lane_to_read(op, subgroup, subgroup_lane(self), operand.bits);
  for (const Invocation* other : subgroup) {
    if (subgroup_lane(*other) == lane) return depending_on(other->cells[op.a + index], operand.mark);
  }
  return {0, 0, undefined_mark(Cause::InactiveInvocation, op.origin)};
}

Cell reduce(const Op& op, Group subgroup, const Invocation& self, uint32_t index) {
  const spv::Op operation = to_opcode(op.variant);
  const bool is_clustered = op.c == spv::GroupOperationClusteredReduce;
  if (is_clustered && self.cells[op.b].bits > subgroup_size(self.machine)) {
    return {0, 0, undefined_mark(Cause::InactiveInvocation, op.origin)};
  }
  const Lanes lanes = lanes_in_operation(op, self);
  std::optional<Cell> result;
  for (const Invocation* other : subgroup) {
    const Cell& cell = other->cells[op.a + index];
    if (lanes[subgroup_lane(*other)]) result = result ? combine(operation, *result, cell, op.width) : cell;
  }
  return result.value_or(identity_of(operation, op.width));
}

bool keeps_uniform_operand(const Source& source) {
  switch (source.opcode) {
    case spv::OpGroupNonUniformAll:
    case spv::OpGroupNonUniformAny:
    case spv::OpGroupNonUniformAllEqual:
    case spv::OpGroupNonUniformBroadcastFirst:
      return true;
    case spv::OpGroupNonUniformSMin:
    case spv::OpGroupNonUniformUMin:
    case spv::OpGroupNonUniformSMax:
    case spv::OpGroupNonUniformUMax:
    case spv::OpGroupNonUniformBitwiseAnd:
    case spv::OpGroupNonUniformBitwiseOr:
    case spv::OpGroupNonUniformLogicalAnd:
    case spv::OpGroupNonUniformLogicalOr:
      return source[1] == spv::GroupOperationReduce || source[1] == spv::GroupOperationInclusiveScan;
    default:
      return false;
  }
}

// It waits for nobody, so it leaves the order of the invocations' atomics alone. b is the number of cells in the
// operand.
const Op* guess_uniform(const Op& op, Invocation& self) {
  std::vector<uint64_t>& seen = self.machine.uniform_operands[op.origin];
  // A helper may be left out.
  const Mark mark = inexact_unless(!self.is_helper && !self.machine.hindsight.doubts_uniform_operands, Cause::Subgroup);
  // Whether a pixel beyond the framebuffer runs differs between variants, so it has no say in the guess.
  const uint32_t compared = self.is_beyond_framebuffer ? 0 : op.b;
  for (uint32_t index = 0; index < compared; ++index) {
    const Cell& cell = self.cells[op.a + index];
    if (seen.size() == index) seen.push_back(cell.bits);
    if (seen[index] != cell.bits || is_undefined(cell.mark)) {
      self.machine.hindsight.varying_operands.insert(op.origin);
      throw Restart();
    }
    if ((cell.mark & (kInexact | kSignOpen)) != 0) self.machine.has_inexact_uniform = true;
  }
  for (uint32_t index = 0; index < op.count; ++index) {
    self.cells[op.result + index] =
        depending_on(op.variant == spv::OpGroupNonUniformAllEqual ? Cell{1} : self.cells[op.a + index], mark);
  }
  return &op + 1;
}

// Null for any other instruction.
Collective subgroup_collective(Word opcode) {
  using enum spv::Op;
  if (opcode == OpGroupNonUniformElect) return for_each_subgroup<elect>;
  if (opcode == OpGroupNonUniformBallot) return for_each_subgroup<ballot>;
  if (is_one_of(opcode, {OpGroupNonUniformAll, OpGroupNonUniformAny, OpGroupNonUniformAllEqual})) {
    return for_each_subgroup<vote>;
  }
  if (is_one_of(opcode,
                {OpGroupNonUniformInverseBallot, OpGroupNonUniformBallotBitExtract, OpGroupNonUniformBallotBitCount,
                 OpGroupNonUniformBallotFindLSB, OpGroupNonUniformBallotFindMSB})) {
    return for_each_subgroup<read_ballot>;
  }
  if (is_one_of(opcode, {OpGroupNonUniformBroadcast, OpGroupNonUniformBroadcastFirst, OpGroupNonUniformShuffle,
                         OpGroupNonUniformShuffleXor, OpGroupNonUniformShuffleUp, OpGroupNonUniformShuffleDown,
                         OpGroupNonUniformQuadBroadcast, OpGroupNonUniformQuadSwap})) {
    return for_each_subgroup<shuffle>;
  }
  return is_combining(opcode) ? for_each_subgroup<reduce> : nullptr;
}

}  // namespace

Lanes lanes_between(uint32_t first, uint32_t end) { return ~(~Lanes() << end) & ~Lanes() << first; }

Word word_of(const Lanes& lanes, uint32_t word) {
  return static_cast<Word>((lanes >> size_t{word} * 32 & Lanes(UINT32_MAX)).to_ulong());
}

uint32_t subgroup_size(const Machine& machine) {
  return machine.options.device.subgroup_size != 0 ? machine.options.device.subgroup_size : kUsualSubgroupSize;
}

Mark mark_of_subgroups(Machine& machine) {
  const DeviceChoices& device = machine.consult_device();
  const bool is_compute = machine.program.stage->model == spv::ExecutionModelGLCompute;
  return inexact_unless(device.subgroup_size != 0 && (is_compute || device.is_interpreter), Cause::Subgroup);
}

bool is_subgroup_operation(Word opcode) { return subgroup_collective(opcode) != nullptr; }

bool decode_subgroup(Decoder& decoder) {
  Source& source = decoder.source;
  if (!is_subgroup_operation(source.opcode)) return false;
  if (decoder.known_bits(source[0]) != spv::ScopeSubgroup) throw Lacking{"scopes other than the subgroup"};
  const Collective collective = subgroup_collective(source.opcode);
  const bool has_operation =
      collective == for_each_subgroup<reduce> || source.opcode == spv::OpGroupNonUniformBallotBitCount;
  const Word operation = has_operation ? source[1] : 0;
  if (operation > spv::GroupOperationClusteredReduce) throw Lacking{"partitioned subgroups"};
  const bool guesses =
      keeps_uniform_operand(source) && !decoder.machine.hindsight.varying_operands.contains(source.origin);
  source.operands.erase(source.operands.begin(), source.operands.begin() + (has_operation ? 2 : 1));
  Op& op = guesses ? decoder.emit(guess_uniform, 1)
                   : emit_collective(decoder, collective, static_cast<uint32_t>(source.operands.size()));
  op.variant = static_cast<uint16_t>(source.opcode);
  op.c = operation;
  if (guesses || collective == for_each_subgroup<vote>) op.b = decoder.shape_of(source[0]).cells;
  return true;
}

}  // namespace morph::run::interpreter
