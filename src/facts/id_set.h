#pragma once

#include <vector>

#include "spirv/words.h"

namespace morph {

// The ids for which one sort of fact holds.
class IdSet {
 public:
  bool contains(Id id) const { return id < members_.size() && members_[id]; }
  // `id` is below the id bound.
  void insert(Id id) {
    if (id >= members_.size()) members_.resize(size_t{id} * 2 + 1);
    if (!members_[id]) order_.push_back(id);
    members_[id] = true;
  }
  void erase(Id id) {
    if (!contains(id)) return;
    members_[id] = false;
    std::erase(order_, id);
  }
  // Oldest first.
  const Ids& ids() const { return order_; }

 private:
  std::vector<bool> members_;
  Ids order_;
};

}  // namespace morph
