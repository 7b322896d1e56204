#pragma once

#include <mutex>
#include <unordered_map>

#include "base/random.h"
#include "ir/module.h"

namespace morph::hunt {

// Each instruction by its opcode and the outlines of its types, and each declaration by what it asks for, once each.
std::vector<uint64_t> usages_in(const Module& module);

// Learns which usages one target refuses or fails on. Features are too coarse for a translator, which may lack one
// instruction at one type. All jobs share it.
class InstructionRisks {
 public:
  double chance_to_go_through(const std::vector<uint64_t>& usages) const;
  // By name, each as often as it fails at any type.
  std::vector<std::string> avoided_operations(Random& random) const;
  void learn(const std::vector<uint64_t>& usages, bool went_through);

 private:
  struct Record {
    double went_through = 0;
    // Its shares of the failures.
    double blamed = 0;
  };

  double risk_of(uint64_t usage) const;

  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, Record> records_;
};

}  // namespace morph::hunt
