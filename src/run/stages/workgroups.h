#pragma once

#include "run/interpreter/stage_run.h"

// What the stages that run in groups share. An invocation's place is its workgroup, and its row counts them.
namespace morph::run::interpreter {

void make_up_groups(const Interface& interface, const Style& style, Inputs& inputs);
Launch launch_groups(const Interface& interface, const Inputs& inputs);

class WorkgroupRun : public StageRun {
 public:
  using StageRun::StageRun;

  void run(Scheduler& scheduler) override;

 protected:
  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override;
  // After the last invocation of a workgroup has ended.
  virtual void collect_workgroup(uint32_t /*row*/) {}
};

// What one item of a shared output holds.
std::vector<Cell> shared_cells(const Machine& machine, const Port& port, uint32_t item);

}  // namespace morph::run::interpreter
