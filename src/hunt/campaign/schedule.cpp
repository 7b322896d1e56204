#include "hunt/campaign/schedule.h"

#include <algorithm>
#include <optional>

#include "base/random.h"

namespace morph::hunt {

// Hunts with neighbouring seeds share no variants, and a variant's seed stays exact as a number in JSON.
Schedule::Schedule(const HuntOptions& options, const Tallies& tallies)
    : options_(options), first_seed_(Random(tallies.seed.value_or(0)).next() >> 16) {
  for (const TargetSpec& target : options.targets) {
    const TargetTally& tally = tallies.targets.at(target.name);
    lanes_.push_back({.next = tally.variants, .seconds = tally.seconds});
  }
}

std::optional<Schedule::Turn> Schedule::next() {
  const std::lock_guard lock(mutex_);
  const auto is_closed = [&](const Lane& lane) {
    return lane.retired || (options_.variants != 0 && lane.next >= options_.variants);
  };
  // A turn that is running counts as a second, so that a long shrink does not draw every job to one target.
  const auto lane = std::ranges::min_element(lanes_, {}, [&](const Lane& each) {
    return std::pair(is_closed(each), each.seconds + static_cast<double>(each.running.size()));
  });
  if (is_closed(*lane)) return std::nullopt;
  const uint64_t place = lane->next++;
  lane->running.insert(place);
  return Turn{static_cast<size_t>(lane - lanes_.begin()), place,
              first_seed_ + place * options_.shards + options_.shard};
}

void Schedule::done(const Turn& turn, double seconds) {
  const std::lock_guard lock(mutex_);
  lanes_[turn.target].running.erase(turn.place);
  lanes_[turn.target].seconds += seconds;
}

void Schedule::retire(size_t target) {
  const std::lock_guard lock(mutex_);
  lanes_[target].retired = true;
}

bool Schedule::are_all_retired() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(lanes_, &Lane::retired);
}

void Schedule::record_in(Tallies& tallies) const {
  const std::lock_guard lock(mutex_);
  for (size_t target = 0; target < lanes_.size(); ++target) {
    const Lane& lane = lanes_[target];
    TargetTally& tally = tallies.targets.at(options_.targets[target].name);
    tally.variants = lane.running.empty() ? lane.next : *lane.running.begin();
    tally.seconds = lane.seconds;
  }
}

}  // namespace morph::hunt
