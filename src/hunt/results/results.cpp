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
constexpr const char* kStagingName = ".partial";
constexpr const char* kLockName = ".lock";

// A scheduler may have put its logs there, and those are in no danger.
void require_no_foreign_results(const Path& folder) {
  if (fs::exists(folder / kStoreName)) return;
  for (const char* name : {"findings", "unshrunk", "own-bugs", "report.html"}) {
    if (fs::exists(folder / name))
      fail("{}: it holds {} but no {}; choose another folder", folder.string(), name, kStoreName);
  }
}

void add_tallies(Tallies& sum, const Tallies& more) {
  sum.seconds += more.seconds;
  for (const auto& [kind, steps] : more.steps_by_kind) sum.steps_by_kind[kind] += steps;
  for (const auto& [name, tally] : more.targets) {
    TargetTally& total = sum.targets.try_emplace(name, TargetTally{tally.target, tally.version}).first->second;
    if (total.version.find(tally.version) == std::string::npos) total.version += "; " + tally.version;
    total.variants += tally.variants;
    total.seconds += tally.seconds;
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
    return std::pair(member.finding.awaits_reduction, member.finding.steps.size());
  });
  std::ranges::stable_sort(members, is_simpler, &Member::finding);
  std::vector<Member> groups;
  for (Member& member : members) {
    const auto group = std::ranges::find_if(groups, [&](const Member& kept) {
      return are_one_bug(kept.finding, member.finding) || kept.finding.place() == member.finding.place();
    });
    if (group == groups.end()) {
      groups.push_back(std::move(member));
    } else {
      group->times_seen += member.times_seen;
      group->finding.found_seconds = std::min(group->finding.found_seconds, member.finding.found_seconds);
    }
  }
  return groups;
}

}  // namespace

uint64_t Results::times_seen(const Finding& finding) const {
  const auto found = tallies.repeats.find(finding.name);
  return 1 + (found != tallies.repeats.end() ? found->second : 0);
}

size_t Results::bug_count() const { return static_cast<size_t>(std::ranges::count_if(findings, &Finding::counts)); }

void Results::sort_findings() {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.is_own_bug(), finding.target.name, finding.verdict, finding.found_seconds, finding.name);
  });
}

Results read_results(const Path& folder) {
  const auto tallies = read_tallies(folder);
  if (!tallies) fail("{}: not a hunt's results: there is no {} with any in it", folder.string(), kStoreName);
  Results results{folder, *tallies};
  for (const char* place : kFindingPlaces) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder / place, missing)) {
      if (fs::exists(entry.path() / "finding.json", missing)) results.findings.push_back(read_finding(entry.path()));
    }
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

Results merge_results(const std::vector<Path>& folders, const Path& output) {
  if (const auto earlier = read_tallies(output); earlier && earlier->seed) {
    fail("{}: it holds a hunt, which a merge would replace; choose another output", output.string());
  }
  Results merged{output};
  std::vector<Member> members;
  // A pattern such as results/* also takes in the last merge, which would count everything twice.
  std::set<Path> seen = {fs::weakly_canonical(output / kStoreName)};
  for (const Path& folder : folders) {
    if (!seen.insert(fs::weakly_canonical(folder / kStoreName)).second) continue;
    const Results part = read_results(folder);
    add_tallies(merged.tallies, part.tallies);
    for (const Finding& finding : part.findings)
      members.push_back({finding, part.folder_of(finding), part.times_seen(finding)});
  }
  if (seen.size() == 1) fail("{}: there is nothing else to merge into it", output.string());

  const ResultsLock lock(output);
  const StagedFolder staged(output);
  for (const char* place : kFindingPlaces) fs::create_directory(staged.path() / place);
  for (const Member& group : regrouped(std::move(members))) {
    fs::copy(group.folder, staged.path() / group.finding.place(), fs::copy_options::recursive);
    write_finding(staged.path() / group.finding.place(), group.finding);
    merged.tallies.repeats[group.finding.name] = group.times_seen - 1;
    merged.findings.push_back(group.finding);
  }
  write_tallies(output, merged.tallies);
  for (const char* place : kFindingPlaces) {
    staged.take_away(output / place);
    if (!fs::is_empty(staged.path() / place)) fs::rename(staged.path() / place, output / place);
  }
  merged.sort_findings();
  return merged;
}

}  // namespace morph::hunt
