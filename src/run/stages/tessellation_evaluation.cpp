#include "run/interpreter/real.h"
#include "run/interpreter/stage_run.h"
#include "run/stages/tessellator.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/harness/companion.h"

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

namespace morph::run {
namespace {

void add_feeding_control_shader(const Interface& evaluation, Harness& harness, uint32_t level) {
  Companion feeder(spv::ExecutionModelTessellationControl, evaluation, harness);
  ShaderWriter& code = feeder.code();
  declare_tessellation(evaluation.entry_point, harness.inputs.patch_size, feeder);
  const Id patch = feeder.input(spv::BuiltInPrimitiveId);
  const Id vertex = feeder.input(spv::BuiltInInvocationId);
  feeder.write_inputs(Rate::Vertex, feeder.given_at(code.sum(code.times(patch, harness.inputs.patch_size), vertex)),
                      vertex);
  code.when(code.equals(vertex, 0), [&] {
    feeder.write_inputs(Rate::Row, feeder.given_at(patch));
    for (const auto& [which, count] : {std::pair(spv::BuiltInTessLevelOuter, 4U), {spv::BuiltInTessLevelInner, 2U}}) {
      const Id type = code.array_of(code.float_type(), count);
      const Id levels = code.built_in(spv::StorageClassOutput, type, which);
      code.decorate(levels, spv::DecorationPatch);
      code.store(levels, code.value(spv::OpCompositeConstruct, type,
                                    Ids(count, code.float_constant(static_cast<float>(level)))));
    }
  });
  feeder.finish();
}

// A device shades the points in any order, so each finds its number from where it is. A stray one gets their count.
Id number_of_point(Capture& capture, const Tessellation& tessellation) {
  constexpr float kNearness = 1.0F / 32;
  ShaderWriter& code = capture.code();
  const Id real = code.float_type();
  const Id vec3 = code.vector_of(real, 3);
  const Id coordinate = capture.load_built_in(spv::BuiltInTessCoord, vec3);
  Id number = code.constant(static_cast<Word>(tessellation.points.size()));
  for (uint32_t index = 0; index < tessellation.points.size(); ++index) {
    Ids point;
    for (const double part : tessellation.points[index]) point.push_back(code.float_constant(static_cast<float>(part)));
    const Id away = code.value(spv::OpFSub, vec3, {coordinate, code.value(spv::OpCompositeConstruct, vec3, point)});
    const Id is_near =
        code.value(spv::OpFOrdLessThan, code.bool_type(),
                   {code.value(spv::OpDot, real, {away, away}), code.float_constant(kNearness * kNearness)});
    number = code.select(is_near, code.constant(index), number);
  }
  return number;
}

void harness_evaluation(const Interface& interface, Harness& harness) {
  const Tessellation tessellation = tessellation_of(interface.entry_point);
  Capture capture(harness, Output::Row::Patch);
  ShaderWriter& code = capture.code();
  // Here the mode says only what the control shader gives.
  for (const Inst mode : harness.module.section(Section::ExecutionModes)) {
    if (mode[1] == spv::ExecutionModeOutputVertices) harness.module.set_operand(mode, 2, harness.inputs.patch_size);
  }
  const auto size_point = [&] {
    if (execution_mode(interface.entry_point, spv::ExecutionModePointMode)) capture.write_point_size();
  };
  capture.wrap(size_point, [&] {
    const uint32_t count = capture.launch().output_vertices;
    const Id point = number_of_point(capture, tessellation);
    const Id item = code.sum(code.times(capture.input(spv::BuiltInPrimitiveId), count), point);
    code.when(code.value(spv::OpULessThan, code.bool_type(), {point, code.constant(count)}),
              [&] { capture.copy_outputs(Rate::Invocation, item); });
  });
  capture.finish();
  harness.draw(Harness::Topology::Patches, capped_product(harness.inputs.primitive_count, harness.inputs.patch_size));
  Companion(spv::ExecutionModelVertex, interface, harness).finish();
  add_feeding_control_shader(interface, harness, tessellation.level);
  add_reading_fragment_shader(interface, harness);
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kTessellationEvaluationStage = {
    .model = spv::ExecutionModelTessellationEvaluation,
    .name = "tessellation evaluation",
    .repeats_invocations = true,
    .has_arrayed_inputs = true,
    .make_up_launch = make_up_patches,
    .launch = interpreter::launch_evaluation,
    .interpret = interpreter::make_run<interpreter::EvaluationRun>,
    .harness = harness_evaluation,
};
