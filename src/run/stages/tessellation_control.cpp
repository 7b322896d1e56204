#include "run/stages/tessellator.h"
#include "run/stages/workgroups.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/harness/companion.h"

// The invocations of a patch run as a workgroup that shares its outputs. The levels are built-ins of the whole patch.
namespace morph::run::interpreter {
namespace {

Launch launch_control(const Interface& interface, const Inputs& inputs) {
  const uint32_t vertices =
      execution_mode(interface.entry_point, spv::ExecutionModeOutputVertices).value_or(inputs.patch_size);
  return {.input_rows = inputs.primitive_count,
          .input_vertices = inputs.patch_size,
          .output_rows = inputs.primitive_count,
          .output_vertices = vertices,
          .reach = {capped_product(inputs.primitive_count, vertices), 1, 1}};
}

class ControlRun : public StageRun {
 public:
  using StageRun::StageRun;

  void run(Scheduler& scheduler) override {
    machine_.program.local_size = {launch_.output_vertices, 1, 1};
    declare_outputs(Output::Row::Patch);
    for (uint32_t patch = 0; patch < launch_.output_rows; ++patch) {
      scheduler.run_workgroup(patch, {patch});
      for (const Port& port : machine_.program.outputs) collect_port(port, patch);
    }
  }

 private:
  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override {
    if (which == spv::BuiltInPrimitiveId) return vector_value({self.row});
    if (which == spv::BuiltInInvocationId) return vector_value({self.lane});
    if (which == spv::BuiltInPatchVertices) return vector_value({launch_.input_vertices});
    return StageRun::built_in(self, which);
  }

  void collect_port(const Port& port, uint32_t patch) {
    const uint32_t width = port.rate == Rate::Row ? 1 : launch_.output_vertices;
    for (uint32_t item = 0; item < std::min(width, port.items); ++item) {
      outputs_.collect(port, shared_cells(machine_, port, item), size_t{patch} * width + item, machine_.taint);
    }
  }
};

}  // namespace
}  // namespace morph::run::interpreter

namespace morph::run {
namespace {

void add_reading_evaluation_shader(const Interface& control, Harness& harness) {
  Companion reader(spv::ExecutionModelTessellationEvaluation, control, harness);
  declare_tessellation(control.entry_point, launch_of(control, harness.inputs).output_vertices, reader);
  ShaderWriter& code = reader.code();
  reader.write_position(Ids(4, code.cast(reader.digest_outputs(), code.float_type())));
  if (execution_mode(control.entry_point, spv::ExecutionModePointMode)) {
    code.enable(spv::CapabilityTessellationPointSize);
    const Id size = code.built_in(spv::StorageClassOutput, code.float_type(), spv::BuiltInPointSize);
    code.store(size, code.float_constant(1));
  }
  reader.finish();
}

// The shader itself copies its outputs, as no evaluation shader sees a patch whose levels discard it.
void harness_control(const Interface& interface, Harness& harness) {
  Capture capture(harness, Output::Row::Patch);
  ShaderWriter& code = capture.code();
  const auto copy_patch = [&] {
    capture.barrier();
    const Id patch = capture.input(spv::BuiltInPrimitiveId);
    const Id vertex = capture.input(spv::BuiltInInvocationId);
    capture.copy_outputs(Rate::Vertex, code.sum(code.times(patch, capture.launch().output_vertices), vertex), vertex);
    code.when(code.equals(vertex, 0), [&] { capture.copy_outputs(Rate::Row, patch); });
  };
  capture.wrap([] {}, copy_patch);
  capture.finish();
  add_feeding_vertex_shader(interface, harness, Harness::Topology::Patches);
  add_reading_evaluation_shader(interface, harness);
  add_reading_fragment_shader(interface, harness);
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kTessellationControlStage = {
    .model = spv::ExecutionModelTessellationControl,
    .name = "tessellation control",
    .repeats_invocations = true,
    .has_arrayed_inputs = true,
    .has_arrayed_outputs = true,
    .make_up_launch = make_up_patches,
    .launch = interpreter::launch_control,
    .interpret = interpreter::make_run<interpreter::ControlRun>,
    .harness = harness_control,
};
