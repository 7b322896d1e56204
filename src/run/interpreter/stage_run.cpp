#include "run/interpreter/stage_run.h"

#include <algorithm>

#include "ir/constants.h"
#include "run/interpreter/collectives.h"
#include "run/interpreter/real.h"

namespace morph::run::interpreter {
namespace {

std::optional<BuiltInValue> subgroup_built_in(const Invocation& self, spv::BuiltIn built_in) {
  const uint32_t lanes = subgroup_size(self.machine);
  const auto number = [&](uint64_t bits) { return BuiltInValue{Cell{bits, 0, mark_of_subgroups(self.machine)}}; };
  const auto mask = [&](uint32_t first, uint32_t end) {
    BuiltInValue words;
    for (uint32_t word = 0; word < 4; ++word) {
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

std::optional<Word> location_word(const Inputs& inputs, uint32_t word, uint64_t index) {
  const auto values = inputs.locations.find(word / 4);
  if (values == inputs.locations.end() || index >= values->second.size()) return std::nullopt;
  return values->second[index][word % 4];
}

}  // namespace

Cell float_cell(double value) { return Real(value, 32).cell(0); }

std::vector<Cell> as_payload(std::span<const Cell> cells) {
  std::vector<Cell> passed(cells.begin(), cells.end());
  for (Cell& cell : passed) {
    const Cause cause = is_undefined(cell.mark) ? cause_of(cell.mark) : Cause::None;
    if (cause == Cause::Unset || cause == Cause::Uninitialised || cause == Cause::Undef) {
      cell = {0, 0, undefined_mark(Cause::Unwritten, payload_of(cell.mark))};
    }
  }
  return passed;
}

void emit_end(Decoder& decoder) {
  decoder.emit([](const Op& /*op*/, Invocation& /*self*/) -> const Op* { return nullptr; });
}

StageRun::StageRun(Machine& machine) : machine_(machine), outputs_(machine) {
  const Program& program = machine.program;
  launch_ = program.stage->launch({program.entry_point, program.stage->model, program.local_size}, machine.inputs);
  machine.invocation_count = capped_product(launch_.reach);
}

std::optional<BuiltInValue> StageRun::built_in(const Invocation& self, spv::BuiltIn which) const {
  const bool is_zero =
      which == spv::BuiltInDeviceIndex || which == spv::BuiltInViewIndex || which == spv::BuiltInDrawIndex;
  return is_zero ? BuiltInValue{} : subgroup_built_in(self, which);
}

Cell StageRun::given_cell(const Port& port, uint64_t index, uint32_t lane) const {
  const uint32_t first = port.built_in != spv::BuiltInMax ? location_of(port.built_in) * 4 : port.first_word;
  const uint32_t word = first + lane * (port.width == 64 ? 2 : 1);
  const std::optional<Word> low = location_word(machine_.inputs, word, index);
  if (!low) return {0, 0, undefined_mark(Cause::NotSupplied, port.origin)};
  if (port.width == 64) return {uint64_t{location_word(machine_.inputs, word + 1, index).value_or(0)} << 32 | *low};
  if (port.kind != ScalarKind::Float) return {*low & width_mask(port.width)};
  return converted(Real(Cell{*low}, 32), port.width).cell(0);
}

Cell StageRun::input_cell(const Invocation& self, const Port& port, uint32_t item, uint32_t lane) const {
  if (port.rate == Rate::Row) return given_cell(port, self.row, lane);
  // An array may be longer than the patch.
  if (item >= launch_.input_vertices) return {0, 0, undefined_mark(Cause::Unset, port.origin)};
  return given_cell(port, uint64_t{self.row} * launch_.input_vertices + item, lane);
}

void StageRun::supply(Invocation& invocation) {
  for (const Port& port : machine_.program.inputs) {
    if (port.is_shared && invocation.lane != 0) continue;
    Cell* cells = (port.is_shared ? machine_.workgroup_cells.data() : invocation.cells) + port.cell;
    if (port.built_in == spv::BuiltInMax || (port.rate == Rate::Vertex && is_vertex_built_in(port.built_in))) {
      for (uint32_t item = 0; item < port.items; ++item, cells += port.stride) {
        for (uint32_t lane = 0; lane < port.count; ++lane) cells[lane] = input_cell(invocation, port, item, lane);
      }
    } else if (const auto value = built_in(invocation, port.built_in)) {
      std::copy_n(value->begin(), std::min<size_t>(port.count, value->size()), cells);
    }
  }
}

void StageRun::declare_outputs(Output::Row row) {
  for (const Port& port : machine_.program.outputs) {
    Grid grid{launch_.output_vertices, launch_.output_rows, Output::Item::Vertex, row};
    if (port.rate == Rate::Primitive) grid = {launch_.output_primitives, grid.rows, Output::Item::Primitive, row};
    if (port.rate == Rate::Row) grid = {1, grid.rows, Output::Item::WholeRow, row};
    outputs_.declare(port, grid);
  }
}

void StageRun::collect_outputs(const Invocation& invocation, size_t item) {
  for (const Port& port : machine_.program.outputs) {
    outputs_.collect(port, {invocation.cells + port.cell, port.count}, item, invocation.taint);
  }
}

}  // namespace morph::run::interpreter
