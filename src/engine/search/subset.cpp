#include "engine/search/subset.h"

#include <algorithm>
#include <numeric>

namespace morph {

Subset indices_below(size_t count) {
  Subset all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Subset united(const Subset& a, const Subset& b) {
  Subset both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

Subset common_to(const Subset& a, const Subset& b) {
  Subset common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return common;
}

Subset without(const Subset& all, const Subset& removed) {
  Subset rest;
  std::ranges::set_difference(all, removed, std::back_inserter(rest));
  return rest;
}

Subset first_of(const Subset& all, size_t count) {
  return {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count)};
}

bool includes(const Subset& all, const Subset& some) { return std::ranges::includes(all, some); }

}  // namespace morph
