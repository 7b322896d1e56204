#include "hunt/triage/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>

#include "hunt/results/grouping.h"
#include "hunt/results/issue.h"
#include "hunt/results/traits.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "kinds/registry.h"

namespace morph::hunt {
namespace {

// For each target, so that the store cannot grow with a compiler's inventiveness.
constexpr size_t kMostReasons = 40;
constexpr size_t kLongestReason = 200;
// A finding that one variant in a hundred shows is avoided in this percentage of them, and so on up to the most.
constexpr uint64_t kAvoidancePerPercent = 20;
constexpr uint64_t kMostAvoidance = 95;
constexpr double kShareForExhaustion = 0.1;
constexpr double kLeastSecondsForExhaustion = 45;

// In tests. Only a reduction tells a common symptom's cause.
uint64_t cost_of_meeting(const Finding& finding) {
  if (finding.is_exhaustion() || finding.has_common_symptom()) return 50;
  return finding.is_pinpointed ? 1 : 5;
}

bool could_be_by(const std::string& pass, const Flags& passes) {
  const auto is_kin = [&](const std::string& flag) { return pass_family(pass_name(flag)) == pass_family(pass); };
  return pass.empty() || std::ranges::any_of(passes, is_kin);
}

}  // namespace

Ledger::Ledger(Results results, Listener on_finding)
    : results_(std::move(results)), on_finding_(std::move(on_finding)), sightings_(results_.findings) {
  for (const Finding& finding : results_.findings) {
    if (finding.awaits_reduction) to_reduce_.insert(finding.name);
  }
}

Finding* Ledger::finding_named(const std::string& name) {
  const auto found = std::ranges::find(results_.findings, name, &Finding::name);
  return found != results_.findings.end() ? &*found : nullptr;
}

Results Ledger::snapshot() const {
  const std::lock_guard lock(mutex_);
  return results_;
}

uint64_t Ledger::revision() const {
  const std::lock_guard lock(mutex_);
  return revision_;
}

void Ledger::update(const std::function<void(Tallies&)>& change) {
  const std::lock_guard lock(mutex_);
  change(results_.tallies);
}

void Ledger::count_no_verdict(const std::string& target, const std::string& reason) {
  const std::string general = printable(generalised(reason).substr(0, kLongestReason));
  update([&](Tallies& tallies) {
    const auto tally = tallies.targets.find(target);
    if (tally == tallies.targets.end()) return;
    auto& counts = tally->second.no_verdict;
    ++counts[counts.size() < kMostReasons || counts.contains(general) ? general : "other reasons"];
  });
}

void Ledger::note_damage(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(results_.damage, line) == 0) results_.damage.push_back(line);
}

Steering Ledger::steering(const std::string& target, uint64_t tested, Random& random) const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::vector<const Finding*>> by_bug;
  for (const Finding& sighting : sightings_) {
    if (sighting.target.name == target || sighting.is_own_bug()) by_bug[sighting.name].push_back(&sighting);
  }
  const uint64_t variants = tested + 20;
  Steering steering;
  // In the order of their first sightings, since names depend on the build.
  for (const Finding& first : sightings_) {
    const auto bug = by_bug.extract(first.name);
    if (bug.empty()) continue;
    const uint64_t cost = results_.times_seen(first) * cost_of_meeting(first);
    if (random.below(100) >= std::min(kMostAvoidance, kAvoidancePerPercent * 100 * cost / variants)) continue;
    // Any one of them will do, and varying it leaves each open to other bugs.
    const Finding& sighting = *random.pick(bug.mapped());
    if (!sighting.kinds.empty()) steering.kinds.push_back(random.pick(sighting.kinds));
    if (!sighting.pass.empty() && random.coin()) steering.passes.push_back(sighting.pass);
    if (!sighting.reduced) continue;
    std::ranges::copy(one_thing_needed(sighting.reduced->traits, random), std::back_inserter(steering.traits));
  }
  // A stored bug may name a kind that this release lacks.
  std::erase_if(steering.kinds, [](const std::string& kind) { return kind_named(kind) == nullptr; });
  return steering;
}

