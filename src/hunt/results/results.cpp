#include "hunt/results/results.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "hunt/results/grouping.h"

namespace morph::hunt {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFindingPlaces = {"findings", "unshrunk", "own-bugs"};
constexpr std::array kOwnFolders = {"findings", "unshrunk", "own-bugs", kKnownFolder};
constexpr const char* kStagingName = ".partial";
constexpr const char* kLockName = ".lock";

// A scheduler may have put its logs there, and those are in no danger.
void require_no_foreign_results(const Path& folder) {
  if (fs::exists(folder / kStoreName)) return;
  for (const char* name : {"findings", "unshrunk", "own-bugs", kKnownFolder, "report.html"}) {
    if (fs::exists(folder / name))
      fail("{}: it holds {} but no {}; choose another folder", folder.string(), name, kStoreName);
  }
}

void add_tallies(Tallies& sum, const Tallies& more) {
  sum.seconds += more.seconds;
  for (const auto& [kind, steps] : more.steps_by_kind) sum.steps_by_kind[kind] += steps;
  for (const auto& [name, seconds] : more.seconds_by_activity) sum.seconds_by_activity[name] += seconds;
  for (const auto& [name, bug] : more.known) {
    sum.known.emplace(name, bug);
    if (more.repeats.contains(known_place(name))) sum.repeats[known_place(name)] += more.repeats.at(known_place(name));
  }
  for (const auto& [name, tally] : more.targets) {
    TargetTally& total = sum.targets.try_emplace(name, TargetTally{tally.target, tally.version}).first->second;
    if (total.version.find(tally.version) == std::string::npos) total.version += "; " + tally.version;
    total.variants += tally.variants;
    total.seconds += tally.seconds;
    total.compared.insert(tally.compared.begin(), tally.compared.end());
    total.set_aside.insert(tally.set_aside.begin(), tally.set_aside.end());
    for (const auto& [reason, count] : tally.no_verdict) total.no_verdict[reason] += count;
  }
}

struct Member {
  Finding finding;
  Path folder;
  uint64_t times_seen = 0;
};

// Each group's simplest member stands for it.
std::vector<Member> regrouped(std::vector<Member> members) {
  std::ranges::stable_sort(members, {}, [](const Member& member) {
    const Finding& finding = member.finding;
    return std::tuple(finding.awaits_reduction, finding.reduced ? finding.reduced->lines : UINT32_MAX,
                      finding.steps.size());
  });
  std::vector<Member> groups;
  for (Member& member : members) {
    const auto group = std::ranges::find_if(groups, [&](const Member& kept) {
      return are_one_bug(kept.finding, member.finding) ||
             (!kept.finding.shrunk && kept.finding.name == member.finding.name);
    });
    if (group == groups.end()) {
      member.finding.name = unused_name(member.finding.name, [&](const std::string& name) {
        return std::ranges::any_of(groups, [&](const Member& other) { return other.finding.name == name; });
      });
      groups.push_back(std::move(member));
      continue;
    }
    if (is_simpler(member.finding, group->finding)) {
      member.finding.name = group->finding.name;
      std::swap(member, *group);
    }
    group->times_seen += member.times_seen;
    group->finding.found_seconds = std::min(group->finding.found_seconds, member.finding.found_seconds);
    group->finding.needs_unusual_pass &= member.finding.needs_unusual_pass;
  }
  return groups;
}

void read_findings(Results& results) {
  for (const char* place : kFindingPlaces) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(results.folder / place, missing)) {
      try {
        if (entry.is_directory(missing)) results.findings.push_back(read_finding(entry.path()));
      } catch (const NewerFormat&) {
        throw;
      } catch (const Error& error) {
        // A running hunt may have just moved it.
        if (fs::exists(entry.path(), missing))
          results.damage.push_back(fmt::format("{}; this finding is left out", error.what()));
      }
    }
  }
}

}  // namespace

uint64_t Results::times_seen(const Finding& finding) const {
  const auto found = tallies.repeats.find(finding.name);
  return 1 + (found != tallies.repeats.end() ? found->second : 0);
}

uint64_t Results::times_seen_known(const std::string& name) const {
  const auto found = tallies.repeats.find(known_place(name));
  return found != tallies.repeats.end() ? found->second : 0;
}

std::string Results::untested_because(const std::string& target) const {
  const TargetTally& tally = tallies.targets.at(target);
  for (const auto& entry : tally.no_verdict) {
    if (entry.first.starts_with(kNotStarted)) return entry.first;
  }
  const auto was_met = [&](const auto& bug) { return bug.second.target == target && times_seen_known(bug.first) != 0; };
  const auto is_its_own = [&](const Finding& finding) { return finding.target.name == target; };
  if (tally.variants != 0 || tally.set_aside.empty()) return "";
  if (std::ranges::any_of(findings, is_its_own) || std::ranges::any_of(tallies.known, was_met)) return "";
  const auto& [shader, reason] = *tally.set_aside.begin();
  return fmt::format("every shader was set aside, such as {} on {}: {}", shader, target, reason);
}

