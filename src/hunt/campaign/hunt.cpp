#include "hunt/campaign/hunt.h"

#include <algorithm>
#include <future>
#include <random>

#include "base/error.h"
#include "hunt/campaign/job.h"
#include "hunt/report/page.h"
#include "hunt/triage/known.h"

namespace morph::hunt {
namespace {

constexpr std::chrono::milliseconds kTick(100);
constexpr double kSecondsBetweenSaves = 2;
constexpr double kSecondsBetweenPages = 15;
// For shrinking and reducing what has been found when the time is up: a share of that time, within these bounds.
constexpr double kShareForGrace = 0.3;
constexpr double kLeastGrace = 15;
constexpr double kMostGrace = 120;

// The folder's tallies, made ready for this run. Seeds and stack offsets hold for one sequence and one build only.
Tallies opening_tallies(const HuntOptions& options, const std::optional<Tallies>& stored) {
  const auto refuse = [&](const std::string& what) {
    fail("{}: it holds {}; choose another folder with -o", options.folder.string(), what);
  };
  const std::string shard = fmt::format("{}/{}", options.shard, options.shards);
  const uint64_t seed = options.seed ? *options.seed : std::random_device()();
  Tallies tallies = stored.value_or(Tallies{seed, shard});
  if (!tallies.seed) refuse("merged results");
  if (options.seed && options.seed != tallies.seed)
    refuse(fmt::format("a hunt with --seed {}", tallies.seed.value_or(0)));
  if (tallies.shard != shard) refuse("a hunt with --shard " + tallies.shard);
  for (const TargetSpec& spec : options.targets) {
    TargetTally& tally = tallies.targets[spec.name];
    const bool differs = tally.target != spec.text() || tally.version != spec.version;
    if (differs && tally.variants != 0) {
      refuse(fmt::format("a hunt on {}{}", tally.target, tally.version.empty() ? "" : " (" + tally.version + ")"));
    }
    tally.target = spec.text();
    tally.version = spec.version;
  }
  return tallies;
}

// A damaged store is set aside, and the counts start again.
Results open_results(const HuntOptions& options) {
  std::optional<Tallies> stored;
  std::string damage;
  const Path store = options.folder / kStoreName;
  try {
    stored = read_tallies(options.folder);
    if (!stored && std::filesystem::exists(options.folder / kPageName))
      throw DamagedStore(store.string() + ": it is empty");
  } catch (const DamagedStore& error) {
    damage =
        fmt::format("{}; the seed and the counts are lost and start again, but every finding is kept", error.what());
    std::filesystem::rename(store, store.string() + ".damaged");
  }
  write_tallies(options.folder, opening_tallies(options, stored));
  Results results = read_results(options.folder);
  if (!damage.empty()) results.damage.push_back(damage);
  return results;
}

// Before the clock starts. A resumed hunt still knows what it knew.
void learn_what_is_known(const HuntOptions& options, Ledger& ledger, const Workspace& workspace) {
  std::vector<StoredBug> known = options.known;
  for (StoredBug& carried : read_carried_bugs(options.folder).bugs) {
    const auto is_given = [&](const StoredBug& bug) { return bug.finding.name == carried.finding.name; };
    if (std::ranges::none_of(options.known, is_given)) known.push_back(std::move(carried));
  }
  const std::atomic<bool> never = false;
  try {
    for (const TargetSpec& spec : options.targets) {
      const auto target =
          make_target(spec, workspace.folder(spec.name), options.interrupt != nullptr ? *options.interrupt : never);
      relearn_findings(*target, ledger);
      learn_known_bugs(known, *target, options.targets, ledger);
    }
  } catch (const Cancelled&) {
    // The supervisor sees the interrupt too, and saves what there is.
    return;
  }
}

// Starts the jobs, and keeps the clock, the store and the page for them.
class Supervisor {
 public:
  explicit Supervisor(Campaign& campaign) : campaign_(campaign), options_(campaign.options) {
    const Results before = campaign.ledger.snapshot();
    earlier_seconds_ = before.tallies.seconds;
    std::ranges::copy_if(before.findings, std::back_inserter(campaign.left_over),
                         [](const Finding& finding) { return !finding.shrunk; });
    std::ranges::stable_sort(campaign.left_over, {}, &Finding::is_exhaustion);
    // A run that has no time left is there to finish what is left, however long that takes.
    if (options_.seconds > earlier_seconds_) {
      campaign.closing_time =
          options_.seconds - earlier_seconds_ + std::clamp(kShareForGrace * options_.seconds, kLeastGrace, kMostGrace);
    }
    keep_time(before);
  }

