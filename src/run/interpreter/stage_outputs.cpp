#include <algorithm>
#include <cstring>

#include "ir/constants.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/real.h"
#include "run/interpreter/stage.h"

namespace morph::run::interpreter {
namespace {

bool is_collected(const Port& port) {
  return port.built_in == spv::BuiltInMax || port.built_in == spv::BuiltInPosition;
}

uint32_t words_per_lane(const Port& port) { return port.width == 64 ? 2 : 1; }

spv::ImageFormat location_format(ScalarKind kind) {
  if (kind == ScalarKind::Float) return spv::ImageFormatRgba32f;
  return kind == ScalarKind::Signed ? spv::ImageFormatRgba32i : spv::ImageFormatRgba32ui;
}

// A narrow component is held as its 32-bit equivalent. Comparisons ignore the sign of a 32-bit zero at a location.
Cell location_component(const Port& port, const Cell& cell) {
  if (port.kind == ScalarKind::Signed) return {static_cast<uint64_t>(sign_extend(cell.bits, port.width)), 0, cell.mark};
  if (port.kind != ScalarKind::Float) return cell;
  const uint64_t bits = port.width == 16 ? converted(Real(cell, 16), 32).cell(0).bits : cell.bits;
  return {bits, 0, mark_of_bits(cell, port.width)};
}

void loosen(std::span<Certainty> certainty) {
  for (Certainty& byte : certainty) byte = std::max(byte, Certainty::Inexact);
}

}  // namespace

StageOutputs::StageOutputs(const Machine& machine) : machine_(machine) {
  const bool is_fragment = machine.program.stage == spv::ExecutionModelFragment;
  const size_t bytes = machine.invocation_count * sizeof(LocationValue);
  for (const Port& port : machine.program.outputs) {
    for (uint32_t word = 0; is_collected(port) && word < port.count * words_per_lane(port); ++word) {
      Output& output = output_at(port, port.first_word + word);
      output.format = location_format(port.kind);
      output.width = is_fragment ? machine.inputs.size : machine.inputs.vertex_count;
      output.bytes.resize(bytes);
      output.certainty.resize(bytes, Certainty::Undefined);
    }
  }
}

Output& StageOutputs::output_at(const Port& port, uint32_t word) {
  Output::Sort sort =
      machine_.program.stage == spv::ExecutionModelFragment ? Output::Sort::Colour : Output::Sort::Varying;
  if (port.built_in == spv::BuiltInPosition) sort = Output::Sort::Position;
  return outputs_.try_emplace({sort, word / 4}, Output{sort, {.binding = word / 4}}).first->second;
}

void StageOutputs::collect_port(const Invocation& invocation, const Port& port, size_t item) {
  const std::span<const Cell> cells(invocation.cells + port.cell, port.count);
  const bool is_partly_defined = has_defined_cell(cells);
  const size_t bytes = words_per_lane(port) * sizeof(Word);
  for (uint32_t lane = 0; lane < port.count; ++lane) {
    const uint32_t word = port.first_word + lane * words_per_lane(port);
    const Cell cell = location_component(port, cells[lane]);
    const Mark mark = port.width == 64 && cell.mark == kSignOpen ? kInexact : cell.mark;
    Output& output = output_at(port, word);
    const size_t offset = item * sizeof(LocationValue) + word % 4 * sizeof(Word);
    std::memcpy(output.bytes.data() + offset, &cell.bits, bytes);
    std::fill_n(output.certainty.data() + offset, bytes, machine_.certainty_of(mark, is_partly_defined, port.origin));
  }
}

void StageOutputs::collect(const Invocation& invocation) {
  if (outputs_.empty() || invocation.is_beyond_framebuffer()) return;
  const size_t item = size_t{invocation.place[1]} * machine_.inputs.size + invocation.place[0];
  bool is_discarded = invocation.is_killed || invocation.is_helper;
  bool is_tainted = invocation.is_tainted;
  for (const Port& port : machine_.program.outputs) {
    if (port.built_in != spv::BuiltInSampleMask || is_discarded) continue;
    const Cell& mask = invocation.cells[port.cell];
    is_tainted |= machine_.certainty_of(mask.mark, false, port.origin) != Certainty::Exact;
    is_discarded = !is_undefined(mask.mark) && (mask.bits & 1) == 0;
  }
  for (const Port& port : machine_.program.outputs) {
    if (!is_discarded && is_collected(port)) collect_port(invocation, port, item);
  }
  for (auto& entry : outputs_) {
    const std::span certainty(entry.second.certainty.data() + item * sizeof(LocationValue), sizeof(LocationValue));
    if (is_discarded) std::ranges::fill(certainty, Certainty::Exact);
    if (is_tainted) loosen(certainty);
  }
}

std::vector<Output> StageOutputs::finish(Machine& machine) {
  std::vector<Output> outputs;
  for (Memory& memory : machine.memories) {
    if (!memory.is_writable || !memory.is_supplied) continue;
    // On another path, an invocation could have written anywhere.
    if (machine.is_tainted) loosen(memory.contents.certainty);
    outputs.push_back(std::move(memory.contents));
  }
  for (auto& entry : outputs_) outputs.push_back(std::move(entry.second));
  std::ranges::sort(outputs, {}, [](const Output& output) { return std::pair(output.sort, output.slot); });
  return outputs;
}

}  // namespace morph::run::interpreter