void Ledger::add_sighting(Finding sighting) {
  const std::lock_guard lock(mutex_);
  sightings_.push_back(std::move(sighting));
}

void Ledger::add_known(const StoredBug& bug, const KnownTally& tally, std::optional<Finding> sighting) {
  const StagedFolder staged(folder());
  copy_files(bug.folder, staged.path());
  const std::lock_guard lock(mutex_);
  // Several hunts may have given one bug the same name, and two bugs may share one too.
  const auto is_another_bug = [&](const std::string& name) {
    const auto other = known_.find(name);
    if (other == known_.end()) return false;
    return other->second.target.name != tally.target ||
           (sighting && other->second.shrunk && !are_one_bug(other->second, *sighting));
  };
  const std::string name = unused_name(bug.finding.name, is_another_bug);
  if (!known_.contains(name) || (sighting && !known_.at(name).shrunk)) {
    known_[name] = sighting.value_or(Finding());
    known_[name].target.name = tally.target;
    results_.tallies.known[name] = tally;
    const Path place = folder() / known_place(name);
    staged.take_away(place);
    if (!tally.is_fixed()) staged.publish(place);
  }
  ++revision_;
  if (!sighting) return;
  for (Finding& finding : results_.findings) {
    if (!finding.counts() || !are_one_bug(finding, *sighting)) continue;
    finding.known_as = name;
    write_finding(results_.folder_of(finding), finding);
  }
  sighting->name = known_place(name);
  sightings_.push_back(std::move(*sighting));
}

std::optional<Finding> Ledger::listed_sighting(const std::string& target, const std::string& bug,
                                               const std::function<std::optional<Finding>()>& look) {
  std::unique_lock lock(mutex_);
  if (const auto seen = listed_.find({target, bug}); seen != listed_.end()) return seen->second;
  lock.unlock();
  const std::optional<Finding> sighting = look();
  lock.lock();
  return listed_[{target, bug}] = sighting;
}

std::vector<Finding> Ledger::lookalikes(const std::string& target, const Symptom& symptom, const Flags& passes) const {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> found;
  std::ranges::copy_if(sightings_, std::back_inserter(found), [&](const Finding& sighting) {
    return sighting.target.name == target && sighting.matches(symptom) &&
           (symptom.is_pinpointed || could_be_by(sighting.pass, passes));
  });
  return found;
}

void Ledger::count_repeat(const std::string& name, bool is_in_standard_pipeline) {
  const std::lock_guard lock(mutex_);
  ++results_.tallies.repeats[name];
  Finding* finding = finding_named(name);
  if (finding == nullptr || being_reduced_.contains(name)) return;
  if (!finding->shrunk || !finding->needs_unusual_pass || !is_in_standard_pipeline) return;
  finding->needs_unusual_pass = false;
  write_finding(results_.folder_of(*finding), *finding);
  ++revision_;
}

bool Ledger::claim_second_look(const Finding& sighting, uint32_t extra) {
  const std::lock_guard lock(mutex_);
  const uint64_t times_seen = results_.times_seen(sighting);
  const uint64_t share = sighting.has_common_symptom() ? 2 + times_seen / 3 : (std::bit_width(times_seen) + 1) / 2;
  uint32_t& looks = second_looks_[sighting.name];
  if (looks >= extra + share) return false;
  ++looks;
  return true;
}

bool Ledger::has_time_for_exhaustion(const std::string& target) const {
  const std::lock_guard lock(mutex_);
  const auto spent = exhaustion_seconds_.find(target);
  return spent == exhaustion_seconds_.end() || spent->second < kLeastSecondsForExhaustion ||
         spent->second < kShareForExhaustion * results_.tallies.targets.at(target).seconds;
}

void Ledger::spend_on_exhaustion(const std::string& target, double seconds) {
  const std::lock_guard lock(mutex_);
  exhaustion_seconds_[target] += seconds;
}

