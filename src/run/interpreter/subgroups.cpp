#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "run/interpreter/collectives.h"
#include "run/interpreter/combine.h"

// Subgroup operations. The size and layout of subgroups are ours to choose, so most results are inexact.
namespace morph::run::interpreter {
namespace {

uint32_t subgroup_lane(const Invocation& invocation) { return invocation.lane % kSubgroupSize; }

// One cell of one invocation's result, given the active invocations of its subgroup.
using SubgroupFunction = Cell (*)(const Op&, Group, const Invocation&, uint32_t index);

// The framebuffer decides which invocations form a quad.
Mark mark_of_layout(const Op& op, Group subgroup) {
  const bool is_fixed = op.variant >= spv::OpGroupNonUniformQuadBroadcast &&
                        subgroup[0]->machine.program.stage == spv::ExecutionModelFragment;
  return is_fixed && std::ranges::none_of(subgroup, &Invocation::is_tainted) ? 0 : kInexact;
}

template <SubgroupFunction kFunction>
void for_each_subgroup(const Op& op, Group group) {
  while (!group.empty()) {
    const auto end = std::ranges::find_if(
        group, [&](const Invocation* other) { return other->lane / kSubgroupSize != group[0]->lane / kSubgroupSize; });
    const Group subgroup(group.begin(), end);
    const Mark mark = mark_of_layout(op, subgroup);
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
  Cell result;
  for (const Invocation* other : index == 0 ? subgroup : Group()) {
    const Cell& predicate = other->cells[op.a];
    result = {result.bits | predicate.bits << subgroup_lane(*other), 0, merged(result.mark, predicate.mark)};
  }
  return result;
}

// The lanes that a GroupOperation, which is in c, takes in.
uint64_t lanes_in_operation(const Op& op, const Invocation& self) {
  const uint32_t lane = subgroup_lane(self);
  if (op.c == spv::GroupOperationInclusiveScan) return width_mask(lane + 1);
  if (op.c == spv::GroupOperationExclusiveScan) return width_mask(lane);
  const uint64_t asked = op.c == spv::GroupOperationClusteredReduce ? self.cells[op.b].bits : kSubgroupSize;
  const auto size = static_cast<uint32_t>(std::clamp<uint64_t>(asked, 1, kSubgroupSize));
  return width_mask(size) << lane / size * size;
}

Cell read_ballot(const Op& op, Group /*subgroup*/, const Invocation& self, uint32_t /*index*/) {
  const Cell& mask = self.cells[op.a];
  const Cell& position = self.cells[op.b];
  const auto result = [&](auto bits) { return Cell{static_cast<uint64_t>(bits), 0, merged(mask.mark, position.mark)}; };
  if (op.variant == spv::OpGroupNonUniformInverseBallot) return result(mask.bits >> subgroup_lane(self) & 1);
  if (op.variant == spv::OpGroupNonUniformBallotBitCount)
    return result(std::popcount(mask.bits & lanes_in_operation(op, self)));
  const bool extracts = op.variant == spv::OpGroupNonUniformBallotBitExtract;
  if (extracts ? position.bits >= kSubgroupSize : mask.bits == 0)
    return {0, 0, undefined_mark(Cause::Domain, op.origin)};
  if (extracts) return result(mask.bits >> position.bits & 1);
  return result(op.variant == spv::OpGroupNonUniformBallotFindLSB ? std::countr_zero(mask.bits)
                                                                  : 63 - std::countl_zero(mask.bits));
}

uint64_t lane_to_read(const Op& op, Group subgroup, uint64_t own, uint64_t operand) {
  // clang-format off
  switch (op.variant) {
    case spv::OpGroupNonUniformBroadcastFirst: return subgroup_lane(*subgroup[0]);
    case spv::OpGroupNonUniformShuffleXor: return own ^ operand;
    case spv::OpGroupNonUniformShuffleUp: return own - operand;
    case spv::OpGroupNonUniformShuffleDown: return own + operand;
    case spv::OpGroupNonUniformQuadBroadcast: return operand < 4 ? own / 4 * 4 + operand : kSubgroupSize;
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
  const uint64_t lanes = lanes_in_operation(op, self);
  Cell result = identity_of(operation, op.width);
  for (const Invocation* other : subgroup) {
    if ((lanes >> subgroup_lane(*other) & 1) != 0)
      result = combine(operation, result, other->cells[op.a + index], op.width);
  }
  return result;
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
      return source[1] <= spv::GroupOperationInclusiveScan;
    default:
      return false;
  }
}

// It waits for nobody, so it leaves the order of the invocations' atomics alone. b is the number of cells in the
// operand.
const Op* guess_uniform(const Op& op, Invocation& self) {
  std::vector<uint64_t>& seen = self.machine.uniform_operands[op.origin];
  // A helper may be left out.
  const Mark mark = self.is_helper || self.machine.guesses.are_doubtful ? kInexact : 0;
  // Whether a pixel beyond the framebuffer runs differs between variants, so it has no say in the guess.
  const uint32_t compared = self.is_beyond_framebuffer() ? 0 : op.b;
  for (uint32_t index = 0; index < compared; ++index) {
    const Cell& cell = self.cells[op.a + index];
    if (seen.size() == index) seen.push_back(cell.bits);
    if (seen[index] != cell.bits || is_undefined(cell.mark)) throw RefutedGuess{op.origin};
    if ((cell.mark & (kInexact | kSignOpen)) != 0) self.machine.has_inexact_uniform = true;
  }
  for (uint32_t index = 0; index < op.count; ++index) {
    self.cells[op.result + index] =
        depending_on(op.variant == spv::OpGroupNonUniformAllEqual ? Cell{1} : self.cells[op.a + index], mark);
  }
  return &op + 1;
}

Collective subgroup_collective(Word opcode) {
  if (opcode == spv::OpGroupNonUniformElect) return for_each_subgroup<elect>;
  if (opcode <= spv::OpGroupNonUniformAllEqual) return for_each_subgroup<vote>;
  if (opcode == spv::OpGroupNonUniformBallot) return for_each_subgroup<ballot>;
  if (opcode > spv::OpGroupNonUniformBallot && opcode <= spv::OpGroupNonUniformBallotFindMSB)
    return for_each_subgroup<read_ballot>;
  if (opcode >= spv::OpGroupNonUniformIAdd && opcode <= spv::OpGroupNonUniformLogicalXor)
    return for_each_subgroup<reduce>;
  return for_each_subgroup<shuffle>;
}

}  // namespace

bool decode_subgroup(Decoder& decoder) {
  Source& source = decoder.source;
  if (source.opcode < spv::OpGroupNonUniformElect || source.opcode > spv::OpGroupNonUniformQuadSwap) return false;
  if (decoder.known_bits(source[0]) != spv::ScopeSubgroup) throw Lacking{"scopes other than the subgroup"};
  const Collective collective = subgroup_collective(source.opcode);
  const bool has_operation =
      collective == for_each_subgroup<reduce> || source.opcode == spv::OpGroupNonUniformBallotBitCount;
  const Word operation = has_operation ? source[1] : 0;
  if (operation > spv::GroupOperationClusteredReduce) throw Lacking{"partitioned subgroups"};
  const bool guesses = keeps_uniform_operand(source) && !decoder.machine.guesses.refuted.contains(source.origin);
  source.operands.erase(source.operands.begin(), source.operands.begin() + (has_operation ? 2 : 1));
  Op& op = guesses ? decoder.emit(guess_uniform, 1)
                   : emit_collective(decoder, collective, static_cast<uint32_t>(source.operands.size()));
  op.variant = static_cast<uint16_t>(source.opcode);
  op.c = operation;
  if (guesses || collective == for_each_subgroup<vote>) op.b = decoder.shape_of(source[0]).cells;
  return true;
}

}  // namespace morph::run::interpreter
