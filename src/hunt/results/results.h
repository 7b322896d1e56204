#pragma once

#include "hunt/results/finding.h"
#include "hunt/results/store.h"

namespace morph::hunt {

// What a results folder holds. A finding exists exactly if its folder does, and folders appear and go whole.
struct Results {
  Path folder;
  Tallies tallies;
  std::vector<Finding> findings;
  // A line for each file that could not be read, with what is lost.
  std::vector<std::string> damage;

  Path folder_of(const Finding& finding) const { return folder / finding.place(); }
  uint64_t times_seen(const Finding& finding) const;
  uint64_t times_seen_known(const std::string& name) const;
  // Why the hunt says nothing about the target. Empty if it does.
  std::string untested_because(const std::string& target) const;
  // Of the findings that count as bugs in a target.
  size_t bug_count() const;
  // The most urgent first.
  void sort_findings();
};

// The rest throw Error.

// Passes over damaged files for as long as anything else is left.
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

// The plain files of a finding or reproducer, and nothing that a link leads to.
void copy_files(const Path& from, const Path& to);

// Sums the hunts' tallies and regroups their findings in `output`, which replaces an earlier merge there.
Results merge_results(const std::vector<Path>& folders, const Path& output);

}  // namespace morph::hunt
