#pragma once

#include "edit/fresh_ids.h"

namespace morph {

// A step's list of fresh ids, taken in order and followed by overflow ids.
class IdSupply {
 public:
  explicit IdSupply(const RepeatedWords& ids) : ids_(to_words(ids)) {}

  bool covers(const State& state, size_t count) const {
    return count <= ids_.size() || (has_overflow_ids(state) && count - ids_.size() <= state.module.size());
  }
  Id take(State& state) { return taken_ < ids_.size() ? ids_[taken_++] : draw_overflow_id(state); }

 private:
  Ids ids_;
  size_t taken_ = 0;
};

}  // namespace morph