  // The futures' own destructors then wait for the jobs.
  ~Supervisor() { campaign_.cancel = true; }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  Results run() {
    for (uint32_t number = 0; number < options_.jobs; ++number) {
      jobs_.push_back(std::async(std::launch::async, [this, number] { work(number); }));
    }
    for (std::future<void>& job : jobs_) {
      do tick();
      while (job.wait_for(kTick) != std::future_status::ready);
    }
    Results results = current();
    save(results, true);
    for (std::future<void>& job : jobs_) job.get();
    return results;
  }

 private:
  void work(uint32_t number) {
    try {
      run_job(campaign_, number);
    } catch (const Cancelled&) {
      return;
    } catch (...) {
      campaign_.cancel = true;
      throw;
    }
  }

  Results current() {
    campaign_.ledger.update([&](Tallies& tallies) {
      if (!campaign_.closing) tallies.seconds = earlier_seconds_ + campaign_.watch.seconds();
      campaign_.schedule.record_in(tallies);
    });
    Results results = campaign_.ledger.snapshot();
    results.sort_findings();
    return results;
  }

  void keep_time(const Results& results) {
    const bool has_enough = std::ranges::any_of(results.findings, [&](const Finding& finding) {
      return finding.shrunk && finding.counts() && std::ranges::count(options_.stop_at, finding.verdict) != 0;
    });
    if (has_enough || (options_.seconds != 0 && results.tallies.seconds >= options_.seconds)) campaign_.closing = true;
    const bool is_overdue = campaign_.closing_time != 0 && campaign_.watch.seconds() > campaign_.closing_time;
    if (is_overdue || (options_.interrupt != nullptr && *options_.interrupt)) campaign_.cancel = true;
  }

  void tick() {
    const uint64_t revision = campaign_.ledger.revision();
    const Results results = current();
    keep_time(results);
    options_.on_progress(results);
    if (revision == shown_revision_ && since_save_.seconds() < kSecondsBetweenSaves) return;
    save(results, revision != shown_revision_ || since_page_.seconds() > kSecondsBetweenPages);
    shown_revision_ = revision;
  }

  void save(const Results& results, bool with_page) {
    write_tallies(results.folder, results.tallies);
    since_save_ = {};
    if (!with_page) return;
    write_page(results);
    since_page_ = {};
  }

  Campaign& campaign_;
  const HuntOptions& options_;
  double earlier_seconds_ = 0;
  uint64_t shown_revision_ = UINT64_MAX;
  Stopwatch since_save_;
  Stopwatch since_page_;
  std::vector<std::future<void>> jobs_;
};

}  // namespace

Results hunt(const HuntOptions& options) {
  Corpus corpus(options.shaders, options.validator, options.size);
  const ResultsLock lock(options.folder);
  Ledger ledger(open_results(options), options.on_finding);
  Schedule schedule(options, ledger.snapshot().tallies);
  const Workspace workspace;
  learn_what_is_known(options, ledger, workspace);
  Campaign campaign{options, corpus, ledger, schedule, workspace};
  Results results = Supervisor(campaign).run();
  const auto is_untested = [&](const TargetSpec& spec) { return !results.untested_because(spec.name).empty(); };
  if (schedule.are_all_retired() && std::ranges::all_of(options.targets, is_untested)) {
    throw Error(results.untested_because(options.targets[0].name));
  }
  return results;
}

}  // namespace morph::hunt
