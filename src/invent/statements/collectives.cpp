#include "invent/statements/collectives.h"

#include <algorithm>

#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"
#include "spirv/grammar.h"

namespace morph::invent {
namespace {

// In a workgroup, a quad is four invocations in a row.
uint32_t row_length(const Program& program) { return program.is(Stage::Fragment) ? kFramebufferSide : 2; }

// Bit 0 of a pixel's place in its quad is across, and bit 1 down.
uint32_t place_in_quad(const Program& program, Point point) {
  const uint32_t pixel = program.origin_in(kInvocationFrame, point);
  return pixel % 2 + pixel / row_length(program) % 2 * 2;
}

const Number* in_quad(const Program& program, const Value* value, Point point, uint32_t place) {
  const uint32_t corner = program.origin_in(kInvocationFrame, point) & ~(1U | row_length(program));
  return program.at(value, program.peer(point, corner + place % 2 + place / 2 * row_length(program)));
}

// `axis` is a bit of the place in the quad.
Bounded slope_at(const Program& program, const Value* value, Point point, uint32_t lane, uint32_t axis, bool is_fine) {
  const auto difference = [&](uint32_t place) {
    return in_quad(program, value, point, place | axis)[lane].real -
           in_quad(program, value, point, place & ~axis)[lane].real;
  };
  const uint32_t own = place_in_quad(program, point);
  const Bounded near = difference(own);
  if (is_fine) return near;
  // It may come from the other row or column.
  const Bounded far = difference(own ^ 3);
  const double extra = std::abs(near.value - far.value) + far.slack;
  return near.widened(extra);
}

struct SubgroupRow {
  enum class Form : uint8_t {
    // A boolean from nothing, from a boolean, or from any value.
    Elect,
    Vote,
    Compare,
    // A value of the operand's type.
    First,
    FixedLane,
    ChosenLane,
    Neighbour,
    Arithmetic,
    Clustered,
    // Reads a ballot.
    Ballot,
  };