size_t Results::bug_count() const { return static_cast<size_t>(std::ranges::count_if(findings, &Finding::counts)); }

void Results::sort_findings() {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.is_own_bug(), !finding.counts(), finding.rank(), finding.target.name, finding.verdict,
                      finding.found_seconds, finding.name);
  });
}

Results read_results(const Path& folder) {
  Results results{folder};
  read_findings(results);
  try {
    const auto tallies = read_tallies(folder);
    if (!tallies && !results.findings.empty() && fs::exists(folder / kStoreName)) {
      throw DamagedStore((folder / kStoreName).string() + ": it is empty");
    }
    if (!tallies) fail("{}: not a hunt's results: there is no {} with any in it", folder.string(), kStoreName);
    results.tallies = *tallies;
  } catch (const DamagedStore& error) {
    if (results.findings.empty()) throw;
    results.damage.push_back(fmt::format("{}; the seed and the counts are lost, but no finding", error.what()));
  }
  for (const Finding& finding : results.findings) {
    if (finding.is_own_bug()) continue;
    results.tallies.targets.try_emplace(finding.target.name,
                                        TargetTally{finding.target.text(), finding.target.version});
  }
  results.sort_findings();
  return results;
}

ResultsLock::ResultsLock(const Path& folder) : staging_(folder / kStagingName) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("{}: cannot make the folder: {}", folder.string(), error.message());
  require_no_foreign_results(folder);
  lock_ = run::FileDescriptor(open((folder / kLockName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock_.get() < 0) fail("{}: cannot write: {}", folder.string(), std::generic_category().message(errno));
  // Some cluster file systems have no locks, and that is no reason to refuse.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another hunt is using it; give each shard a folder of its own", folder.string());
  }
  fs::remove_all(staging_);
  fs::create_directory(staging_, error);
  if (error) fail("{}: cannot write: {}", folder.string(), error.message());
}

ResultsLock::~ResultsLock() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

StagedFolder::StagedFolder(const Path& results) : holder_(results / kStagingName) { fs::create_directory(path()); }

void StagedFolder::publish(const Path& destination) const {
  fs::create_directories(destination.parent_path());
  take_away(destination);
  fs::rename(path(), destination);
}

void StagedFolder::take_away(const Path& folder) const {
  if (fs::exists(folder)) fs::rename(folder, holder_.path() / ("old-" + folder.filename().string()));
}

void copy_files(const Path& from, const Path& to) {
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    if (entry.is_regular_file() && !entry.is_symlink()) fs::copy_file(entry.path(), to / entry.path().filename());
  }
}

Results merge_results(const std::vector<Path>& folders, const Path& output) {
  if (const auto earlier = read_tallies(output); earlier && earlier->seed) {
    fail("{}: it holds a hunt, which a merge would replace; choose another output", output.string());
  }
  Results merged{output};
  std::vector<Member> members;
  std::map<Path, Path> known_folders;
  // A pattern such as results/* also takes in the last merge, which would count everything twice.
  std::set<Path> seen = {fs::weakly_canonical(output / kStoreName)};
  for (const Path& folder : folders) {
    if (!seen.insert(fs::weakly_canonical(folder / kStoreName)).second) continue;
    const Results part = read_results(folder);
    add_tallies(merged.tallies, part.tallies);
    std::ranges::copy(part.damage, std::back_inserter(merged.damage));
    std::error_code missing;
    for (const Path& known : fs::directory_iterator(folder / kKnownFolder, missing))
      known_folders.emplace(known.filename(), known);
    for (const Finding& finding : part.findings)
      members.push_back({finding, part.folder_of(finding), part.times_seen(finding)});
  }
  if (seen.size() == 1) fail("{}: there is nothing else to merge into it", output.string());

  const ResultsLock lock(output);
  const StagedFolder staged(output);
  for (const auto& [name, known] : known_folders) copy_files(known, staged.path() / kKnownFolder / name);
  for (const Member& group : regrouped(std::move(members))) {
    copy_files(group.folder, staged.path() / group.finding.place());
    write_finding(staged.path() / group.finding.place(), group.finding);
    merged.tallies.repeats[group.finding.name] = group.times_seen - 1;
    merged.findings.push_back(group.finding);
  }
  write_tallies(output, merged.tallies);
  for (const char* place : kOwnFolders) {
    staged.take_away(output / place);
    if (fs::exists(staged.path() / place)) fs::rename(staged.path() / place, output / place);
  }
  merged.sort_findings();
  return merged;
}

}  // namespace morph::hunt
