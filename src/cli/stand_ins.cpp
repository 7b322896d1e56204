#include "cli/stand_ins.h"

#include <algorithm>

#include "hunt/results/reproducer.h"

namespace morph::cli {
namespace {

bool stands_in_for(const hunt::TargetSpec& given, const hunt::TargetSpec& old) {
  if (!given.name.empty()) return given.name == old.name;
  return given.is_like(old);
}

}  // namespace

StandIns::StandIns(const std::vector<hunt::StoredBug>& bugs, const std::vector<hunt::TargetSpec>& given,
                   const std::atomic<bool>* cancel) {
  for (const hunt::StoredBug& bug : bugs) {
    std::vector<hunt::TargetSpec> specs = {bug.finding.target};
    hunt::TargetSpec& spec = specs[0];
    const auto stands_in = [&](const hunt::TargetSpec& other) { return stands_in_for(other, spec); };
    const auto other = std::ranges::find_if(given, stands_in);
    if (covers(bug) || (other == given.end() && !given.empty())) continue;
    if (std::ranges::count_if(given, stands_in) > 1) {
      fail("several of the targets could stand in for {}; name them in a --config file", spec.name);
    }
    std::unique_ptr<hunt::Target>& target = targets_[spec.name];
    if (other != given.end()) {
      // A shim's chip is no device of any other driver.
      if (other->sort->locator != spec.sort->locator || other->sort->locator == &hunt::kShimmedManifest) {
        if (other->sort != spec.sort) spec.device.clear();
        spec.sort = other->sort;
      }
      spec.location = other->location;
      spec.launcher = other->launcher;
      spec.version_command = other->version_command;
      if (!other->device.empty()) spec.device = other->device;
      spec.folder = other->folder;
      if (!other->environment.empty()) spec.environment = other->environment;
    } else if (hunt::is_reproducer(bug.folder) && !hunt::find_installed(spec)) {
      continue;
    }
    if (!bug.finding.is_own_bug()) hunt::resolve_targets(specs);
    target = hunt::make_target(spec, workspace_.folder(spec.name), cancel != nullptr ? *cancel : never_);
  }
  if (targets_.empty() && !bugs.empty()) fail("none of the targets is of the same sort or name as a finding's");
}

}  // namespace morph::cli
