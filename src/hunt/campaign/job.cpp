#include "hunt/campaign/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include "hunt/targets/timesheet.h"
#include "hunt/triage/investigation.h"
#include "hunt/triage/reduction.h"
#include "kinds/registry.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

// For one that an earlier run left, or that was cut short.
constexpr double kLongestReduction = 600;
constexpr double kShortestReduction = 1;
// Shrinking a hang can take all of a short hunt, so hangs wait for the first part of it, unless they are common.
constexpr double kShareBeforeHangs = 0.4;
constexpr double kMostSecondsBeforeHangs = 15;
constexpr size_t kMostWaitingHangs = 3;

// Short variants cost a compiler little and meet few known bugs. Long ones reach deeper, but the time that a driver
// takes grows much faster than their length.
uint32_t drawn_steps(Random& random, const TargetSpec& target) {
  const uint32_t least = target.is_driver() ? random.pick({60U, 60U, 60U, 120U, 120U, 120U, 240U, 400U})
                                            : random.pick({60U, 150U, 150U, 300U, 300U, 660U});
  return random.between(least, 3 * least);
}

struct Failure {
  Schedule::Turn turn;
  Trial trial;
  Variant variant;
  Observation seen;
  // Keeps the trial's shader alive.
  std::shared_ptr<const Shader> owner;
};

class Job {
 public:
  Job(Campaign& campaign, uint32_t number)
      : campaign_(campaign), options_(campaign.options), ledger_(campaign.ledger), number_(number) {}

  void run() {
    finish_left_overs();
    while (!campaign_.closing) {
      const auto turn = campaign_.schedule.next();
      if (!turn) break;
      take(*turn);
      if (!lets_hangs_wait()) examine_waiting();
      record_time();
    }
    reduce_waiting();
    examine_waiting();
    reduce_waiting();
    record_time();
  }

 private:
  void record_time() {
    ledger_.update([](Tallies& tallies) { hand_in_timesheet(tallies.seconds_by_activity); });
  }

  // Hangs come last, as one can take all the time there is.
  void finish_left_overs() {
    for (size_t at = 0; (at = campaign_.next_left_over++) < campaign_.left_over.size();) {
      if (campaign_.left_over[at].is_exhaustion()) reduce_waiting();
      resume(campaign_.left_over[at]);
    }
    reduce_waiting();
  }

  Target& target_for(const TargetSpec& spec) {
    std::unique_ptr<Target>& target = targets_[spec.name];
    if (!target) {
      target =
          make_target(spec, campaign_.workspace.folder(fmt::format("{}-{}", number_, spec.name)), campaign_.cancel);
    }
    return *target;
  }

  // Null if the finding's target takes no part in this run.
  Target* target_of(const Finding& finding) {
    if (finding.is_own_bug()) return &target_for(finding.target);
    const auto spec = std::ranges::find(options_.targets, finding.target.name, &TargetSpec::name);
    return spec != options_.targets.end() ? &target_for(*spec) : nullptr;
  }

  Investigation investigation(Target& target, const Trial& trial) {
    return {target, target_for(self_target()), ledger_, trial, options_.reduce};
  }

  void resume(const Finding& unshrunk) {
    Target* target = target_of(unshrunk);
    if (target == nullptr) return;
    std::optional<StoredCase> stored;
    try {
      stored = read_case(ledger_.folder() / unshrunk.place());
    } catch (const Error& error) {
      return ledger_.note_damage(fmt::format("{}; {} is not shrunk", error.what(), unshrunk.name));
    }
    const Trial trial{&stored->shader, unshrunk.found_with, run_original(*target, stored->shader).baseline};
    investigation(*target, trial).resume(unshrunk, stored->log);
  }

  void take(const Schedule::Turn& turn) {
    const Stopwatch watch;
    Target& target = target_for(options_.targets[turn.target]);
    Random random(~turn.seed);
    if (options_.invents && !target.spec().takes_only_kernels() && random.percent(kInventedPercent)) {
      take_invented(turn, target, random);
    } else {
      const auto ready =
          campaign_.corpus.draw(target, random, ledger_, [&](const Shader& shader, const OriginalRun& run) {
            investigation(target, {&shader, target.usual_flags(), run.baseline}).record_original(run.observation);
          });
      if (!ready) return campaign_.schedule.retire(turn.target);
      take_variant(turn, target, *ready, random);
    }
    campaign_.schedule.done(turn, watch.seconds());
  }

  void take_invented(const Schedule::Turn& turn, Target& target, Random& random) {
    const Steering steering = ledger_.steering(target.spec().name, turn.place, random);
    InventedTest test = campaign_.inventions[turn.target].test(
        target, {turn.seed, options_.validator, target.draw_flags(random, steering.passes), steering.traits,
                 target.draw_is_quick(random)});
    const bool is_asked_for_steps = options_.generate.steps || !options_.generate.only_kinds.empty();
    if (test.takes_steps && (is_asked_for_steps || random.percent(kInventedWithStepsPercent))) {
      const Corpus::Ready ready{std::make_shared<Shader>(with_run_facts(*test.shader)), test.baseline};
      return take_variant(turn, target, ready, random, test.flags);
    }
    follow_up(target, {turn, test.trial(), std::move(test.variant), std::move(test.seen), test.shader});
  }

