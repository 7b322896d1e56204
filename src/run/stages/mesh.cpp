#include <fmt/format.h>

#include "run/stages/workgroups.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/harness/companion.h"

// Each workgroup gives a Call of OpSetMeshOutputsEXT with its counts of vertices and primitives, and that many items of
// each output. The indices of its primitives are a built-in. All workgroups share one made-up payload, as those of one
// task do.
namespace morph::run::interpreter {
namespace {

Launch launch_meshes(const Interface& interface, const Inputs& inputs) {
  Launch launch = launch_groups(interface, inputs);
  launch.input_rows = 1;
  launch.output_vertices = execution_mode(interface.entry_point, spv::ExecutionModeOutputVertices).value_or(0);
  launch.output_primitives = execution_mode(interface.entry_point, spv::ExecutionModeOutputPrimitivesEXT).value_or(0);
  return launch;
}

bool holds_indices(const Port& port) {
  return port.built_in == spv::BuiltInPrimitivePointIndicesEXT ||
         port.built_in == spv::BuiltInPrimitiveLineIndicesEXT ||
         port.built_in == spv::BuiltInPrimitiveTriangleIndicesEXT;
}

class MeshRun : public WorkgroupRun {
 public:
  using WorkgroupRun::WorkgroupRun;

  bool decode(Decoder& decoder) override {
    if (decoder.source.opcode != spv::OpSetMeshOutputsEXT) return false;
    decoder.emit(in_stage<MeshRun, &MeshRun::set_outputs>, 2);
    return true;
  }

  void supply(Invocation& invocation) override {
    invocation.may_write_shared_outputs = false;
    WorkgroupRun::supply(invocation);
  }

 private:
  Cell input_cell(const Invocation& /*self*/, const Port& port, uint32_t /*item*/, uint32_t lane) const override {
    return given_cell(port, 0, lane);
  }

  void set_outputs(const Op& op, Invocation& self) {
    if (std::exchange(self.may_write_shared_outputs, true)) machine_.stop(Cause::Protocol, op.origin, "a second call");
    ++callers_;
    origin_ = op.origin;
    if (self.lane != 0) return;
    counts_ = {self.cells[op.a], self.cells[op.b]};
    for (const Cell& count : counts_) self.require(op, count.mark, "a count");
    if (counts_[0].bits > launch_.output_vertices || counts_[1].bits > launch_.output_primitives) {
      machine_.stop(Cause::Index, op.origin, "more vertices or primitives than are declared");
    }
  }

  uint32_t count_at(Rate rate) const {
    return counts_.empty() ? 0 : offset_of(counts_[rate == Rate::Primitive ? 1 : 0].bits);
  }

  void check_unwritten(const Port& port, uint32_t item) const {
    for (uint32_t lane = 0; lane < port.count; ++lane) {
      const History::Entry& write =
          machine_.workgroup_histories[port.cell + item * port.stride + lane][Access::AtomicWrite];
      if (write.invocation != 0) machine_.stop(Cause::Index, write.origin, "a write beyond the count of mesh outputs");
    }
  }

  void check_indices(const Port& port, std::span<const Cell> indices) const {
    for (const Cell& index : indices) {
      if (is_undefined(index.mark) || index.bits < count_at(Rate::Vertex)) continue;
      machine_.stop(Cause::Index, port.origin,
                    fmt::format("a primitive with vertex {} of {}", index.bits, count_at(Rate::Vertex)));
    }
  }

  void collect_port(const Port& port, uint32_t row, Cause taint) {
    const size_t width = port.rate == Rate::Primitive ? launch_.output_primitives : launch_.output_vertices;
    for (uint32_t item = count_at(port.rate); item < port.items; ++item) check_unwritten(port, item);
    for (uint32_t item = 0; item < std::min(count_at(port.rate), port.items); ++item) {
      const std::vector<Cell> cells = shared_cells(machine_, port, item);
      if (holds_indices(port)) check_indices(port, cells);
      outputs_.collect(port, cells, row * width + item, taint);
    }
  }

  void collect_workgroup(uint32_t row) override {
    if (callers_ != 0 && callers_ != capped_product(machine_.program.local_size)) {
      machine_.stop(Cause::Protocol, origin_, "a call that only part of the workgroup makes");
    }
    Cause taint = machine_.taint;
    for (const Cell& count : counts_) taint = std::max(taint, cause_of(merged(count.mark)));
    const Grid grid{.rows = launch_.output_rows, .row = Output::Row::Workgroup};
    outputs_.collect_counts({0, spv::OpSetMeshOutputsEXT}, grid, counts_, row, taint);
    for (const Port& port : machine_.program.outputs) {
      if (port.rate != Rate::Row) collect_port(port, row, taint);
    }
    counts_.clear();
    callers_ = 0;
  }

  // Of the workgroup that is running.
  std::vector<Cell> counts_;
  uint32_t callers_ = 0;
  uint32_t origin_ = 0;
};

}  // namespace
}  // namespace morph::run::interpreter

namespace morph::run {
namespace {

// One workgroup of it launches all of the mesh shader's.
void add_feeding_task_shader(const Interface& mesh, Harness& harness, Inst payload) {
  Companion task(spv::ExecutionModelTaskEXT, mesh, harness);
  ShaderWriter& code = task.code();
  task.mode(spv::ExecutionModeLocalSize, {1, 1, 1});
  task.write_inputs(Rate::Row, task.given_at(code.constant(0)));
  const std::array<uint32_t, 3> groups = harness.inputs.groups;
  harness.groups = {std::min(harness.groups[0], 1U), 1, 1};
  task.finish(spv::OpEmitMeshTasksEXT, {code.constant(groups[0]), code.constant(groups[1]), code.constant(groups[2]),
                                        task.counterpart(payload, spv::StorageClassTaskPayloadWorkgroupEXT)});
}

void record_mesh_counts(Capture& capture) {
  ShaderWriter& code = capture.code();
  const uint32_t calls = capture.add_call(spv::OpSetMeshOutputsEXT, Output::Item::WholeRow);
  const Function recorder = code.begin_function(2);
  code.when(code.equals(capture.input(spv::BuiltInLocalInvocationIndex), 0), [&] {
    capture.store_words(calls, capture.workgroup_row(), {recorder.parameters()[0].id(), recorder.parameters()[1].id()});
  });
  code.statement(spv::OpReturn);
  for (const Inst counts : capture.instructions({spv::OpSetMeshOutputsEXT})) {
    code.move_before(counts);
    code.call(recorder.id(), counts.operands());
  }
}

void harness_mesh(const Interface& interface, Harness& harness) {
  harness.launch_groups(Harness::Pipeline::Mesh);
  Capture capture(harness, Output::Row::Workgroup);
  capture.mirror_stores();
  record_mesh_counts(capture);
  capture.finish();
  for (const StageVariable& shared : stage_variables(interface.entry_point)) {
    if (shared.first_location && harness.companions.empty())
      add_feeding_task_shader(interface, harness, shared.variable);
  }
  add_reading_fragment_shader(interface, harness);
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kMeshStage = {
    .model = spv::ExecutionModelMeshEXT,
    .name = "mesh",
    .has_workgroups = true,
    .has_arrayed_outputs = true,
    .make_up_launch = interpreter::make_up_groups,
    .launch = interpreter::launch_meshes,
    .interpret = interpreter::make_run<interpreter::MeshRun>,
    .harness = harness_mesh,
};