  spv::Op opcode;
  Feature feature;
  Form form;
  std::optional<Kind> kind = std::nullopt;
};

constexpr auto kSubgroupRows = [] {
  using namespace spv;
  using enum Feature;
  using enum SubgroupRow::Form;
  return std::to_array<SubgroupRow>({
      {OpGroupNonUniformElect, GroupNonUniformVote, Elect},
      {OpGroupNonUniformAll, GroupNonUniformVote, Vote},
      {OpGroupNonUniformAny, GroupNonUniformVote, Vote},
      {OpGroupNonUniformAllEqual, GroupNonUniformVote, Compare, Kind::Int},
      {OpGroupNonUniformBroadcastFirst, GroupNonUniformBallot, First},
      {OpGroupNonUniformBroadcast, GroupNonUniformBallot, FixedLane},
      {OpGroupNonUniformBallot, GroupNonUniformBallot, Ballot},
      {OpGroupNonUniformInverseBallot, GroupNonUniformBallot, Ballot},
      {OpGroupNonUniformBallotBitExtract, GroupNonUniformBallot, Ballot},
      {OpGroupNonUniformBallotBitCount, GroupNonUniformBallot, Ballot},
      {OpGroupNonUniformBallotFindLSB, GroupNonUniformBallot, Ballot},
      {OpGroupNonUniformBallotFindMSB, GroupNonUniformBallot, Ballot},
      {OpGroupNonUniformShuffle, GroupNonUniformShuffle, ChosenLane},
      {OpGroupNonUniformShuffleXor, GroupNonUniformShuffle, ChosenLane},
      {OpGroupNonUniformShuffleUp, GroupNonUniformShuffleRelative, Neighbour},
      {OpGroupNonUniformShuffleDown, GroupNonUniformShuffleRelative, Neighbour},
      {OpGroupNonUniformQuadBroadcast, GroupNonUniformQuad, FixedLane},
      {OpGroupNonUniformQuadSwap, GroupNonUniformQuad, FixedLane},
      {OpGroupNonUniformIAdd, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformIMul, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformSMin, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformUMin, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformSMax, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformUMax, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformBitwiseAnd, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformBitwiseOr, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformBitwiseXor, GroupNonUniformArithmetic, Arithmetic, Kind::Int},
      {OpGroupNonUniformFAdd, GroupNonUniformArithmetic, Arithmetic, Kind::Float},
      {OpGroupNonUniformFMul, GroupNonUniformArithmetic, Arithmetic, Kind::Float},
      {OpGroupNonUniformFMin, GroupNonUniformArithmetic, Arithmetic, Kind::Float},
      {OpGroupNonUniformFMax, GroupNonUniformArithmetic, Arithmetic, Kind::Float},
      {OpGroupNonUniformLogicalAnd, GroupNonUniformArithmetic, Arithmetic, Kind::Bool},
      {OpGroupNonUniformLogicalOr, GroupNonUniformArithmetic, Arithmetic, Kind::Bool},
      {OpGroupNonUniformLogicalXor, GroupNonUniformArithmetic, Arithmetic, Kind::Bool},
      {OpGroupNonUniformIAdd, GroupNonUniformClustered, Clustered, Kind::Int},
      {OpGroupNonUniformUMax, GroupNonUniformClustered, Clustered, Kind::Int},
      {OpGroupNonUniformBitwiseXor, GroupNonUniformClustered, Clustered, Kind::Int},
      {OpGroupNonUniformFAdd, GroupNonUniformClustered, Clustered, Kind::Float},
  });
}();

// Other widths need a feature that no capability stands for.
const Type* draw_subgroup_type(Program& program, std::optional<Kind> kind) {
  const Kind usual = program.random.percent(program.policy.floats / 2) ? Kind::Float : Kind::Int;
  Element element = draw_element(program, kind.value_or(usual));
  if (element.kind != Kind::Bool) element.width = 32;
  return program.numeric(element, program.random.pick(program.policy.lanes));
}

// Its value depends on the device's subgroups.
bool define_loose(Program& program, const Type* type, spv::Op opcode, const Words& operands) {
  Value* result = program.blank(type, kUniformFrame, Trust::Loose);
  std::ranges::fill(result->numbers, number_of(type->element(), 1));
  return program.define(result, opcode, joined({program.writer.word(spv::ScopeSubgroup)}, operands)) != nullptr;
}

Word draw_scan(Random& random) {
  return random.pick<Word>(
      {spv::GroupOperationReduce, spv::GroupOperationInclusiveScan, spv::GroupOperationExclusiveScan});
}

bool add_ballot(Program& program, spv::Op opcode) {
  const Type* mask = program.numeric(kUint32, 4);
  const Type* word = program.numeric(kUint32);
  const bool finds_bit = opcode == spv::OpGroupNonUniformBallotFindLSB || opcode == spv::OpGroupNonUniformBallotFindMSB;
  // An empty ballot has no bit to find.
  const Id vote = finds_bit ? program.writer.scalar(kBoolean, 1) : condition(program)->id;
  if (opcode == spv::OpGroupNonUniformBallot) return define_loose(program, mask, opcode, {vote});
  const Id ballot = program.emit(spv::OpGroupNonUniformBallot, mask, {program.writer.word(spv::ScopeSubgroup), vote});
  if (finds_bit) return define_loose(program, word, opcode, {ballot});
  if (opcode == spv::OpGroupNonUniformBallotBitCount)
    return define_loose(program, word, opcode, {draw_scan(program.random), ballot});
  Words operands = {ballot};
  if (opcode == spv::OpGroupNonUniformBallotBitExtract)
    operands.push_back(operand(program, {word, Range::integers(0, 3)})->id);
  return define_loose(program, program.numeric(kBoolean), opcode, operands);
}

Id lane_within_quad(Program& program) {
  const Type* word = program.numeric(kUint32);
  Variable*& variable = program.built_ins[spv::BuiltInSubgroupLocalInvocationId];
  if (variable == nullptr) {
    variable =
        program.add_variable({program.global_variable(spv::StorageClassInput, word), spv::StorageClassInput, word});
    program.writer.decorate(variable->base, spv::DecorationBuiltIn, {spv::BuiltInSubgroupLocalInvocationId});
  }
  return program.emit(spv::OpBitwiseAnd, word,
                      {program.emit(spv::OpLoad, word, {variable->base}), program.writer.word(3)});
}

// An invocation whose neighbour might lie beyond its subgroup keeps its own value.
bool add_relative_shuffle(Program& program, spv::Op opcode, const Value* given) {
  Writer& writer = program.writer;
  const Word distance = program.random.between(1, 3);
  const bool is_up = opcode == spv::OpGroupNonUniformShuffleUp;
  const Id moved =
      program.emit(opcode, given->type, {writer.word(spv::ScopeSubgroup), given->id, writer.word(distance)});
  Id is_inside = program.emit(is_up ? spv::OpUGreaterThanEqual : spv::OpULessThan, program.numeric(kBoolean),
                              {lane_within_quad(program), writer.word(is_up ? distance : 4 - distance)});
  const uint32_t lanes = given->type->rows;
  if (lanes > 1)
    is_inside = program.emit(spv::OpCompositeConstruct, program.numeric(kBoolean, lanes), Words(lanes, is_inside));
  Value* result = program.copy_of(*given);
  result->trust = Trust::Loose;
  return program.define(result, spv::OpSelect, {is_inside, moved, given->id}) != nullptr;
}

bool add_on_value(Program& program, const SubgroupRow& row) {
  using Form = SubgroupRow::Form;
  Random& random = program.random;
  const Type* type = draw_subgroup_type(program, row.kind);
  if (row.opcode == spv::OpGroupNonUniformUMin || row.opcode == spv::OpGroupNonUniformUMax) {
    type = program.numeric(kUint32, type->rows);
  }
  // A product of many floats stays in range if each is near 1.
  const Range range = type->holds(Kind::Float) ? Range::floats(-2, 2, 0.25) : Range();
  const Value* given = operand(program, {type, range, Trust::Loose});
  const auto define = [&](const Words& operands) { return define_loose(program, type, row.opcode, operands); };
  switch (row.form) {
    case Form::Compare:
      return define_loose(program, program.numeric(kBoolean), row.opcode, {given->id});
    case Form::FixedLane:
      return define(
          {given->id, program.writer.word(random.below(row.opcode == spv::OpGroupNonUniformQuadSwap ? 3 : 4))});
    case Form::ChosenLane:
      // The mask of an exclusive or is the same for all.
      if (row.opcode == spv::OpGroupNonUniformShuffleXor)
        return define({given->id, program.writer.word(random.below(4))});
      return define({given->id, operand(program, {program.numeric(kUint32), Range::integers(0, 3)})->id});
    case Form::Neighbour:
      return add_relative_shuffle(program, row.opcode, given);
    case Form::Arithmetic: {
      // The identity of a float minimum or maximum is an infinity.
      const bool avoids_identity = row.opcode == spv::OpGroupNonUniformFMin || row.opcode == spv::OpGroupNonUniformFMax;
      return define({std::min(draw_scan(random), avoids_identity ? Word{spv::GroupOperationInclusiveScan} : ~Word{0}),
                     given->id});
    }
    case Form::Clustered:
      return define({spv::GroupOperationClusteredReduce, given->id, program.writer.word(1U << random.below(3))});
    default:
      return define({given->id});
  }
}

}  // namespace

bool add_derivative(Program& program) {
  if (!program.is_in_step()) return false;
  const Type* type = program.numeric(kFloat32, program.random.pick(program.policy.lanes));
  Value* given = operand(program, {type, Range::floats(-4096, 4096)});
  // There are three opcodes for each precision: across, down and both.
  const spv::Op first =
      program.random.pick({spv::OpDPdx, spv::OpDPdx, spv::OpDPdxFine, spv::OpDPdxFine, spv::OpDPdxCoarse});
  const uint32_t axes = program.random.between(1, 3);
  Value* result = program.blank(type, program.flow.frame);
  for (const Point point : program.flow.active) {
    for (uint32_t lane = 0; lane < type->rows; ++lane) {
      const auto slope = [&](uint32_t axis) {
        return slope_at(program, given, point, lane, axis, first == spv::OpDPdxFine);
      };
      const Bounded& real = result->at(point)[lane].real =
          axes == 3 ? magnitude(slope(1)) + magnitude(slope(2)) : slope(axes);
      if (real.is_refused()) return false;
      if (real.slack > 0x1p-6) result->trust = Trust::Loose;
    }
  }
  program.use(program.is(Stage::Fragment) ? Feature::Derivatives : Feature::ComputeDerivativeGroupLinearNV);
  if (!program.is(Stage::Fragment)) {
    // Older SPIRV-Tools know the extension only by its first name.
    const bool is_renamed =
        enumerant_name("Capability", spv::CapabilityComputeDerivativeGroupLinearNV).ends_with("KHR");
    program.writer.require(is_renamed ? "SPV_KHR_compute_shader_derivatives" : "SPV_NV_compute_shader_derivatives");
  }
  if (first != spv::OpDPdx) program.writer.require(spv::CapabilityDerivativeControl);
  return program.define(result, to_opcode(first + axes - 1), {given->id}) != nullptr;
}

bool add_quad_operation(Program& program) {
  if (!program.is_in_step()) return false;
  Value* given = operand(program, {draw_subgroup_type(program, std::nullopt), {}, Trust::Opaque});
  const bool swaps = program.random.coin();
  const Word choice = program.random.below(swaps ? 3 : 4);
  Value* result = program.blank(given->type, program.flow.frame, given->trust);
  for (const Point point : program.flow.active) {
    const uint32_t place = swaps ? place_in_quad(program, point) ^ (choice + 1) : choice;
    std::copy_n(in_quad(program, given, point, place), given->type->size(), result->at(point));
  }
  program.use(Feature::GroupNonUniformQuad);
  if (swaps) program.carry(given);
  return program.define(result, swaps ? spv::OpGroupNonUniformQuadSwap : spv::OpGroupNonUniformQuadBroadcast,
                        {program.writer.word(spv::ScopeSubgroup), given->id, program.writer.word(choice)}) != nullptr;
}

bool has_subgroup_operations(const Policy& policy) {
  return std::ranges::any_of(kSubgroupRows, [&](const SubgroupRow& row) { return policy.has(row.feature); });
}

bool add_subgroup_operation(Program& program) {
  if (!program.is_in_step()) return false;
  std::vector<SubgroupRow> rows;
  std::ranges::copy_if(kSubgroupRows, std::back_inserter(rows),
                       [&](const SubgroupRow& row) { return program.policy.has(row.feature); });
  const SubgroupRow row = program.random.pick(rows);
  program.use(row.feature);
  program.writer.require(spv::CapabilityGroupNonUniform);
  const Type* boolean = program.numeric(kBoolean);
  if (row.form == SubgroupRow::Form::Elect) return define_loose(program, boolean, row.opcode, {});
  if (row.form == SubgroupRow::Form::Vote) return define_loose(program, boolean, row.opcode, {condition(program)->id});
  return row.form == SubgroupRow::Form::Ballot ? add_ballot(program, row.opcode) : add_on_value(program, row);
}

}  // namespace morph::invent
