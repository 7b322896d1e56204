#pragma once

#include <map>

#include "run/interpreter/machine.h"

// What the pipeline around a shader gives to each invocation, and takes from it.
namespace morph::run::interpreter {

void supply_inputs(Invocation& invocation);

class StageOutputs {
 public:
  explicit StageOutputs(const Machine& machine);

  // For an invocation that has ended.
  void collect(const Invocation& invocation);
  // With the storage buffers and images.
  std::vector<Output> finish(Machine& machine);

 private:
  void collect_port(const Invocation& invocation, const Port& port, size_t item);
  Output& output_at(const Port& port, uint32_t word);

  const Machine& machine_;
  std::map<std::pair<Output::Sort, uint32_t>, Output> outputs_;
};

}  // namespace morph::run::interpreter
