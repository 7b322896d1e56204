#include "run/stages/tessellator.h"
#include "run/stages/workgroups.h"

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

const morph::run::Stage morph::run::kTessellationControlStage = {
    .model = spv::ExecutionModelTessellationControl,
    .name = "tessellation control",
    .repeats_invocations = true,
    .has_arrayed_inputs = true,
    .has_arrayed_outputs = true,
    .make_up_launch = make_up_patches,
    .launch = interpreter::launch_control,
    .interpret = interpreter::make_run<interpreter::ControlRun>,
};
