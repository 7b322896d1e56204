#pragma once

#include <map>

#include "run/interpreter/machine.h"

// What the pipeline around a shader gives to each invocation, and takes from it.
namespace morph::run::interpreter {

constexpr double kTriangleDepth = 0.5;

void supply_inputs(Invocation& invocation);

class StageOutputs {
 public:
  explicit StageOutputs(Machine& machine);

  // For an invocation that has ended.
  void collect(Invocation& invocation);
  // With the storage buffers and images.
  std::vector<Output> finish();

 private:
  void collect_port(const Invocation& invocation, const Port& port, size_t item);
  Output& output_at(const Port& port, uint32_t word);

  Machine& machine_;
  std::map<std::pair<Output::Sort, Slot>, Output> outputs_;
  std::set<uint32_t> written_built_ins_;
};

}  // namespace morph::run::interpreter
