#include "engine/search/search.h"

#include <algorithm>
#include <numeric>

namespace morph {

Bisection::Bisection(const std::vector<double>& weights) : sums_(weights.size() + 1), high_(weights.size()) {
  std::partial_sum(weights.begin(), weights.end(), sums_.begin() + 1);
}

size_t Bisection::probe() const {
  // Several items usually matter, so the last of them lies late until a probe has failed.
  const double share = low_ == 0 ? 0.62 : 0.5;
  const double target = sums_[low_] + share * (sums_[high_] - sums_[low_]);
  auto at = static_cast<size_t>(std::ranges::lower_bound(sums_, target) - sums_.begin());
  if (at > 0 && target - sums_[at - 1] < sums_[at] - target) --at;
  return std::clamp(at, low_ + 1, high_ - 1);
}

Subset needed_items(size_t count, const std::function<bool(const Subset& kept)>& is_interesting) {
  Subset needed;
  const auto ends_at = [&](size_t length) { return is_interesting(united(indices_below(length), needed)); };
  // The items below `open` are undecided, and `stride` of them are dropped at a time.
  for (size_t open = count, stride = count; open > 0;) {
    const size_t start = open - std::min(stride, open);
    if (ends_at(start)) {
      open = start;
      stride *= 2;
      continue;
    }
    Bisection search(open - start);
    while (!search.is_done()) search.record(ends_at(start + search.probe()));
    const size_t last = start + search.length() - 1;
    needed.insert(needed.begin(), static_cast<uint32_t>(last));
    // Gaps are expected to be as they have been, but one that is needed at the very end says little.
    stride = std::max((count - last) / needed.size(), last / (4 * needed.size() * needed.size()));
    stride = std::max<size_t>(stride, 1);
    open = last;
  }
  return needed;
}

}  // namespace morph
