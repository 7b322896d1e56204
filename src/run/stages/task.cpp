#include "run/interpreter/collectives.h"
#include "run/stages/workgroups.h"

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

const morph::run::Stage morph::run::kTaskStage = {
    .model = spv::ExecutionModelTaskEXT,
    .name = "task",
    .has_workgroups = true,
    .make_up_launch = interpreter::make_up_groups,
    .launch = interpreter::launch_groups,
    .interpret = interpreter::make_run<interpreter::TaskRun>,
};
