#pragma once

#include <functional>

#include "engine/search/subset.h"

// The search for a smaller case, whether its items are steps, passes, or cuts to a module and its inputs.
namespace morph {

// Finds the shortest prefix of a list that is interesting, given that the whole list is and the empty one is not.
class Bisection {
 public:
  explicit Bisection(size_t length) : Bisection(std::vector<double>(length, 1)) {}
  // A weight is how likely it is that an item matters.
  explicit Bisection(const std::vector<double>& weights);

  bool is_done() const { return high_ - low_ <= 1; }
  size_t length() const { return high_; }
  // The length to try next.
  size_t probe() const;
  void record(bool interesting) { (interesting ? high_ : low_) = probe(); }

 private:
  std::vector<double> sums_;
  size_t low_ = 0;
  size_t high_;
};

// Drops every item that it can from a list that is interesting, last first, and gives those that are left. Each
// subset that is accepted lies within the one before. An item that is needed costs one question if its neighbours are
// needed too, and otherwise about the logarithm of the gap between them.
Subset needed_items(size_t count, const std::function<bool(const Subset& kept)>& is_interesting);

}  // namespace morph
