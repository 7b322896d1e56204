#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "ir/constants.h"
#include "run/interpreter/collectives.h"
#include "run/interpreter/real.h"
#include "run/interpreter/stage.h"

namespace morph::run::interpreter {
namespace {

using BuiltInValue = std::array<Cell, 4>;

Cell float_cell(double value) { return Real(value, 32).cell(0); }

// The triangle's other two corners are twice the framebuffer's size away from the first.
Cell interpolated(const Invocation& self, const std::array<double, 3>& corners, uint32_t width) {
  const double side = 2.0 * self.machine.inputs.size;
  const double value = corners[0] + (corners[1] - corners[0]) * (self.place[0] + 0.5) / side +
                       (corners[2] - corners[0]) * (self.place[1] + 0.5) / side;
  if (corners[0] == corners[1] && corners[0] == corners[2]) return Real(corners[0], width).cell(0);
  // Vulkan gives no precision for interpolation. This allows for twelve good bits.
  const double largest = std::max({std::abs(corners[0]), std::abs(corners[1]), std::abs(corners[2])});
  return Real(value, width).with_error(largest * (width == 16 ? 0x1p-9 : 0x1p-12)).cell(0);
}

std::optional<BuiltInValue> subgroup_built_in(const Invocation& self, spv::BuiltIn built_in) {
  const uint32_t lanes = subgroup_size(self.machine);
  const auto number = [&](uint64_t bits) { return BuiltInValue{Cell{bits, 0, mark_of_subgroups(self.machine)}}; };
  const auto mask = [&](uint32_t first, uint32_t end) {
    BuiltInValue words;
    for (uint32_t word = 0; word < words.size(); ++word) {
      words[word] = {word_of(lanes_between(first, end), word), 0, mark_of_subgroups(self.machine)};
    }
    return words;
  };
  const std::array<uint32_t, 3>& size = self.machine.program.local_size;
  const uint32_t lane = self.lane % lanes;
  // clang-format off
  switch (built_in) {
    case spv::BuiltInSubgroupSize: return number(lanes);
    case spv::BuiltInSubgroupLocalInvocationId: return number(lane);
    case spv::BuiltInSubgroupId: return number(self.lane / lanes);
    case spv::BuiltInNumSubgroups: return number((size[0] * size[1] * size[2] + lanes - 1) / lanes);
    case spv::BuiltInSubgroupEqMask: return mask(lane, lane + 1);
    case spv::BuiltInSubgroupGeMask: return mask(lane, lanes);
    case spv::BuiltInSubgroupGtMask: return mask(lane + 1, lanes);
    case spv::BuiltInSubgroupLeMask: return mask(0, lane + 1);
    case spv::BuiltInSubgroupLtMask: return mask(0, lane);
    default: return std::nullopt;
  }
  // clang-format on
}

BuiltInValue vector_value(const std::array<uint32_t, 3>& lanes) {
  return {Cell{lanes[0]}, Cell{lanes[1]}, Cell{lanes[2]}};
}

std::optional<BuiltInValue> built_in_value(const Invocation& self, spv::BuiltIn built_in) {
  const std::array<uint32_t, 3>& size = self.machine.program.local_size;
  const std::array<uint32_t, 3>& place = self.place;
  const std::array<uint32_t, 3> local = {self.lane % size[0], self.lane / size[0] % size[1],
                                         self.lane / size[0] / size[1]};
  // clang-format off
  switch (built_in) {
    case spv::BuiltInNumWorkgroups: return vector_value(self.machine.inputs.groups);
    case spv::BuiltInWorkgroupSize: return vector_value(size);
    case spv::BuiltInWorkgroupId:
    case spv::BuiltInVertexIndex: return vector_value(place);
    case spv::BuiltInLocalInvocationId: return vector_value(local);
    case spv::BuiltInLocalInvocationIndex: return vector_value({self.lane});
    case spv::BuiltInGlobalInvocationId:
      return vector_value({place[0] * size[0] + local[0], place[1] * size[1] + local[1], place[2] * size[2] + local[2]});
    case spv::BuiltInFragCoord:
      return BuiltInValue{float_cell(place[0] + 0.5), float_cell(place[1] + 0.5), float_cell(kTriangleDepth), float_cell(1)};
    case spv::BuiltInSamplePosition: return BuiltInValue{float_cell(0.5), float_cell(0.5)};
    case spv::BuiltInBaryCoordKHR:
    case spv::BuiltInBaryCoordNoPerspKHR:
      return BuiltInValue{interpolated(self, {1, 0, 0}, 32), interpolated(self, {0, 1, 0}, 32),
                          interpolated(self, {0, 0, 1}, 32)};
    case spv::BuiltInHelperInvocation: return vector_value({self.is_helper ? 1U : 0U});
    case spv::BuiltInSampleMask: return vector_value({self.is_helper ? 0U : 1U});
    case spv::BuiltInFrontFacing: return vector_value({1});
    case spv::BuiltInInstanceIndex: return vector_value({place[1]});
    case spv::BuiltInBaseVertex:
    case spv::BuiltInBaseInstance:
    case spv::BuiltInDrawIndex:
    case spv::BuiltInDeviceIndex:
    case spv::BuiltInViewIndex:
    case spv::BuiltInPrimitiveId:
    case spv::BuiltInLayer:
    case spv::BuiltInViewportIndex:
    case spv::BuiltInSampleId:
    case spv::BuiltInShadingRateKHR: return BuiltInValue{};
    default: return subgroup_built_in(self, built_in);
  }
  // clang-format on
}

std::optional<Word> location_word(const Inputs& inputs, uint32_t word, uint32_t vertex) {
  const auto values = inputs.locations.find(word / 4);
  if (values == inputs.locations.end() || vertex >= values->second.size()) return std::nullopt;
  return values->second[vertex][word % 4];
}

Cell location_cell(const Invocation& self, const Port& port, uint32_t lane) {
  const Inputs& inputs = self.machine.inputs;
  const bool is_fragment = self.machine.program.stage == spv::ExecutionModelFragment;
  const uint32_t word = port.first_word + lane * (port.width == 64 ? 2 : 1);
  const uint32_t vertex = is_fragment ? 0 : self.place[0];
  const std::optional<Word> low = location_word(inputs, word, vertex);
  if (!low) return {0, 0, undefined_mark(Cause::NotSupplied, port.origin)};
  if (port.width == 64) return {uint64_t{location_word(inputs, word + 1, vertex).value_or(0)} << 32 | *low};
  if (port.kind != ScalarKind::Float) return {*low & width_mask(port.width)};
  if (!is_fragment || port.is_flat) return converted(Real(Cell{*low}, 32), port.width).cell(0);
  const auto corner = [&](uint32_t at) { return std::bit_cast<float>(location_word(inputs, word, at).value_or(*low)); };
  return interpolated(self, {corner(0), corner(1), corner(2)}, port.width);
}

}  // namespace

void supply_inputs(Invocation& invocation) {
  for (const Port& port : invocation.machine.program.inputs) {
    Cell* cells = invocation.cells + port.cell;
    if (port.built_in == spv::BuiltInMax) {
      for (uint32_t lane = 0; lane < port.count; ++lane) cells[lane] = location_cell(invocation, port, lane);
    } else if (const auto value = built_in_value(invocation, port.built_in)) {
      std::copy_n(value->begin(), std::min<size_t>(port.count, value->size()), cells);
    }
  }
}

}  // namespace morph::run::interpreter
