#include "run/interpreter/real.h"
#include "run/interpreter/stage_run.h"
#include "run/stages/tessellator.h"

// Each patch is evaluated at the points of its Tessellation. An invocation's place is the number of its point.
namespace morph::run::interpreter {
namespace {

// Tessellators work in fixed point.
constexpr double kCoordinateError = 0x1p-13;

Launch launch_evaluation(const Interface& interface, const Inputs& inputs) {
  const auto points = static_cast<uint32_t>(tessellation_of(interface.entry_point).points.size());
  return {.input_rows = inputs.primitive_count,
          .input_vertices = inputs.patch_size,
          .output_rows = inputs.primitive_count,
          .output_vertices = points,
          .reach = {capped_product(inputs.primitive_count, points), 1, 1}};
}

class EvaluationRun : public StageRun {
 public:
  using StageRun::StageRun;

  void run(Scheduler& scheduler) override {
    declare_outputs(Output::Row::Patch);
    for (uint32_t patch = 0; patch < launch_.output_rows; ++patch) {
      for (uint32_t point = 0; point < launch_.output_vertices; ++point) scheduler.run_alone({patch, {point}});
    }
  }

  void collect(Invocation& invocation) override {
    collect_outputs(invocation, size_t{invocation.row} * launch_.output_vertices + invocation.place[0]);
  }

 private:
  // A point is exact if it divides its edges into quarters.
  BuiltInValue coordinate(uint32_t number) const {
    const std::array<double, 3>& point = tessellation_.points[number];
    const bool is_exact = std::ranges::all_of(point, [](double part) { return part * 4 == std::floor(part * 4); });
    BuiltInValue value;
    for (size_t axis = 0; axis < point.size(); ++axis) {
      value[axis] = Real(point[axis], 32).with_error(is_exact || point[axis] == 0 ? 0 : kCoordinateError).cell(0);
    }
    return value;
  }

  // A device need not pass on the levels that the domain has no use for.
  BuiltInValue levels(uint32_t of_triangles, uint32_t of_quads, uint32_t of_isolines) const {
    uint32_t used = tessellation_.domain == spv::ExecutionModeQuads ? of_quads : of_isolines;
    if (tessellation_.domain == spv::ExecutionModeTriangles) used = of_triangles;
    BuiltInValue value;
    for (uint32_t index = 0; index < of_quads; ++index) {
      const bool is_sure = index < used || machine_.consult_device().is_interpreter;
      value[index] = depending_on(float_cell(tessellation_.level), inexact_unless(is_sure, Cause::Device));
    }
    return value;
  }

  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override {
    // clang-format off
    switch (which) {
      case spv::BuiltInTessCoord: return coordinate(self.place[0]);
      case spv::BuiltInTessLevelOuter: return levels(3, 4, 2);
      case spv::BuiltInTessLevelInner: return levels(1, 2, 0);
      case spv::BuiltInPrimitiveId: return vector_value({self.row});
      case spv::BuiltInPatchVertices: return vector_value({launch_.input_vertices});
      default: return StageRun::built_in(self, which);
    }
    // clang-format on
  }

  Tessellation tessellation_ = tessellation_of(machine_.program.entry_point);
};

}  // namespace
}  // namespace morph::run::interpreter

const morph::run::Stage morph::run::kTessellationEvaluationStage = {
    .model = spv::ExecutionModelTessellationEvaluation,
    .name = "tessellation evaluation",
    .repeats_invocations = true,
    .has_arrayed_inputs = true,
    .make_up_launch = make_up_patches,
    .launch = interpreter::launch_evaluation,
    .interpret = interpreter::make_run<interpreter::EvaluationRun>,
};