  // `flags` are those with which the original is known to go through, if not the usual ones.
  void take_variant(const Schedule::Turn& turn, Target& target, const Corpus::Ready& ready, Random& random,
                    const std::optional<Flags>& flags = std::nullopt) {
    GenerateOptions generation = options_.generate;
    generation.seed = turn.seed;
    const Donors invented = invented_donors(turn.seed);
    if (options_.invents_donors && turn.seed % kTurnsPerInventedDonors == 0) generation.donors = &invented;
    generation.features = within(options_.validator.target_env, target.features(*ready.shader));
    if (!generation.steps) generation.steps = drawn_steps(random, target.spec());
    Steering steering = ledger_.steering(target.spec().name, turn.place, random);
    Refusals& refusals = campaign_.refusals[turn.target];
    const Flags chosen =
        flags ? *flags : refusals.flags_for(target, *ready.shader, target.draw_flags(random, steering.passes));
    if (generation.only_kinds.empty()) {
      generation.avoided_kinds = joined(std::move(steering.kinds), refusals.avoided_kinds(target, chosen, random));
    }
    std::vector<size_t> proposers;
    generation.proposers = &proposers;
    const bool is_bound = ready.shader->with_run_facts && !generation.classic && random.coin();
    const Shader* shader = is_bound ? ready.shader->with_run_facts.get() : ready.shader.get();
    Variant variant = generate(shader->original, generation);
    const Trial trial{
        .shader = shader, .flags = chosen, .baseline = ready.baseline, .is_quick = target.draw_is_quick(random)};
    Observation seen = target.test(variant.words, trial);
    count_kinds(variant.log);
    refusals.learn(target, trial, variant, proposers, seen);
    follow_up(target, {turn, trial, std::move(variant), std::move(seen), ready.shader});
  }

  void follow_up(Target& target, Failure test) {
    if (test.seen.verdict == Verdict::None) ledger_.count_no_verdict(target.spec().name, test.seen.detail);
    if (test.seen.is_exhaustion() && lets_hangs_wait()) {
      waiting_.push_back(std::move(test));
    } else if (test.seen.is_failure()) {
      investigation(target, test.trial).examine(std::move(test.variant), test.seen);
    }
  }

  bool lets_hangs_wait() const {
    return waiting_.size() < kMostWaitingHangs &&
           campaign_.watch.seconds() < std::min(kMostSecondsBeforeHangs, kShareBeforeHangs * options_.seconds);
  }

  // Shortest first, since it shrinks soonest and the others may be repeats of it.
  void examine_waiting() {
    std::ranges::sort(waiting_, {}, [](const Failure& failure) { return failure.variant.words.size(); });
    for (Failure& failure : std::exchange(waiting_, {})) {
      const Stopwatch watch;
      const TargetSpec& spec = options_.targets[failure.turn.target];
      // Even when the time is up, one is confirmed: the hunt must not pass as if it had seen none.
      if (campaign_.closing &&
          !ledger_.lookalikes(spec.name, failure.seen, target_for(spec).passes(failure.trial.flags)).empty()) {
        ledger_.count_no_verdict(spec.name, kNoTimeForExhaustion);
      } else {
        investigation(target_for(spec), failure.trial).examine(std::move(failure.variant), failure.seen);
      }
      campaign_.schedule.done(failure.turn, watch.seconds());
    }
  }

  void count_kinds(const Log& log) {
    std::unordered_map<const RegisteredKind*, uint64_t> counts;
    for (const pb::Transformation& step : log.transformation()) ++counts[kind_of(step)];
    ledger_.update([&](Tallies& tallies) {
      for (const auto& [kind, count] : counts) tallies.steps_by_kind[std::string(kind->name)] += count;
    });
  }

  // What is left of the time is split among the findings that wait.
  double seconds_for_reduction() const {
    if (campaign_.closing_time == 0) return kLongestReduction;
    const double left = campaign_.closing_time - campaign_.watch.seconds() - kShortestReduction;
    const size_t rounds = 1 + ledger_.unclaimed_reductions() / options_.jobs;
    return std::clamp(left / static_cast<double>(rounds), kShortestReduction, kLongestReduction);
  }

  void reduce_waiting() {
    while (std::optional<Finding> finding = options_.reduce ? ledger_.claim_reduction() : std::nullopt) {
      try {
        Target* target = target_of(*finding);
        if (target != nullptr)
          reduce_stored(*target, *finding, ledger_.folder() / finding->place(), seconds_for_reduction());
      } catch (const Error& error) {
        ledger_.note_damage(fmt::format("{}; {} is not reduced", error.what(), finding->name));
      }
      ledger_.end_reduction(*finding);
    }
  }

  Campaign& campaign_;
  const HuntOptions& options_;
  Ledger& ledger_;
  uint32_t number_;
  std::map<std::string, std::unique_ptr<Target>> targets_;
  std::vector<Failure> waiting_;
};

}  // namespace

void run_job(Campaign& campaign, uint32_t number) { Job(campaign, number).run(); }

}  // namespace morph::hunt
