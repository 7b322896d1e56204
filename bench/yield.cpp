// Distinct causes in equal CPU time: a default hunt of this build beside one of an earlier release, and one that
// invents no shaders. This build reduces and groups the findings of all afterwards, off the clock.

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "hunt/results/grouping.h"
#include "hunt/results/results.h"
#include "hunt/triage/reduction.h"
#include "setting.h"

namespace morph::bench {
namespace {

constexpr double kSecondsToReduce = 20;

// The first finding of each.
struct Causes {
  std::vector<hunt::Finding> firsts;

  void add(const hunt::Finding& finding) {
    const auto is_same = [&](const hunt::Finding& first) { return are_one_bug(first, finding); };
    if (std::ranges::none_of(firsts, is_same)) firsts.push_back(finding);
  }
  size_t count(bool only_wrong_results) const {
    return only_wrong_results
               ? static_cast<size_t>(std::ranges::count(firsts, hunt::Verdict::WrongResult, &hunt::Finding::verdict))
               : firsts.size();
  }
};

struct Yield {
  std::vector<Causes> by_seed;
  Causes all;
  uint64_t tests = 0;

  std::string text(bool only_wrong_results) const {
    std::vector<size_t> counts;
    counts.reserve(by_seed.size());
    for (const Causes& causes : by_seed) counts.push_back(causes.count(only_wrong_results));
    return fmt::format("{} ({})", all.count(only_wrong_results), fmt::join(counts, ", "));
  }
};

class Contest {
 public:
  explicit Contest(const Setting& setting) : setting_(setting), config_(setting.scratch / "targets.json") {
    nlohmann::json entries = nlohmann::json::array();
    for (const hunt::TargetSpec& spec : targets_of(setting)) {
      entries.push_back({{"name", spec.name}, {"target", spec.text()}});
      std::filesystem::create_directories(setting.scratch / spec.name);
      targets_[spec.name] = hunt::make_target(spec, setting.scratch / spec.name, never_cancelled_);
    }
    write_file(config_, nlohmann::json{{"targets", entries}}.dump());
  }

  Yield measure(const Path& program, const std::string& side, const hunt::Flags& options = {}) {
    Yield yield;
    for (uint32_t seed = 1; seed <= setting_.seeds; ++seed) {
      const hunt::Results results = hunt_with(program, fmt::format("{}-{}-{}s", side, seed, setting_.seconds),
                                              hunt::joined({"--seed", std::to_string(seed)}, options));
      Causes& causes = yield.by_seed.emplace_back();
      for (const hunt::Finding& finding : confirmed_findings(results)) {
        causes.add(finding);
        yield.all.add(finding);
      }
      yield.tests += results.tallies.variants();
      for (const hunt::Finding& first : causes.firsts) {
        fmt::print("{}, seed {}, after {:.0f} s: {}: {}\n", side, seed, first.found_seconds, first.name, first.title());
      }
    }
    return yield;
  }

 private:
  hunt::Results hunt_with(const Path& program, const std::string& name, const hunt::Flags& options) const {
    const Path folder = setting_.kept / name;
    if (std::filesystem::exists(folder)) return hunt::read_results(folder);
    const Path unfinished = folder.string() + ".unfinished";
    std::filesystem::remove_all(unfinished);
    hunt_for_cpu_seconds(setting_, program, hunt::joined({"--config", config_, "-o", unfinished}, options));
    std::filesystem::rename(unfinished, folder);
    return hunt::read_results(folder);
  }

  // In the order in which they were found. A hang says too little about its cause to be grouped across hunts.
  std::vector<hunt::Finding> confirmed_findings(const hunt::Results& results) {
    std::vector<hunt::Finding> confirmed;
    for (hunt::Finding finding : results.findings) {
      if (!finding.counts() || !finding.shrunk || finding.is_exhaustion()) continue;
      if (!finding.reduced || finding.reduced->traits.empty()) {
        const auto problem =
            reduce_stored(*targets_.at(finding.target.name), finding, results.folder_of(finding), kSecondsToReduce);
        if (problem) fmt::print("Not counted: {}: {}\n", results.folder_of(finding).string(), *problem);
        if (problem) continue;
      }
      confirmed.push_back(std::move(finding));
    }
    std::ranges::sort(confirmed, {}, &hunt::Finding::found_seconds);
    return confirmed;
  }

  const Setting& setting_;
  Path config_;
  std::atomic<bool> never_cancelled_ = false;
  std::map<std::string, std::unique_ptr<hunt::Target>> targets_;
};

}  // namespace

Table measure_yield(const Setting& setting) {
  if (setting.release.empty()) fail("yield needs --release, the program of an earlier release");
  Contest contest(setting);
  const Yield theirs = contest.measure(setting.release, "release");
  const Yield ours = contest.measure(setting.program, "this-build");
  const Yield bundled = contest.measure(setting.program, "bundled", {"--no-invent"});
  const auto row = [&](const char* what, bool only_wrong_results, const char* other_name, const Yield& other) {
    const auto count = [&](const Yield& side) { return static_cast<double>(side.all.count(only_wrong_results)); };
    return Row{fmt::format("{} in {} hunts of {} CPU seconds (in each)", what, setting.seeds, setting.seconds),
               ours.text(only_wrong_results), fmt::format("{}: {}", other_name, other.text(only_wrong_results)),
               count(other) != 0 ? fmt::format("{:.1f}", count(ours) / count(other)) : ""};
  };
  return {row("Causes of wrong results", true, "the release", theirs),
          row("All causes", false, "the release", theirs),
          row("Causes of wrong results", true, "the bundled shaders alone", bundled),
          {"Tests", std::to_string(ours.tests), fmt::format("the release: {}", theirs.tests),
           fmt::format("{:.1f}", static_cast<double>(ours.tests) / static_cast<double>(theirs.tests))}};
}

}  // namespace morph::bench
