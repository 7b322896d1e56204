#pragma once

#include <map>

#include "edit/state.h"

namespace morph {

// Whether the ids are all fresh and all different.
bool are_fresh(const Module& module, Ids ids);

// The second of each pair.
Ids mapped_ids(const RepeatedPairs& pairs);

bool has_overflow_ids(const State& state);
Id draw_overflow_id(State& state);

// A step's list of pairs, as a map. The last duplicate wins.
class IdMap {
 public:
  IdMap() = default;
  explicit IdMap(const RepeatedPairs& pairs);

  // 0 if there is no entry.
  Id find(Id key) const;
  bool contains(Id key) const { return entries_.contains(key); }
  // Adds the entry of each key to `fresh`. False if one has none and there are no overflow ids.
  bool collect(const State& state, const Ids& keys, Ids& fresh) const;
  // The entry. Where there is none, an overflow id becomes it.
  Id take(State& state, Id key);

 private:
  std::map<Id, Id> entries_;
};

}  // namespace morph
