#pragma once

#include <algorithm>
#include <numeric>

#include "kinds/proposer.h"

// A step gives a new order as a list of the old positions.
namespace morph::kinds {

inline Words identity_permutation(size_t count) {
  Words order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

inline Refusal check_permutation(const RepeatedWords& order, size_t count) {
  Words sorted = to_words(order);
  std::ranges::sort(sorted);
  REQUIRE(sorted == identity_permutation(count), "not_a_permutation");
  return {};
}

// Of two or more items. It is never the identity.
inline Words any_permutation(Proposer& p, size_t count) {
  Words order = identity_permutation(count);
  p.random.shuffle(order);
  if (std::ranges::is_sorted(order)) std::ranges::reverse(order);
  return order;
}

}  // namespace morph::kinds
