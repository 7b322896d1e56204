#include "run/interpreter/stage_run.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/harness/companion.h"

// Each instance draws the same points. An invocation's place is its vertex and its instance.
namespace morph::run::interpreter {
namespace {

void make_up_instances(const Interface& /*interface*/, const Style& style, Inputs& inputs) {
  inputs.instance_count = style.instances;
}

Launch launch_vertices(const Interface& /*interface*/, const Inputs& inputs) {
  return {.input_rows = inputs.vertex_count,
          .input_vertices = 1,
          .output_rows = inputs.instance_count,
          .output_vertices = inputs.vertex_count,
          .reach = {capped_product(inputs.vertex_count, inputs.instance_count), 1, 1}};
}

class VertexRun : public StageRun {
 public:
  using StageRun::StageRun;

  void run(Scheduler& scheduler) override {
    declare_outputs(Output::Row::Instance);
    for (uint32_t instance = 0; instance < launch_.output_rows; ++instance) {
      for (uint32_t vertex = 0; vertex < launch_.output_vertices; ++vertex)
        scheduler.run_alone({vertex, {vertex, instance}});
    }
  }

  void collect(Invocation& invocation) override {
    collect_outputs(invocation, size_t{invocation.place[1]} * launch_.output_vertices + invocation.place[0]);
  }

 private:
  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override {
    if (which == spv::BuiltInVertexIndex) return vector_value({self.place[0]});
    if (which == spv::BuiltInInstanceIndex) return vector_value({self.place[1]});
    if (which == spv::BuiltInBaseVertex || which == spv::BuiltInBaseInstance) return BuiltInValue{};
    return StageRun::built_in(self, which);
  }
};

}  // namespace
}  // namespace morph::run::interpreter

namespace morph::run {
namespace {

void harness_vertex(const Interface& interface, Harness& harness) {
  harness.draw(Harness::Topology::Points, harness.inputs.vertex_count);
  harness.instance_count = harness.inputs.instance_count;
  Capture capture(harness, Output::Row::Instance);
  const auto copy_vertex = [&] {
    Id item = capture.input(spv::BuiltInVertexIndex);
    if (harness.instance_count != 1) {
      item = capture.code().sum(capture.code().times(capture.input(spv::BuiltInInstanceIndex), harness.vertex_count),
                                item);
    }
    capture.copy_outputs(Rate::Invocation, item);
  };
  capture.wrap([&] { capture.write_point_size(); }, copy_vertex);
  capture.finish();
  add_reading_fragment_shader(interface, harness);
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kVertexStage = {
    .model = spv::ExecutionModelVertex,
    .name = "vertex",
    .is_preferred = true,
    .repeats_invocations = true,
    .make_up_launch = interpreter::make_up_instances,
    .launch = interpreter::launch_vertices,
    .interpret = interpreter::make_run<interpreter::VertexRun>,
    .harness = harness_vertex,
};
