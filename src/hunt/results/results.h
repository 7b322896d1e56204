#pragma once

#include "hunt/results/finding.h"
#include "hunt/results/store.h"

namespace morph::hunt {

// What a results folder holds. A finding exists exactly if its folder does, and folders appear and go whole.
struct Results {
  Path folder;
  Tallies tallies;
  std::vector<Finding> findings;

  Path folder_of(const Finding& finding) const { return folder / finding.place(); }
  uint64_t times_seen(const Finding& finding) const;
  // Of the findings that count as bugs in a target.
  size_t bug_count() const;
  // By target, verdict and time.
  void sort_findings();
};

// The rest throw Error.

Results read_results(const Path& folder);

// Makes the folder if need be, and holds it against other writers until the end of the scope. Refuses a folder that
// holds something else.
class ResultsLock {
 public:
  explicit ResultsLock(const Path& folder);
  ~ResultsLock();
  ResultsLock(const ResultsLock&) = delete;
  ResultsLock& operator=(const ResultsLock&) = delete;

 private:
  Path staging_;
  run::FileDescriptor lock_;
};

// A finding's folder while it is being written or removed, out of sight. The results folder is locked.
class StagedFolder {
 public:
  explicit StagedFolder(const Path& results);

  Path path() const { return holder_.path() / "new"; }
  // Puts it in the place of whatever is at `destination`.
  void publish(const Path& destination) const;
  // Has `folder` vanish at once, and removes its files at the end of the scope.
  void take_away(const Path& folder) const;

 private:
  ScratchFolder holder_;
};

// Sums the hunts' tallies and regroups their findings in `output`, which replaces an earlier merge there.
Results merge_results(const std::vector<Path>& folders, const Path& output);

}  // namespace morph::hunt
