#pragma once

#include "invent/program.h"

// Carries values to the outputs. Exact bits go into a checksum in which one wrong bit survives. Other floats are added
// up, each scaled to about 1 and in a sum with those of like precision, so that none hides in another's error.
namespace morph::invent {

struct Sinks {
  enum Sort : uint8_t { Checksum, FineSum, RoughSum, LooseSum, LooseChecksum, kCount };

  // Whether they are the outputs themselves. Otherwise the entry point copies them there at its end.
  bool are_outputs = false;
  std::array<Variable*, kCount> variables = {};
};

// Takes the current scope's unseen values, but for those among the `spared` newest. Says whether there were any.
bool observe_unseen(Program& program, size_t spared = 0);
// Leaves a trace of having been here.
void mark_path(Program& program);
void copy_sinks_to_outputs(Program& program);

}  // namespace morph::invent
