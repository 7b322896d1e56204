#pragma once

#include <map>
#include <mutex>
#include <set>

#include "engine/replay.h"
#include "hunt/targets/target.h"

namespace morph::hunt {

// Learns which kinds lead to what one target says it does not support, so that fewer variants have them. None is ever
// ruled out. All jobs share it.
class Refusals {
 public:
  // The usual flags in place of drawn ones with which the target has refused this original.
  Flags flags_for(const Target& target, const Shader& shader, const Flags& drawn) const;
  std::vector<std::string> avoided_kinds(const Target& target, const Flags& flags, Random& random) const;

  // `proposers` has, for each step, the index of the kind that proposed it. A refusal costs a few more tests.
  void learn(Target& target, const Trial& trial, const Variant& variant, const std::vector<size_t>& proposers,
             const Observation& seen);

 private:
  struct Record {
    double tried = 0;
    double blamed = 0;
  };

  mutable std::mutex mutex_;
  // By pipeline, then by kind. What the usual pipeline refuses, all do.
  std::map<Flags, std::map<size_t, Record>> records_;
  std::set<std::pair<std::string, Flags>> refused_originals_;
};

}  // namespace morph::hunt
