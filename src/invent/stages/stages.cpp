#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "invent/stages/stage_parts.h"

// The table of stages, and what every entry point declares.
namespace morph::invent {
namespace {

void declare_float_controls(Program& program) {
  const auto declare = [&](Feature feature, spv::ExecutionMode mode) {
    if (!program.policy.has(feature)) return false;
    program.use(feature);
    // A device may need every width to have the same mode.
    for (const Word width : {16U, 32U, 64U}) {
      if (width != 32 && !program.writer.has(width == 16 ? spv::CapabilityFloat16 : spv::CapabilityFloat64)) continue;
      program.writer.add(Writer::Section::Modes, spv::OpExecutionMode, {program.function.id, mode, width});
    }
    return true;
  };
  declare(Feature::SignedZeroInfNanPreserve, spv::ExecutionModeSignedZeroInfNanPreserve);
  if (!declare(Feature::DenormPreserve, spv::ExecutionModeDenormPreserve)) {
    declare(Feature::DenormFlushToZero, spv::ExecutionModeDenormFlushToZero);
  }
  if (!declare(Feature::RoundingModeRTE, spv::ExecutionModeRoundingModeRTE)) {
    declare(Feature::RoundingModeRTZ, spv::ExecutionModeRoundingModeRTZ);
  }
}

bool is_allowed(Stage stage, const Allowed& allowed) {
  const std::optional<Feature> feature = row_of(stage).feature;
  return (!feature || allowed.features.has(*feature)) && least_version_of(stage) <= allowed.highest_version;
}

}  // namespace

const StageRow& row_of(Stage stage) {
  constexpr std::array kRows = {&kComputeRow, &kFragmentRow,   &kVertexRow, &kGeometryRow,
                                &kControlRow, &kEvaluationRow, &kTaskRow,   &kMeshRow};
  const auto index = static_cast<size_t>(stage);
  return index < kRows.size() ? *kRows[index] : kRayRows[index - kRows.size()];
}

Word least_version_of(Stage stage) {
  const std::optional<Feature> feature = row_of(stage).feature;
  return spirv_version(1, feature ? row_of(*feature).minor_version : 0);
}

Stage draw_stage(Random& random, const Allowed& allowed) {
  Weights weights;
  for (size_t index = 0; index < kStageCount; ++index) {
    const auto stage = static_cast<Stage>(index);
    weights.add(is_allowed(stage, allowed) ? row_of(stage).weight : 0);
  }
  return static_cast<Stage>(weights.draw(random));
}

Stage parse_stage(std::string_view name) {
  std::vector<std::string_view> known;
  for (size_t index = 0; index < kStageCount; ++index) {
    const StageRow& row = row_of(static_cast<Stage>(index));
    if (name == row.name || name == row.suffix) return static_cast<Stage>(index);
    known.push_back(row.name);
  }
  fail("there is no stage '{}'; try {}", name, fmt::join(known, ", "));
}

std::string_view stage_name(Stage stage) { return row_of(stage).name; }

void begin_stage(Program& program) {
  const StageRow& row = row_of(program.policy.stage);
  if (row.feature) program.use(*row.feature);
  program.invention.inputs.size = kFramebufferSide;
  const uint32_t count = row.launch(program);
  program.frames = {{kUniformFrame, {0}}, {kUniformFrame, Points(count)}};
  program.calls.resize(count);
  for (uint32_t invocation = 0; invocation < count; ++invocation)
    program.flow.active.push_back(static_cast<Point>(invocation));
}

Id row_index(Program& program, Variable::Row row) {
  Id& index = program.function.row_indices[static_cast<size_t>(row)];
  if (index != 0) return index;
  const InPrologue prologue(program);
  return index = row_of(program.policy.stage).number(program, row);
}

Id number_in_rows(Program& program, Id major, Word length, Id minor) {
  const Type* word = program.numeric(kUint32);
  return program.emit(spv::OpIAdd, word,
                      {program.emit(spv::OpIMul, word, {major, program.writer.word(length)}), minor});
}

bool count_call(Program& program, uint32_t most) {
  if (program.flow.is_dead) return true;
  std::vector<uint32_t> calls = program.calls;
  for (const Point point : program.flow.active) ++calls[program.origin_in(kInvocationFrame, point)];
  if (std::ranges::max(calls) > most) return false;
  program.calls = std::move(calls);
  return true;
}

void declare_mode(Program& program, spv::ExecutionMode mode, const Words& operands) {
  program.writer.add(Writer::Section::Modes, spv::OpExecutionMode,
                     joined({program.function.id, static_cast<Word>(mode)}, operands));
}

void declare_entry_point(Program& program) {
  Writer& writer = program.writer;
  const bool has_vulkan_model = program.policy.has(Feature::VulkanMemoryModel);
  if (has_vulkan_model) program.use(Feature::VulkanMemoryModel);
  writer.require(spv::CapabilityShader);
  const bool has_addresses = writer.has(spv::CapabilityPhysicalStorageBufferAddresses);
  writer.add(Writer::Section::EntryPoint, spv::OpMemoryModel,
             {has_addresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical,
              has_vulkan_model ? spv::MemoryModelVulkan : spv::MemoryModelGLSL450});
  const Words head = joined({row_of(program.policy.stage).model, program.function.id}, encode_string("main"));
  writer.add(Writer::Section::EntryPoint, spv::OpEntryPoint, joined(head, program.interface));
  declare_float_controls(program);
}

}  // namespace morph::invent
