#pragma once

#include <map>

#include "run/interpreter/machine.h"

// The outputs of a run, as its stage fills them in.
namespace morph::run::interpreter {

// The items of an output.
struct Grid {
  uint32_t width = 1;
  uint32_t rows = 1;
  Output::Item item = Output::Item::WholeRow;
  Output::Row row = Output::Row::Invocation;
};

class StageOutputs {
 public:
  explicit StageOutputs(Machine& machine) : machine_(machine) {}

  // None of its items is written yet.
  void declare(const Port& port, Grid grid);
  // `taint` is why nothing of it is certain.
  void collect(const Port& port, std::span<const Cell> cells, size_t item, Cause taint);
  // Says that a lane which has been collected holds what the shader was given.
  void note_unchanged(const Port& port, uint32_t lane, size_t item);
  // Leaves zeros in every output that is declared.
  void discard(size_t item, Cause taint);

  // One group of an Output::Sort::Call, whose scalars are as those of `like`.
  void collect_call(Slot slot, Grid grid, const Port& like, std::span<const Cell> cells, size_t item, Cause taint);
  // The same for counts, which are zeros where the shader has made no call. Those must stay, but are no output of its.
  void collect_counts(Slot slot, Grid grid, std::span<const Cell> counts, size_t item, Cause taint);

  // With the storage buffers and images.
  std::vector<Output> finish();

 private:
  using Key = std::pair<Output::Sort, Slot>;

  Key key_of(const Port& port, uint32_t word) const;
  Output& declared(Key key, ScalarKind kind, Grid grid);
  void put(Output& output, size_t offset, const Port& port, const Cell& cell, bool has_defined_neighbour);

  Machine& machine_;
  std::map<Key, Output> outputs_;
  std::set<uint32_t> written_built_ins_;
  uint64_t items_ = 0;
};

}  // namespace morph::run::interpreter
