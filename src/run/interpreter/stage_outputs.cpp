#include <algorithm>
#include <cstring>

#include "ir/constants.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/real.h"
#include "run/interpreter/stage.h"
#include "run/interpreter/written.h"

namespace morph::run::interpreter {
namespace {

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

// An attachment holds no depth outside 0 to 1, nor one that breaks the shader's promise about the triangle's.
Cell stored_depth(Machine& machine, const Cell& cell) {
  const auto promises = [&](spv::ExecutionMode mode) { return machine.program.modes.contains(mode); };
  const bool is_unchanged = promises(spv::ExecutionModeDepthUnchanged);
  const double least = is_unchanged || promises(spv::ExecutionModeDepthGreater) ? kTriangleDepth : 0;
  const double most = is_unchanged || promises(spv::ExecutionModeDepthLess) ? kTriangleDepth : 1;
  const Real depth(cell, 32);
  if (depth.low() >= least && depth.high() <= most) return cell;
  return depending_on(cell, inexact_unless(machine.consult_device().is_interpreter, Cause::Device));
}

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

StageOutputs::StageOutputs(Machine& machine) : machine_(machine) {
  const bool is_fragment = machine.program.stage == spv::ExecutionModelFragment;
  const size_t bytes = machine.invocation_count * sizeof(LocationValue);
  for (const Port& port : machine.program.outputs) {
    for (uint32_t word = 0; word < port.count * words_per_lane(port); ++word) {
      Output& output = output_at(port, port.first_word + word);
      output.format = location_format(port.kind);
      output.width = is_fragment ? machine.inputs.size : machine.inputs.vertex_count;
      output.is_per_pixel = is_fragment;
      output.bytes.resize(bytes);
      output.certainty.resize(bytes, Certainty::Undefined);
      output.causes.resize(bytes, Cause::Untouched);
    }
  }
}

Output& StageOutputs::output_at(const Port& port, uint32_t word) {
  using Sort = Output::Sort;
  Sort sort = machine_.program.stage == spv::ExecutionModelFragment ? Sort::Colour : Sort::Varying;
  Slot slot{.binding = word / 4};
  if (port.is_second_colour) sort = Sort::SecondColour;
  if (port.built_in != spv::BuiltInMax) sort = port.built_in == spv::BuiltInPosition ? Sort::Position : Sort::BuiltIn;
  if (sort == Sort::BuiltIn) slot = {0, static_cast<uint32_t>(port.built_in), word / 4};
  const auto [entry, is_new] = outputs_.try_emplace({sort, slot});
  if (is_new) entry->second = {sort, slot};
  return entry->second;
}

void StageOutputs::collect_port(const Invocation& invocation, const Port& port, size_t item) {
  const std::span<const Cell> cells(invocation.cells + port.cell, port.count);
  const bool is_partly_defined = has_defined_cell(cells);
  const uint32_t bytes = words_per_lane(port) * 4;
  for (uint32_t lane = 0; lane < port.count; ++lane) {
    const uint32_t word = port.first_word + lane * words_per_lane(port);
    Cell cell = location_component(port, cells[lane]);
    if (port.built_in == spv::BuiltInFragDepth) cell = stored_depth(machine_, cell);
    cell = depending_on(cell, inexact_mark(invocation.taint));
    Output& output = output_at(port, word);
    const size_t offset = item * sizeof(LocationValue) + word % 4 * sizeof(Word);
    std::memcpy(output.bytes.data() + offset, &cell.bits, bytes);
    clear_certainty(output, {offset, offset + bytes});
    note_certainty(machine_, output, {offset, offset + bytes}, cell.mark, is_partly_defined, port.origin);
    if (const auto range = range_of(cell, bytes * 8, offset)) output.ranges.push_back(*range);
    if (port.built_in != spv::BuiltInMax && cause_of(cell.mark) != Cause::Unwritten) {
      written_built_ins_.insert(port.built_in);
    }
  }
}

void StageOutputs::collect(Invocation& invocation) {
  if (outputs_.empty() || invocation.is_beyond_framebuffer()) return;
  const Inputs& inputs = machine_.inputs;
  const bool is_fragment = machine_.program.stage == spv::ExecutionModelFragment;
  const size_t item =
      size_t{invocation.place[1]} * (is_fragment ? inputs.size : inputs.vertex_count) + invocation.place[0];
  bool is_discarded = invocation.is_killed || invocation.is_helper;
  for (const Port& port : machine_.program.outputs) {
    if (port.built_in != spv::BuiltInSampleMask || is_discarded) continue;
    const Cell& mask = invocation.cells[port.cell];
    if (is_doubtful(mask.mark)) invocation.taint = is_inexact(mask.mark) ? cause_of(merged(mask.mark)) : Cause::Device;
    is_discarded = !is_undefined(mask.mark) && (mask.bits & 1) == 0;
  }
  const Extent bytes{item * sizeof(LocationValue), (item + 1) * sizeof(LocationValue)};
  for (auto& entry : outputs_) {
    if (!is_discarded) break;
    clear_certainty(entry.second, bytes);
    if (invocation.is_tainted()) loosen(entry.second, bytes, invocation.taint);
  }
  for (const Port& port : machine_.program.outputs) {
    const bool is_own_mask = port.built_in == spv::BuiltInSampleMask && !invocation.is_killed && !invocation.is_helper;
    if (!is_discarded || is_own_mask) collect_port(invocation, port, item);
  }
}

std::vector<Output> StageOutputs::finish() {
  std::vector<Output> outputs;
  for (Memory& memory : machine_.memories) {
    if (memory.is_writable && memory.is_supplied) outputs.push_back(finished_memory(memory, machine_.taint));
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
