#pragma once

#include <map>
#include <memory>

#include "hunt/results/collection.h"
#include "hunt/targets/target.h"
#include "hunt/targets/workspace.h"

namespace morph::cli {

// The targets on which stored bugs are run again. A given one stands in for the one of its name or, if it has none, for
// every one of its sort: it takes the place of the program, and the limits stay. With none given, each bug has its own.
class StandIns {
 public:
  // Throws Error.
  StandIns(const std::vector<hunt::StoredBug>& bugs, const std::vector<hunt::TargetSpec>& given,
           const std::atomic<bool>* cancel = nullptr);

  bool covers(const hunt::StoredBug& bug) const { return targets_.contains(bug.finding.target.name); }
  // Null for a reproducer whose target is neither given nor installed.
  hunt::Target* target_for(const hunt::StoredBug& bug) { return targets_.at(bug.finding.target.name).get(); }

 private:
  const std::atomic<bool> never_ = false;
  hunt::Workspace workspace_;
  std::map<std::string, std::unique_ptr<hunt::Target>> targets_;
};

}  // namespace morph::cli
