#include "hunt/results/collection.h"

#include <algorithm>

#include "hunt/results/reproducer.h"
#include "hunt/results/results.h"

namespace morph::hunt {
namespace {

bool is_one_bug(const Path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / "finding.json", unreadable) || is_reproducer(folder);
}

bool is_results(const Path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / kStoreName, unreadable);
}

void add_members(Collection& collection, const Path& folder, CarriedBugs carried);

void add_results(Collection& collection, const Path& folder, CarriedBugs carried) {
  const Results results = read_results(folder);
  std::ranges::copy(results.damage, std::back_inserter(collection.damage));
  for (const Finding& finding : results.findings) {
    if (!finding.is_own_bug()) collection.bugs.push_back({finding, results.folder_of(finding)});
  }
  if (carried == CarriedBugs::Included) add_members(collection, folder / kKnownFolder, CarriedBugs::LeftOut);
}

void add_members(Collection& collection, const Path& folder, CarriedBugs carried) {
  std::error_code missing;
  std::vector<Path> members(std::filesystem::directory_iterator(folder, missing), {});
  std::ranges::sort(members);
  for (const Path& member : members) {
    try {
      if (is_one_bug(member)) collection.bugs.push_back(read_stored_bug(member));
      if (is_results(member)) add_results(collection, member, carried);
    } catch (const NewerFormat&) {
      throw;
    } catch (const Error& error) {
      collection.damage.push_back(fmt::format("{}; it is left out", error.what()));
    }
  }
}

}  // namespace

StoredBug read_stored_bug(const Path& folder) {
  if (!is_one_bug(folder)) fail("{}: not one finding: it holds no finding.json or reproducer.json", folder.string());
  return {is_reproducer(folder) ? read_reproducer(folder) : read_finding(folder), folder};
}

Collection read_carried_bugs(const Path& results) {
  Collection collection;
  add_members(collection, results / kKnownFolder, CarriedBugs::LeftOut);
  return collection;
}

Collection read_collection(const Path& path, CarriedBugs carried) {
  if (is_one_bug(path)) return {{read_stored_bug(path)}};
  Collection collection;
  if (is_results(path)) {
    add_results(collection, path, carried);
    return collection;
  }
  add_members(collection, path, carried);
  if (!collection.bugs.empty()) return collection;
  if (!collection.damage.empty()) throw Error(collection.damage[0]);
  // Version control keeps an empty folder only with a hidden file in it.
  std::error_code error;
  const std::vector<Path> members(std::filesystem::directory_iterator(path, error), {});
  const auto is_harmless = [](const Path& member) {
    return member.filename().string()[0] == '.' || is_results(member);
  };
  if (error || !std::ranges::all_of(members, is_harmless)) {
    fail("{}: not a hunt's results, a finding or a folder of reproducers{}", path.string(),
         error ? ": " + error.message() : "");
  }
  return collection;
}

}  // namespace morph::hunt