std::optional<Finding> Ledger::begin(Evidence evidence) {
  Finding& finding = evidence.finding;
  const uint64_t hash = hash_words(evidence.variant.words);
  finding.name = fmt::format("{}-{}-unshrunk-{:08x}", finding.target.name, verdict_name(finding.verdict), hash >> 32);
  update([&](const Tallies& tallies) { finding.found_seconds = tallies.seconds; });
  const StagedFolder staged(folder());
  write_evidence(staged.path(), evidence);

  const std::lock_guard lock(mutex_);
  const auto twin = std::ranges::find_if(results_.findings, [&](const Finding& other) {
    const bool is_alike =
        other.target.name == finding.target.name && other.pass == finding.pass && other.matches(finding);
    return other.name == finding.name ||
           (is_alike && !finding.signature.empty() && (!other.shrunk || other.is_pinpointed));
  });
  if (twin != results_.findings.end()) {
    ++results_.tallies.repeats[twin->name];
    return std::nullopt;
  }
  store(finding, staged);
  sightings_.push_back(finding);
  return finding;
}

void Ledger::store(const Finding& finding, const StagedFolder& staged) {
  staged.publish(results_.folder_of(finding));
  Finding* earlier = finding_named(finding.name);
  (earlier != nullptr ? *earlier : results_.findings.emplace_back()) = finding;
  if (finding.awaits_reduction) to_reduce_.insert(finding.name);
  ++revision_;
}

void Ledger::forget(const Finding& unshrunk, const StagedFolder& bin) {
  bin.take_away(results_.folder_of(unshrunk));
  std::error_code others_remain;
  std::filesystem::remove(results_.folder_of(unshrunk).parent_path(), others_remain);
  for (auto* list : {&results_.findings, &sightings_}) {
    std::erase_if(*list, [&](const Finding& other) { return other.name == unshrunk.name; });
  }
  results_.tallies.repeats.erase(unshrunk.name);
  ++revision_;
}

void Ledger::finish(const Finding& unshrunk, Evidence evidence) {
  Finding& finding = evidence.finding;
  const StagedFolder staged(folder());
  write_evidence(staged.path(), evidence);

  std::unique_lock lock(mutex_);
  const std::optional<std::string> bug = bug_among(sightings_, finding);
  const auto is_taken = [&](const std::string& name) { return finding_named(name) != nullptr; };
  finding.name = bug ? *bug : unused_name(group_name(finding), is_taken);
  if (!bug) store(finding, staged);
  if (Finding* kept = bug ? finding_named(*bug) : nullptr;
      kept != nullptr && !being_reduced_.contains(*bug) && is_simpler(finding, *kept)) {
    finding.found_seconds = kept->found_seconds;
    finding.known_as = kept->known_as;
    finding.needs_unusual_pass &= kept->needs_unusual_pass;
    if (finding.listed_as.empty()) finding.listed_as = kept->listed_as;
    write_issue(staged.path(), finding);
    write_finding(staged.path(), finding);
    store(finding, staged);
  }
  sightings_.push_back(finding);
  results_.tallies.repeats[finding.name] += results_.times_seen(unshrunk) - (bug ? 0 : 1);
  forget(unshrunk, staged);
  lock.unlock();
  if (!bug) on_finding_(finding);
}

void Ledger::abandon(const Finding& unshrunk) {
  const StagedFolder bin(folder());
  const std::lock_guard lock(mutex_);
  forget(unshrunk, bin);
}

std::optional<Finding> Ledger::claim_reduction() {
  const std::lock_guard lock(mutex_);
  std::erase_if(to_reduce_, [&](const std::string& name) { return !finding_named(name)->awaits_reduction; });
  const auto next = std::ranges::min_element(to_reduce_, {}, [&](const std::string& name) {
    return std::pair(finding_named(name)->is_exhaustion(), finding_named(name)->rank());
  });
  if (next == to_reduce_.end()) return std::nullopt;
  return *finding_named(*being_reduced_.insert(to_reduce_.extract(next)).position);
}

size_t Ledger::unclaimed_reductions() const {
  const std::lock_guard lock(mutex_);
  return to_reduce_.size();
}

void Ledger::end_reduction(const Finding& finding) {
  const std::lock_guard lock(mutex_);
  being_reduced_.erase(finding.name);
  *finding_named(finding.name) = finding;
  sightings_.insert(sightings_.begin(), finding);
  ++revision_;
}

}  // namespace morph::hunt
