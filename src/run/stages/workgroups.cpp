#include "run/stages/workgroups.h"

#include "run/interpreter/memory.h"

namespace morph::run::interpreter {

void make_up_groups(const Interface& /*interface*/, const Style& style, Inputs& inputs) {
  inputs.groups = style.groups;
}

Launch launch_groups(const Interface& interface, const Inputs& inputs) {
  Launch launch{.input_rows = capped_product(inputs.groups), .output_rows = capped_product(inputs.groups)};
  for (size_t axis = 0; axis < 3; ++axis)
    launch.reach[axis] = capped_product(interface.local_size[axis], inputs.groups[axis]);
  return launch;
}

void WorkgroupRun::run(Scheduler& scheduler) {
  declare_outputs(Output::Row::Workgroup);
  const Place& groups = machine_.inputs.groups;
  for (uint32_t row = 0; row < launch_.output_rows; ++row) {
    scheduler.run_workgroup(row, {row % groups[0], row / groups[0] % groups[1], row / groups[0] / groups[1]});
    collect_workgroup(row);
  }
}

std::optional<BuiltInValue> WorkgroupRun::built_in(const Invocation& self, spv::BuiltIn which) const {
  const Place& size = machine_.program.local_size;
  const Place& place = self.place;
  const Place local = {self.lane % size[0], self.lane / size[0] % size[1], self.lane / size[0] / size[1]};
  // clang-format off
  switch (which) {
    case spv::BuiltInNumWorkgroups: return vector_value(machine_.inputs.groups);
    case spv::BuiltInWorkgroupSize: return vector_value(size);
    case spv::BuiltInWorkgroupId: return vector_value(place);
    case spv::BuiltInLocalInvocationId: return vector_value(local);
    case spv::BuiltInLocalInvocationIndex: return vector_value({self.lane});
    case spv::BuiltInGlobalInvocationId:
      return vector_value({place[0] * size[0] + local[0], place[1] * size[1] + local[1], place[2] * size[2] + local[2]});
    default: return StageRun::built_in(self, which);
  }
  // clang-format on
}

std::vector<Cell> shared_cells(const Machine& machine, const Port& port, uint32_t item) {
  std::vector<Cell> cells(port.count);
  for (uint32_t lane = 0; lane < port.count; ++lane)
    cells[lane] = read_workgroup_cell(machine, port.cell + item * port.stride + lane);
  return cells;
}

}  // namespace morph::run::interpreter
