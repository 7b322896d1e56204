#include "run/interpreter/collectives.h"
#include "run/stages/workgroups.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/harness/companion.h"

// Each workgroup gives its payload, and a Call of OpEmitMeshTasksEXT with the three counts of its first invocation.
namespace morph::run::interpreter {
namespace {

class TaskRun : public WorkgroupRun {
 public:
  using WorkgroupRun::WorkgroupRun;

  bool decode(Decoder& decoder) override {
    if (decoder.source.opcode != spv::OpEmitMeshTasksEXT) return false;
    emit_workgroup_barrier(decoder);
    decoder.emit(in_stage<TaskRun, &TaskRun::emit_tasks>, 3).variant = decoder.source[3] != 0 ? 1 : 0;
    emit_end(decoder);
    return true;
  }

 private:
  // The variant is 1 if it passes the payload.
  void emit_tasks(const Op& op, Invocation& self) {
    if (self.lane != 0) return;
    counts_ = {self.cells[op.a], self.cells[op.b], self.cells[op.c]};
    for (const Cell& count : counts_) self.require(op, count.mark, "a count");
    passes_payload_ = op.variant != 0;
  }

  void collect_workgroup(uint32_t row) override {
    if (counts_.empty()) throw Stop{Cause::Protocol, "a task shader ends without OpEmitMeshTasksEXT"};
    const Grid grid{.rows = launch_.output_rows, .row = Output::Row::Workgroup};
    outputs_.collect_counts({0, spv::OpEmitMeshTasksEXT}, grid, std::exchange(counts_, {}), row, machine_.taint);
    for (const Port& port : machine_.program.outputs) {
      if (passes_payload_) outputs_.collect(port, as_payload(shared_cells(machine_, port, 0)), row, machine_.taint);
    }
  }

  std::vector<Cell> counts_;
  bool passes_payload_ = false;
};

}  // namespace
}  // namespace morph::run::interpreter

namespace morph::run {
namespace {

// It takes the three counts.
Id write_task_recorder(Capture& capture) {
  ShaderWriter& code = capture.code();
  const uint32_t calls = capture.add_call(spv::OpEmitMeshTasksEXT, Output::Item::WholeRow);
  const Function recorder = code.begin_function(3);
  capture.barrier();
  code.when(code.equals(capture.input(spv::BuiltInLocalInvocationIndex), 0), [&] {
    const Id row = capture.workgroup_row();
    const std::vector<Inst> counts = recorder.parameters();
    capture.store_words(calls, row, {counts[0].id(), counts[1].id(), counts[2].id()});
    capture.copy_outputs(Rate::Row, row);
  });
  code.statement(spv::OpReturn);
  return recorder.id();
}

// Once recorded, each count is cut to its lowest bit, so that none can pass a limit of the device or take long.
void harness_task(const Interface& interface, Harness& harness) {
  harness.launch_groups(Harness::Pipeline::Mesh);
  Capture capture(harness, Output::Row::Workgroup);
  ShaderWriter& code = capture.code();
  const Id recorder = write_task_recorder(capture);
  for (const Inst emit : capture.instructions({spv::OpEmitMeshTasksEXT})) {
    code.move_before(emit);
    code.call(recorder, {emit[0], emit[1], emit[2]});
    for (uint32_t axis = 0; axis < 3; ++axis) {
      harness.module.set_operand(emit, axis,
                                 code.value(spv::OpBitwiseAnd, code.uint_type(), {emit[axis], code.constant(1)}));
    }
  }
  capture.finish();
  Companion mesh(spv::ExecutionModelMeshEXT, interface, harness);
  mesh.mode(spv::ExecutionModeLocalSize, {1, 1, 1});
  mesh.mode(spv::ExecutionModeOutputVertices, {3});
  mesh.mode(spv::ExecutionModeOutputPrimitivesEXT, {1});
  mesh.mode(spv::ExecutionModeOutputTrianglesEXT);
  mesh.code().statement(spv::OpSetMeshOutputsEXT, Words(2, mesh.code().constant(0)));
  mesh.finish();
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kTaskStage = {
    .model = spv::ExecutionModelTaskEXT,
    .name = "task",
    .has_workgroups = true,
    .make_up_launch = interpreter::make_up_groups,
    .launch = interpreter::launch_groups,
    .interpret = interpreter::make_run<interpreter::TaskRun>,
    .harness = harness_task,
};
