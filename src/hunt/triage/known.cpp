#include "hunt/triage/known.h"

#include <algorithm>

#include "hunt/results/grouping.h"
#include "hunt/results/reproducer.h"
#include "hunt/triage/recheck.h"

namespace morph::hunt {
namespace {

// For a hang, passing the plain limit once more is enough to know it again.
constexpr double kMarginForKnownBugs = 1;

// The bug as a finding of this hunt would look.
Finding sighting_of(const Recheck& done, const TargetSpec& spec) {
  Finding sighting = done.finding;
  static_cast<Symptom&>(sighting) = done.symptom;
  sighting.target = spec;
  sighting.shrunk = true;
  const uint32_t lines = done.finding.reduced ? done.finding.reduced->lines : 0;
  if (!done.traits.empty())
    sighting.reduced = {.lines = lines, .traits = done.traits, .stale_after = stale_after(done.finding)};
  return sighting;
}

std::optional<Recheck> recheck_unless_damaged(const StoredBug& bug, Target& target, Ledger& ledger) {
  try {
    return recheck(bug, target, kMarginForKnownBugs);
  } catch (const Error& error) {
    ledger.note_damage(fmt::format("{}; {} is not run", error.what(), bug.finding.name));
    return std::nullopt;
  }
}

std::optional<Finding> look_at_listed(const StoredBug& listed, Target& target) {
  try {
    const Recheck done = recheck(listed, target, kMarginForKnownBugs);
    return done.fails() ? std::optional(sighting_of(done, target.spec())) : std::nullopt;
  } catch (const Error&) {
    // An older validator may not take the module, and this is only a hint.
    return std::nullopt;
  }
}

}  // namespace

void learn_known_bugs(const std::vector<StoredBug>& bugs, Target& target, const std::vector<TargetSpec>& all_targets,
                      Ledger& ledger) {
  const TargetSpec& spec = target.spec();
  for (const StoredBug& bug : bugs) {
    const TargetSpec& old = bug.finding.target;
    if (!old.is_like(spec)) continue;
    const std::optional<Recheck> done = recheck_unless_damaged(bug, target, ledger);
    // Another target may share the bug, as two builds of a compiler do, but its passing says nothing about a fix.
    const bool has_namesake = std::ranges::count(all_targets, old.name, &TargetSpec::name) != 0;
    const bool is_its_target = has_namesake ? old.name == spec.name : !spec.is_driver();
    if (!done || (!is_its_target && done->state != Recheck::State::StillFails)) continue;
    const KnownTally tally{spec.name, bug.finding.title(), std::string(done->state_name())};
    const bool shows = done->state == Recheck::State::StillFails;
    ledger.add_known(bug, tally, shows ? std::optional(sighting_of(*done, spec)) : std::nullopt);
  }
}

void relearn_findings(Target& target, Ledger& ledger) {
  const Results results = ledger.snapshot();
  for (const Finding& finding : results.findings) {
    if (finding.target.name != target.spec().name || !finding.shrunk || finding.signature.empty()) continue;
    const std::optional<Recheck> done = recheck_unless_damaged({finding, results.folder_of(finding)}, target, ledger);
    if (done && done->state == Recheck::State::StillFails && !done->symptom.matches(finding)) {
      ledger.add_sighting(sighting_of(*done, target.spec()));
    }
  }
}

std::string listed_bug_like(const Finding& finding, Target& target, Ledger& ledger) {
  for (const Path& folder : reproducers_in(data_folder() / "bugs")) {
    const StoredBug listed = read_stored_bug(folder);
    // Running one costs as much as a test, which is slow on a driver.
    const bool is_kin = !finding.pass.empty() && pass_family(listed.finding.pass) == pass_family(finding.pass);
    if (!listed.finding.target.is_like(finding.target) || !(is_kin || listed.finding.is_same_sort_as(finding)))
      continue;
    const std::optional<Finding> sighting = ledger.listed_sighting(finding.target.name, listed.finding.name,
                                                                   [&] { return look_at_listed(listed, target); });
    if (sighting && are_one_bug(*sighting, finding)) return listed.finding.name;
  }
  return "";
}

}  // namespace morph::hunt
