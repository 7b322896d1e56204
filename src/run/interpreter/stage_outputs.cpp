#include "run/interpreter/stage_outputs.h"

#include <algorithm>
#include <cstring>

#include "ir/constants.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/real.h"
#include "run/interpreter/written.h"

namespace morph::run::interpreter {
namespace {

// Over all of a run's outputs.
constexpr uint64_t kMaxStageItems = uint64_t{1} << 26;

uint32_t words_per_lane(const Port& port) { return port.width == 64 ? 2 : 1; }

spv::ImageFormat location_format(ScalarKind kind) {
  if (kind == ScalarKind::Float) return spv::ImageFormatRgba32f;
  return kind == ScalarKind::Signed ? spv::ImageFormatRgba32i : spv::ImageFormatRgba32ui;
}

// A narrow component is held as its 32-bit equivalent. Comparisons ignore the sign of a 32-bit zero at a location.
Cell location_component(const Port& port, const Cell& cell) {
  if (port.kind != ScalarKind::Float) {
    if (port.width >= 32) return cell;
    const bool is_signed = port.kind == ScalarKind::Signed;
    return {is_signed ? static_cast<uint64_t>(sign_extend(cell.bits, port.width)) : cell.bits, 0, cell.mark};
  }
  const uint64_t bits = port.width == 16 ? converted(Real(cell, 16), 32).cell(0).bits : cell.bits;
  const Mark mark = mark_of_bits(cell, port.width);
  return {bits, cell.has_bounds() ? cell.bound : 0, mark == kSignOpen && port.width != 64 ? 0 : mark};
}

size_t byte_of(size_t item, uint32_t word) { return item * sizeof(LocationValue) + word % 4 * sizeof(Word); }

void drop_ranges(Output& output, const std::vector<Cause>& open) {
  std::erase_if(output.ranges, [&](const Range& range) { return open[range.first_byte()] != Cause::None; });
}

Output finished_memory(Memory& memory, Cause taint) {
  Output output = std::move(memory.contents);
  for (const auto& entry : memory.ranges) output.ranges.push_back(entry.second);
  // On another path, an invocation could have written anywhere.
  if (taint != Cause::None) memory.open.assign(output.bytes.size(), taint);
  for (size_t byte = 0; byte < memory.open.size(); ++byte) {
    if (memory.open[byte] != Cause::None) loosen(output, {byte, byte + 1}, memory.open[byte]);
  }
  if (!memory.open.empty()) drop_ranges(output, memory.open);
  return output;
}

}  // namespace

StageOutputs::Key StageOutputs::key_of(const Port& port, uint32_t word) const {
  using Sort = Output::Sort;
  if (port.built_in == spv::BuiltInPosition) return {Sort::Position, {}};
  if (port.built_in != spv::BuiltInMax) return {Sort::BuiltIn, {0, static_cast<uint32_t>(port.built_in), word / 4}};
  if (port.is_payload()) return {Sort::Payload, {0, word / 4 - kPayloadLocations}};
  const Sort sort = port.is_second_colour ? Sort::SecondColour : Sort::Colour;
  return {machine_.program.is_fragment() ? sort : Sort::Varying, {0, word / 4}};
}

Output& StageOutputs::declared(Key key, ScalarKind kind, Grid grid) {
  const uint64_t items = uint64_t{grid.width} * grid.rows;
  const auto [entry, is_new] = outputs_.try_emplace(key);
  Output& output = entry->second;
  if (!is_new && output.bytes.size() >= items * sizeof(LocationValue)) return output;
  if ((items_ += items) > kMaxStageItems) throw Stop{Cause::Limit, "there are too many vertices or pixels"};
  output = {key.first, key.second, location_format(kind), grid.width, Bytes(items * sizeof(LocationValue))};
  output.certainty.resize(output.bytes.size(), Certainty::Undefined);
  output.causes.resize(output.bytes.size(), Cause::Untouched);
  output.is_per_pixel = machine_.program.is_fragment();
  output.item = grid.item;
  output.row = grid.row;
  return output;
}

void StageOutputs::declare(const Port& port, Grid grid) {
  for (uint32_t word = 0; word < port.count * words_per_lane(port); ++word) {
    declared(key_of(port, port.first_word + word), port.kind, grid).format = location_format(port.kind);
  }
}

void StageOutputs::put(Output& output, size_t offset, const Port& port, const Cell& cell, bool has_defined_neighbour) {
  const uint32_t bytes = words_per_lane(port) * 4;
  std::memcpy(output.bytes.data() + offset, &cell.bits, bytes);
  clear_certainty(output, {offset, offset + bytes});
  note_certainty(machine_, output, {offset, offset + bytes}, cell.mark, has_defined_neighbour, port.origin);
  if (const auto range = range_of(cell, bytes * 8, offset)) output.ranges.push_back(*range);
}

void StageOutputs::collect(const Port& port, std::span<const Cell> cells, size_t item, Cause taint) {
  const bool is_partly_defined = has_defined_cell(cells);
  for (uint32_t lane = 0; lane < port.count; ++lane) {
    const uint32_t word = port.first_word + lane * words_per_lane(port);
    const Cell cell = depending_on(location_component(port, cells[lane]), inexact_mark(taint));
    put(outputs_.at(key_of(port, word)), byte_of(item, word), port, cell, is_partly_defined);
    if (port.built_in != spv::BuiltInMax && cause_of(cell.mark) != Cause::Unwritten) {
      written_built_ins_.insert(port.built_in);
    }
  }
}

void StageOutputs::note_unchanged(const Port& port, uint32_t lane, size_t item) {
  const uint32_t word = port.first_word + lane * words_per_lane(port);
  std::fill_n(&outputs_.at(key_of(port, word)).causes[byte_of(item, word)], words_per_lane(port) * 4, Cause::Untouched);
}

void StageOutputs::discard(size_t item, Cause taint) {
  const Extent bytes{byte_of(item, 0), byte_of(item + 1, 0)};
  for (auto& entry : outputs_) {
    clear_certainty(entry.second, bytes);
    if (taint != Cause::None) loosen(entry.second, bytes, taint);
  }
}

void StageOutputs::collect_call(Slot slot, Grid grid, const Port& like, std::span<const Cell> cells, size_t item,
                                Cause taint) {
  for (uint32_t lane = 0; lane < cells.size(); ++lane) {
    const uint32_t word = lane * words_per_lane(like);
    Output& output = declared({Output::Sort::Call, {slot.set, slot.binding, slot.element + word / 4}}, like.kind, grid);
    Cell cell = depending_on(location_component(like, cells[lane]), inexact_mark(taint));
    // The call that came first chose the format, so a comparison may not know to ignore the sign of a zero.
    if (like.kind == ScalarKind::Float && like.width != 64 && cell.bits == Word{1} << 31) cell.bits = 0;
    put(output, byte_of(item, word), like, cell, has_defined_cell(cells));
  }
}

void StageOutputs::collect_counts(Slot slot, Grid grid, std::span<const Cell> counts, size_t item, Cause taint) {
  const std::array<Cell, 4> zeros;
  collect_call(slot, grid, {.width = 32, .kind = ScalarKind::Unsigned}, counts.empty() ? zeros : counts, item, taint);
  if (!counts.empty()) return;
  std::fill_n(&outputs_.at({Output::Sort::Call, slot}).causes[byte_of(item, 0)], sizeof(LocationValue),
              Cause::Untouched);
}

std::vector<Output> StageOutputs::finish() {
  std::vector<Output> outputs;
  for (Memory& memory : machine_.memories) {
    if (memory.is_writable && memory.is_supplied && !memory.workgroup_start)
      outputs.push_back(finished_memory(memory, machine_.taint));
  }
  for (auto& entry : outputs_) {
    Output& output = entry.second;
    // Front ends declare built-ins that the shader never writes.
    if (output.sort == Output::Sort::BuiltIn && !written_built_ins_.contains(output.slot.binding)) continue;
    std::ranges::sort(output.ranges, {}, &Range::position);
    outputs.push_back(std::move(output));
  }
  std::ranges::sort(outputs, {}, [](const Output& output) { return std::pair(output.sort, output.slot); });
  return outputs;
}

}  // namespace morph::run::interpreter
