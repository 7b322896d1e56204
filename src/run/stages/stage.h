#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "run/inputs/style.h"
#include "run/interface/interface.h"

// All that differs between shader stages. Each has a file in this folder, and a row in stages.cpp.
namespace morph::run {

namespace interpreter {
struct Machine;
class StageRun;
}  // namespace interpreter

struct Harness;

// How much a run takes in and gives out. Inputs::locations and the items of an Output both lie row after row.
struct Launch {
  // Primitives, patches, workgroups or rays, and the vertices of each.
  uint32_t input_rows = 1;
  uint32_t input_vertices = 0;
  // The same, or instances, geometry invocations or rows of pixels, and the most vertices and primitives of each.
  uint32_t output_rows = 1;
  uint32_t output_vertices = 0;
  uint32_t output_primitives = 0;
  // How far the invocations' coordinates reach, which runtime arrays and storage images cover.
  std::array<uint32_t, 3> reach = {1, 1, 1};

  // What Inputs::locations holds at this rate.
  uint64_t input_values(Rate rate) const { return uint64_t{input_rows} * (rate == Rate::Row ? 1 : input_vertices); }
};

struct Stage {
  spv::ExecutionModel model = spv::ExecutionModelMax;
  // As in "a tessellation control shader".
  std::string_view name;
  // Whether it is chosen ahead of a module's other entry points.
  bool is_preferred = false;
  bool has_workgroups = false;
  // Whether a device may run an invocation more than once.
  bool repeats_invocations = false;
  // Whether its variables are arrays with an item for each vertex or primitive. Invocations share such outputs.
  bool has_arrayed_inputs = false;
  bool has_arrayed_outputs = false;
  // Whether the interpreter invents what the stages around it do, so that no driver can give the same result.
  bool is_modelled = false;

  // Sets the counts that suit the shader and the style.
  void (*make_up_launch)(const Interface&, const Style&, Inputs&) = nullptr;
  // Of the interface, it needs only the entry point and the local size.
  Launch (*launch)(const Interface&, const Inputs&) = nullptr;
  // Its built-ins, instructions, scheduling and outputs in the interpreter.
  std::unique_ptr<interpreter::StageRun> (*interpret)(interpreter::Machine&) = nullptr;
  // Its pipeline on a driver: the other stages, the launch, and the code that captures its outputs.
  void (*harness)(const Interface&, Harness&) = nullptr;
};

// Null for an execution model that cannot be run.
const Stage* stage_of(Word model);
// For a runnable interface.
inline Launch launch_of(const Interface& interface, const Inputs& inputs) {
  return stage_of(interface.stage)->launch(interface, inputs);
}

// The mode's first operand, or 0 if it has none. Nothing if the entry point lacks the mode.
std::optional<Word> execution_mode(Inst entry_point, spv::ExecutionMode mode);
// Products of counts stop at UINT32_MAX.
uint32_t capped_product(std::span<const uint32_t> factors);
inline uint32_t capped_product(uint32_t a, uint32_t b) { return capped_product(std::array{a, b}); }

extern const Stage kComputeStage, kVertexStage, kFragmentStage, kGeometryStage, kTessellationControlStage,
    kTessellationEvaluationStage, kTaskStage, kMeshStage;
extern const std::array<Stage, 6> kRayTracingStages;

}  // namespace morph::run
