#pragma once

#include <optional>

#include "run/interpreter/decoder.h"
#include "run/interpreter/scheduler.h"
#include "run/interpreter/stage_outputs.h"

// What the pipeline around a shader gives to each invocation, and takes from it. Each stage derives its own.
namespace morph::run::interpreter {

// Room for a matrix of four by three.
using BuiltInValue = std::array<Cell, 12>;

inline BuiltInValue vector_value(const Place& lanes) { return {Cell{lanes[0]}, Cell{lanes[1]}, Cell{lanes[2]}}; }
Cell float_cell(double value);

class StageRun {
 public:
  // The program's ports are decoded by now, and its functions are not.
  explicit StageRun(Machine& machine);
  StageRun(const StageRun&) = delete;
  StageRun& operator=(const StageRun&) = delete;
  virtual ~StageRun() = default;

  // Gives false unless the source is one of the stage's own instructions.
  virtual bool decode(Decoder& /*decoder*/) { return false; }
  // Launches every invocation.
  virtual void run(Scheduler& scheduler) = 0;
  // Before an invocation starts, and after it ends.
  virtual void supply(Invocation& invocation);
  virtual void collect(Invocation& /*invocation*/) {}

  std::vector<Output> finish() { return outputs_.finish(); }

 protected:
  // This one gives those that all stages have.
  virtual std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const;
  // Of one item of an arrayed port.
  virtual Cell input_cell(const Invocation& self, const Port& port, uint32_t item, uint32_t lane) const;
  // One of the values that the inputs hold for the port.
  Cell given_cell(const Port& port, uint64_t index, uint32_t lane) const;

  // Declares each output, in rows of the launch's vertices or primitives.
  void declare_outputs(Output::Row row);
  // Takes an invocation's own outputs as this item.
  void collect_outputs(const Invocation& invocation, size_t item);

  Machine& machine_;
  Launch launch_;
  StageOutputs outputs_;
};

// For Stage::interpret.
template <typename Run>
std::unique_ptr<StageRun> make_run(Machine& machine) {
  return std::make_unique<Run>(machine);
}

// A handler that calls a member of the stage's run, and goes on to the next operation.
template <typename Run, void (Run::*kMember)(const Op&, Invocation&)>
const Op* in_stage(const Op& op, Invocation& self) {
  (static_cast<Run*>(self.machine.stage)->*kMember)(op, self);
  return &op + 1;
}

// A payload need not be set in full: what is uninitialised there counts as unwritten.
std::vector<Cell> as_payload(std::span<const Cell> cells);

// Ends the invocation.
void emit_end(Decoder& decoder);

}  // namespace morph::run::interpreter
