#pragma once

#include "hunt/results/finding.h"

namespace morph::hunt {

// A finding or a reproducer.
struct StoredBug {
  Finding finding;
  Path folder;
};

struct Collection {
  std::vector<StoredBug> bugs;
  // As Results::damage.
  std::vector<std::string> damage;
};

enum class CarriedBugs : uint8_t { LeftOut, Included };

// What `path` holds: it is a finding, a reproducer, a hunt's results, or a folder of any of those. A hunt's results
// also carry the bugs that were known to it. Throws Error if it is none of these.
Collection read_collection(const Path& path, CarriedBugs carried = CarriedBugs::LeftOut);

// Only the bugs that were known to the hunt in `results`.
Collection read_carried_bugs(const Path& results);

// Throws Error unless `folder` is one finding or reproducer.
StoredBug read_stored_bug(const Path& folder);

}  // namespace morph::hunt
