#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace morph {

// Indices into a list, ascending.
using Subset = std::vector<uint32_t>;

Subset indices_below(size_t count);
Subset united(const Subset& a, const Subset& b);
Subset common_to(const Subset& a, const Subset& b);
Subset without(const Subset& all, const Subset& removed);
Subset first_of(const Subset& all, size_t count);
bool includes(const Subset& all, const Subset& some);

template <typename Item>
std::vector<Item> picked(const std::vector<Item>& items, const Subset& subset) {
  std::vector<Item> chosen;
  chosen.reserve(subset.size());
  for (const uint32_t index : subset) chosen.push_back(items[index]);
  return chosen;
}

}  // namespace morph
