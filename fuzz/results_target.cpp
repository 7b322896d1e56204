// Any bytes as one file of a results folder, which the first byte picks. The folder is read, reported on and merged.

#include <array>

#include "base/limits.h"
#include "hunt/report/junit.h"
#include "hunt/report/page.h"
#include "hunt/results/issue.h"
#include "mutations.h"
#include "target.h"

namespace morph::fuzz {
namespace {

constexpr const char* kFindingFolder = "findings/one";
constexpr std::array kResultsFiles = {hunt::kStoreName, "findings/one/finding.json", "findings/one/variant.diff",
                                      "findings/one/output.log"};

void write_sound_results(const Path& folder) {
  hunt::Finding finding;
  finding.verdict = hunt::Verdict::Crash;
  finding.target =
      hunt::parse_target("spirv-opt", {}, {.environment = {{"A", "b"}}, .flags = {{"-O"}}, .ignore = {"c"}});
  finding.target.name = "opt";
  finding.signature = finding.detail = finding.pass = finding.found_as = finding.shader = "text";
  finding.frames = finding.flags = finding.found_with = finding.commands = finding.kinds = {"split_block", "load"};
  finding.steps = {{"split_block", "Split %1."}};
  finding.shrunk = true;
  std::filesystem::create_directories(folder / kFindingFolder);
  hunt::write_finding(folder / kFindingFolder, finding);
  write_file(folder / kResultsFiles[2], "@@ -1,2 +1,2 @@\n OpNop\n-OpKill\n+OpReturn\n");
  write_file(folder / kResultsFiles[3], "\x1b[31merror\x1b[0m: ```\r\n");
  const hunt::TargetTally tally{"spirv-opt", "v1", 9, 1.5, {{"slow", 2}}, {{"a.spv", "broken"}}};
  hunt::write_tallies(folder, {1, "0/2", 2.5, {{"opt", tally}}, {{"load", 7}}, {{"one", 3}}});
}

// Nearly all of a small database is zeros, and its rows only load if nothing moves.
std::string with_a_used_byte_changed(std::string bytes, Random& random) {
  const size_t at = bytes.find_first_not_of('\0', random.below(bytes.size()));
  if (at == std::string::npos) fail("there is no byte to change");
  char& byte = bytes[std::min(at + random.below(random.coin() ? 48 : 1024), bytes.size() - 1)];
  byte = static_cast<char>(mutated_number(static_cast<uint8_t>(byte), random));
  return bytes;
}

class ResultsTarget : public Target {
 public:
  ResultsTarget() {
    write_sound_results(folder_);
    for (const char* name : kResultsFiles) sound_.push_back(read_file(folder_ / name, kMaxTextBytes));
  }

  std::vector<std::string> seeds() override {
    std::vector<std::string> seeds;
    seeds.reserve(sound_.size());
    for (const std::string& content : sound_) seeds.push_back(std::to_string(seeds.size()) + content);
    return seeds;
  }

  void test(const std::string& input) override {
    if (input.empty()) return;
    for (size_t index = 0; index < kResultsFiles.size(); ++index) {
      write_file(folder_ / kResultsFiles[index], index == file_picked(input) ? input.substr(1) : sound_[index]);
    }
    const auto results = unless_refused(folder_.string(), [&] { return hunt::read_results(folder_); });
    if (!results) return;
    hunt::write_page(*results);
    hunt::junit_of(*results);
    for (const hunt::Finding& finding : results->findings) hunt::write_issue(results->folder_of(finding), finding);
    const Path merged = scratch_.path() / "merged";
    hunt::merge_results({folder_}, merged);
    if (hunt::read_results(merged).findings.size() != results->findings.size()) report_bug("a merge loses a finding");
  }

  std::string mutated(const std::string& input, Random& random) override {
    if (input.empty()) fail("no file is picked");
    return input[0] + (file_picked(input) == 0 ? with_a_used_byte_changed(input.substr(1), random)
                                               : mutated_json(input.substr(1), random));
  }

 private:
  static size_t file_picked(const std::string& input) { return static_cast<uint8_t>(input[0]) % kResultsFiles.size(); }

  const ScratchFolder scratch_{"."};
  const Path folder_ = scratch_.path() / "results";
  std::vector<std::string> sound_;
};

}  // namespace

std::unique_ptr<Target> results_target() { return std::make_unique<ResultsTarget>(); }

}  // namespace morph::fuzz
