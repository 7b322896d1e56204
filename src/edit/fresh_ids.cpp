#include "edit/fresh_ids.h"

#include <algorithm>

#include "base/limits.h"

namespace morph {

bool are_fresh(const Module& module, Ids ids) {
  std::ranges::sort(ids);
  return std::ranges::adjacent_find(ids) == ids.end() &&
         std::ranges::all_of(ids, [&](Id id) { return module.is_fresh(id); });
}

Ids mapped_ids(const RepeatedPairs& pairs) {
  Ids ids;
  for (const pb::UInt32Pair& pair : pairs) ids.push_back(pair.second());
  return ids;
}

bool has_overflow_ids(const State& state) {
  // No step draws more than this many for each instruction.
  constexpr uint64_t kMostForOneInstruction = 5;
  return state.next_overflow_id != 0 &&
         state.next_overflow_id + kMostForOneInstruction * state.module.size() < kMaxIdBound;
}

Id draw_overflow_id(State& state) { return state.next_overflow_id++; }

IdMap::IdMap(const RepeatedPairs& pairs) {
  for (const pb::UInt32Pair& pair : pairs) entries_[pair.first()] = pair.second();
}

Id IdMap::find(Id key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? 0 : found->second;
}

bool IdMap::collect(const State& state, const Ids& keys, Ids& fresh) const {
  for (const Id key : keys) {
    if (contains(key)) {
      fresh.push_back(find(key));
    } else if (!has_overflow_ids(state)) {
      return false;
    }
  }
  return true;
}

Id IdMap::take(State& state, Id key) {
  if (!contains(key)) entries_[key] = draw_overflow_id(state);
  return find(key);
}

}  // namespace morph
