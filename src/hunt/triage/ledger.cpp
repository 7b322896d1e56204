#include "hunt/triage/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "hunt/results/grouping.h"
#include "hunt/results/issue.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// For each target, so that the store cannot grow with a compiler's inventiveness.
constexpr size_t kMostReasons = 40;
constexpr size_t kLongestReason = 200;
// A finding that one variant in a hundred shows is avoided in this percentage of them, and so on up to the most.
constexpr uint64_t kAvoidancePerPercent = 20;
constexpr uint64_t kMostAvoidance = 90;
constexpr double kShareForExhaustion = 0.25;
constexpr double kLeastSecondsForExhaustion = 45;

bool could_be_by(const std::string& pass, const Flags& passes) {
  return pass.empty() || std::ranges::any_of(passes, [&](const std::string& flag) { return pass_name(flag) == pass; });
}

}  // namespace

Ledger::Ledger(Results results, Listener on_finding)
    : results_(std::move(results)), on_finding_(std::move(on_finding)) {
  for (const Finding& finding : results_.findings) learn(finding);
}

void Ledger::learn(const Finding& finding) {
  if (finding.awaits_reduction) to_reduce_.push_back(finding);
  if (finding.signature.empty()) return;
  known_.push_back({finding.name, finding.target.name, {finding.verdict, finding.signature}, finding.telling_pass()});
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

Steering Ledger::steering(const std::string& target, uint64_t tested, Random& random) const {
  const std::lock_guard lock(mutex_);
  const uint64_t variants = tested + 20;
  Steering steering;
  for (const Finding& finding : results_.findings) {
    if (finding.target.name != target && !finding.is_own_bug()) continue;
    // Meeting a hang again costs as much as testing many variants.
    const uint64_t cost = results_.times_seen(finding) * (finding.is_exhaustion() ? 50 : 1);
    if (random.below(100) >= std::min(kMostAvoidance, kAvoidancePerPercent * 100 * cost / variants)) continue;
    // Any one of them will do, and varying it leaves each open to other bugs.
    if (!finding.kinds.empty()) steering.kinds.push_back(random.pick(finding.kinds));
    if (!finding.pass.empty() && random.coin()) steering.passes.push_back(finding.pass);
  }
  return steering;
}

std::optional<std::string> Ledger::count_if_known_locked(const std::string& target, const Symptom& symptom,
                                                         const Flags& passes) {
  for (const Known& known : known_) {
    if (known.target != target || !known.symptom.matches(symptom) || !could_be_by(known.pass, passes)) continue;
    ++results_.tallies.repeats[known.name];
    return known.name;
  }
  return std::nullopt;
}

std::optional<std::string> Ledger::count_if_known(const std::string& target, const Symptom& symptom,
                                                  const Flags& passes) {
  const std::lock_guard lock(mutex_);
  return count_if_known_locked(target, symptom, passes);
}

void Ledger::add_symptom(const std::string& name, const Symptom& symptom) {
  const std::lock_guard lock(mutex_);
  const auto finding = std::ranges::find(results_.findings, name, &Finding::name);
  if (finding == results_.findings.end() || symptom.signature.empty() || finding->matches(symptom)) return;
  known_.push_back({name, finding->target.name, symptom, finding->pass});
}

std::vector<Finding> Ledger::lookalikes(const std::string& target, const Symptom& symptom, const Flags& passes) const {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> found;
  std::ranges::copy_if(results_.findings, std::back_inserter(found), [&](const Finding& finding) {
    return finding.shrunk && finding.target.name == target && finding.matches(symptom) &&
           could_be_by(finding.pass, passes);
  });
  return found;
}

void Ledger::count_repeat(const std::string& name) {
  update([&](Tallies& tallies) { ++tallies.repeats[name]; });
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
  const bool is_taken = std::ranges::count(results_.findings, finding.name, &Finding::name) != 0;
  if (is_taken || count_if_known_locked(finding.target.name, finding, {finding.pass})) return std::nullopt;
  staged.publish(results_.folder_of(finding));
  results_.findings.push_back(finding);
  learn(finding);
  ++revision_;
  return finding;
}

void Ledger::forget(const Finding& unshrunk, const StagedFolder& bin) {
  bin.take_away(results_.folder_of(unshrunk));
  std::error_code others_remain;
  std::filesystem::remove(results_.folder_of(unshrunk).parent_path(), others_remain);
  std::erase_if(results_.findings, [&](const Finding& other) { return other.name == unshrunk.name; });
  std::erase_if(known_, [&](const Known& known) { return known.name == unshrunk.name; });
  results_.tallies.repeats.erase(unshrunk.name);
  ++revision_;
}

void Ledger::finish(const Finding& unshrunk, Evidence evidence) {
  Finding& finding = evidence.finding;
  finding.found_seconds = unshrunk.found_seconds;
  const StagedFolder staged(folder());
  write_evidence(staged.path(), evidence);

  std::unique_lock lock(mutex_);
  finding.name = finding.group_name();
  const auto kept = std::ranges::find_if(results_.findings, [&](const Finding& other) {
    return are_one_bug(other, finding) || other.name == finding.name;
  });
  const bool is_new = kept == results_.findings.end();
  if (is_new) {
    staged.publish(results_.folder_of(finding));
    results_.findings.push_back(finding);
    learn(finding);
  } else {
    finding.name = kept->name;
    finding.found_seconds = kept->found_seconds;
    if (is_simpler(finding, *kept)) {
      write_finding(staged.path(), finding);
      staged.publish(results_.folder_of(finding));
      *kept = finding;
    }
  }
  results_.tallies.repeats[finding.name] += results_.times_seen(unshrunk) - (is_new ? 1 : 0);
  for (Known& known : known_) {
    if (known.name == unshrunk.name) known.name = finding.name;
  }
  forget(unshrunk, staged);
  lock.unlock();
  if (is_new) on_finding_(finding);
}

void Ledger::abandon(const Finding& unshrunk) {
  const StagedFolder bin(folder());
  const std::lock_guard lock(mutex_);
  forget(unshrunk, bin);
}

std::optional<Finding> Ledger::claim_reduction() {
  const std::lock_guard lock(mutex_);
  if (to_reduce_.empty()) return std::nullopt;
  Finding finding = std::move(to_reduce_.front());
  to_reduce_.erase(to_reduce_.begin());
  return finding;
}

size_t Ledger::unclaimed_reductions() const {
  const std::lock_guard lock(mutex_);
  return to_reduce_.size();
}

void Ledger::end_reduction(Finding finding) {
  finding.awaits_reduction = false;
  write_issue(results_.folder_of(finding), finding);
  write_finding(results_.folder_of(finding), finding);
  const std::lock_guard lock(mutex_);
  *std::ranges::find(results_.findings, finding.name, &Finding::name) = finding;
  ++revision_;
}

}  // namespace morph::hunt
