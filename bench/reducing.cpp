// Our reducer beside spirv-reduce, on the same failing modules and with the same test.

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "hunt/results/results.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "reduce/reduce.h"
#include "setting.h"
#include "spirv/module_file.h"

namespace morph::bench {
namespace {

constexpr size_t kModulesToReduce = 30;
constexpr uint32_t kMostHuntsForModules = 10;

struct FailingModule {
  Path module;
  // A shell script that takes a module.
  std::string test;
};

// spirv-opt validates its own output here, so that each test starts one program.
std::string test_for(const hunt::Finding& finding, const Path& count) {
  const std::string command = finding.commands.at(0);
  const std::string start = fmt::format("echo >>{}\nulimit -c 0 -t 2\n", hunt::shell_word(count));
  const std::string run = hunt::shell_word(finding.target.location) +
                          command.substr(command.find(' '), command.find(" variant.spv") - command.find(' ')) +
                          " --validate-after-all \"$1\" -o /dev/null 2>&1";
  if (finding.verdict == hunt::Verdict::Crash) {
    return start + fmt::format("said=$({})\nstatus=$?\n[ $status = 134 ] || [ $status = 139 ]\n", run);
  }
  return start + fmt::format("case $({}) in *{}*'Validation failed after pass'*) ;; *) exit 1 ;; esac\n", run,
                             hunt::shell_word(hunt::fixed_phrase(finding.signature)));
}

// The shrunk variants of crashes and invalid outputs, which is all that spirv-reduce can work on.
std::vector<FailingModule> failing_modules(const Setting& setting, const Path& count) {
  std::vector<FailingModule> modules;
  for (uint32_t seed = 1; seed <= kMostHuntsForModules; ++seed) {
    const Path folder = setting.kept / fmt::format("failing-{}", seed);
    if (!std::filesystem::exists(folder)) {
      run::run_process({setting.program, "hunt", "--target", "spirv-opt", "--time", "3m", "--no-reduce", "--seed",
                        std::to_string(seed), "-o", folder});
    }
    const hunt::Results results = hunt::read_results(folder);
    for (const hunt::Finding& finding : results.findings) {
      if (!finding.shrunk || !finding.counts() || finding.signature.empty()) continue;
      const FailingModule failing{results.folder_of(finding) / "variant.spv", test_for(finding, count)};
      if (run::run_process({"bash", "-c", failing.test, "test", failing.module}).succeeded())
        modules.push_back(failing);
      if (modules.size() == kModulesToReduce) return modules;
    }
  }
  fail("{} hunts found only {} failing modules", kMostHuntsForModules, modules.size());
}

struct Reductions {
  std::vector<uint32_t> lines;
  size_t tests = 0;
  double seconds = 0;

  double total_lines() const { return std::accumulate(lines.begin(), lines.end(), 0.0); }
  std::string in_words() const {
    std::vector<uint32_t> sorted = lines;
    std::ranges::sort(sorted);
    return fmt::format("{} lines (median {}), {} tests, {:.0f} s", total_lines(), sorted[sorted.size() / 2], tests,
                       seconds);
  }
};

void reduce_with(std::vector<std::string> argv, const FailingModule& failing, const Path& count, Reductions& sum) {
  const Path script = count.parent_path() / "test.sh";
  const Path output = count.parent_path() / "reduced.spv";
  write_file(script, failing.test);
  write_file(count, "");
  std::filesystem::copy_file(failing.module, output, std::filesystem::copy_options::overwrite_existing);
  argv.insert(argv.end(), {failing.module, "-o", output, "--", "bash", script});
  // spirv-reduce exits with 1 at its limit on steps, and still writes what it has.
  sum.seconds += run::run_process(argv).cpu_seconds;
  sum.tests += std::filesystem::file_size(count);
  sum.lines.push_back(reduce::line_count(read_module_file(output)));
}

}  // namespace

Table measure_reducing(const Setting& setting) {
  const Path count = setting.scratch / "tests";
  const std::optional<Path> peer = run::find_program("spirv-reduce");
  Reductions ours;
  Reductions theirs;
  for (const FailingModule& failing : failing_modules(setting, count)) {
    reduce_with({setting.program, "reduce"}, failing, count, ours);
    if (!peer) continue;
    reduce_with({*peer, "--temp-file-prefix=" + (setting.scratch / "try-").string()}, failing, count, theirs);
    fmt::print(stderr, "{}: {} lines against {}; so far {} tests against {}\n",
               failing.module.parent_path().filename().string(), ours.lines.back(), theirs.lines.back(), ours.tests,
               theirs.tests);
  }
  Row row{fmt::format("Reducing {} modules", kModulesToReduce), ours.in_words()};
  if (!peer) return {row};
  row.against = "spirv-reduce: " + theirs.in_words();
  row.ratio =
      fmt::format("{:.2f}, {:.2f}, {:.2f}", ours.total_lines() / theirs.total_lines(),
                  static_cast<double>(ours.tests) / static_cast<double>(theirs.tests), ours.seconds / theirs.seconds);
  return {row};
}

}  // namespace morph::bench
