#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "hunt/campaign/hunt.h"

namespace morph::hunt {

// Hands out seeds, giving each target an equal share of the time. All jobs share it.
class Schedule {
 public:
  struct Turn {
    size_t target = 0;
    // In the shard's sequence of seeds.
    uint64_t place = 0;
    uint64_t seed = 0;
  };

  Schedule(const HuntOptions& options, const Tallies& tallies);

  // Nothing once every target has had its variants or has been retired.
  std::optional<Turn> next();
  // Adds the seconds to its target's. It may be called again for later work on the same turn.
  void done(const Turn& turn, double seconds);
  // For a target that has no shader left.
  void retire(size_t target);
  bool are_all_retired() const;

  // A turn that is not done is not counted, nor any after it, so a resumed hunt takes those again.
  void record_in(Tallies& tallies) const;

 private:
  struct Lane {
    uint64_t next = 0;
    std::set<uint64_t> running;
    double seconds = 0;
    bool retired = false;
  };

  const HuntOptions& options_;
  uint64_t first_seed_;
  mutable std::mutex mutex_;
  std::vector<Lane> lanes_;
};

}  // namespace morph::hunt
