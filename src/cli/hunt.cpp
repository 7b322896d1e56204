#include "hunt/campaign/hunt.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "base/error.h"
#include "cli/allow.h"
#include "cli/checks.h"
#include "cli/hunt_output.h"
#include "cli/interrupt.h"
#include "engine/donor_files.h"
#include "hunt/campaign/corpus.h"
#include "hunt/text/text.h"
#include "hunt/triage/stopwatch.h"
#include "kinds/registry.h"
#include "run/inputs/make_inputs.h"

namespace morph::cli {
namespace {

constexpr const char* kDefaultHuntTime = "10m";
constexpr uint32_t kMostHuntJobs = 1024;
constexpr double kSecondsBetweenPlainLines = 30;

struct HuntArguments {
  hunt::HuntOptions options{.folder = "results"};
  TargetArguments targets;
  hunt::TargetSpec limits;
  OutputArguments output;
  std::optional<std::string> time;
  std::optional<uint64_t> variants;
  std::string shard = "0/1";
  std::vector<std::string> stop_at;
  std::optional<Path> donors;
  std::vector<Path> known;
  bool no_reduce = false;
  bool no_invent = false;
};

// Such as "90", "35s", "1.5h" or "1h30m".
double parse_duration(const std::string& text) {
  const std::map<char, double> units = {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
  double seconds = 0;
  const char* at = text.c_str();
  do {
    double number = -1;
    const char* end = std::from_chars(at, text.c_str() + text.size(), number, std::chars_format::fixed).ptr;
    const bool is_bare = at == text.c_str() && *end == '\0';
    if (!(number >= 0 && number < 1e9) || !(is_bare || units.contains(*end))) {
      fail("--time takes a duration such as 35s, 10m or 1h30m, not '{}'", text);
    }
    seconds += is_bare ? number : number * units.at(*end++);
    at = end;
  } while (*at != '\0');
  return seconds;
}

void parse_shard(const std::string& text, hunt::HuntOptions& options) {
  const char* const end = text.c_str() + text.size();
  const auto first = std::from_chars(text.c_str(), end, options.shard);
  const bool has_slash = first.ec == std::errc() && *first.ptr == '/';
  const auto second = std::from_chars(has_slash ? first.ptr + 1 : end, end, options.shards);
  if (second.ec != std::errc() || second.ptr != end || options.shards == 0 || options.shard > options.shards) {
    fail("--shard takes I/N, with I from 1 to N or from 0 to N-1, not '{}'", text);
  }
  options.shard %= options.shards;
}

void complete_options(HuntArguments& arguments) {
  hunt::HuntOptions& options = arguments.options;
  check_count("--jobs", options.jobs, kMostHuntJobs);
  check_count("--size", options.size, run::kMaxFramebufferSize);
  check_count("--steps", options.generate.steps.value_or(1), kMaxSteps);
  check_count("--variants", arguments.variants.value_or(1), INT64_MAX);
  check_count("--memory", arguments.limits.memory_mebibytes, INT32_MAX);
  if (!(arguments.limits.timeout_seconds > 0 && arguments.limits.timeout_seconds < 1e9))
    fail("--timeout must be positive");
  options.variants = arguments.variants.value_or(0);
  options.seconds = parse_duration(arguments.time.value_or(arguments.variants ? "0" : kDefaultHuntTime));
  parse_shard(arguments.shard, options);
  for (const std::string& name : arguments.stop_at) {
    const auto verdict = hunt::failure_named(name);
    if (!verdict)
      fail("--stop-at takes {}, not '{}'", fmt::join(std::span(hunt::kVerdictNames).subspan(2), ", "), name);
    options.stop_at.push_back(*verdict);
  }
  for (const std::string& name : options.generate.only_kinds) {
    if (kind_named(name) == nullptr) fail("there is no kind '{}'; 'spirv-morph kinds' lists them", name);
  }
  parse_features(arguments.limits.allow);
  options.reduce = !arguments.no_reduce;
  if (options.invents && arguments.no_invent) fail("--invent cannot go with --no-invent");
  options.invents |= options.shaders.empty() && !arguments.no_invent;
  options.invents_donors = !arguments.donors && !arguments.no_invent;
  options.targets = arguments.targets.read(arguments.limits);
  if (options.targets.empty()) options.targets = hunt::installed_targets(arguments.limits);
  if (options.targets.empty()) fail("found no compiler or Vulkan driver; name one with --target");
  hunt::resolve_targets(options.targets);
  if (options.shaders.empty()) {
    options.shaders = {bundled_shader_folder()};
    if (std::ranges::any_of(options.targets, &hunt::TargetSpec::takes_only_kernels))
      options.shaders.push_back(hunt::bundled_kernel_folder());
  }
  arguments.output.check(options.folder);
  for (const Path& path : arguments.known) {
    if (std::error_code missing; std::filesystem::equivalent(path, options.folder, missing)) {
      fail("{}: a hunt cannot know its own findings; give it a new folder with -o", path.string());
    }
    const hunt::Collection known = hunt::read_collection(path, hunt::CarriedBugs::Included);
    print_damage(known.damage);
    std::ranges::copy(known.bugs, std::back_inserter(options.known));
  }
}

// On standard error: one line that is rewritten on a terminal, and a line now and then anywhere else.
class HuntProgress {
 public:
  explicit HuntProgress(const hunt::HuntOptions& options) : options_(options) {}
  ~HuntProgress() { std::fputs(erase_, stderr); }
  HuntProgress(const HuntProgress&) = delete;
  HuntProgress& operator=(const HuntProgress&) = delete;

  void show(const hunt::Results& results) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(has_started_, true)) introduce(results);
    print_damage(std::span(results.damage).subspan(std::exchange(damage_shown_, results.damage.size())));
    if (*erase_ == '\0' && since_line_.seconds() < kSecondsBetweenPlainLines) return;
    since_line_ = {};
    const hunt::Tallies& tallies = results.tallies;
    const bool is_up = options_.seconds != 0 && tallies.seconds >= options_.seconds;
    const bool shrinks = !std::ranges::all_of(results.findings, &hunt::Finding::shrunk);
    fmt::print(stderr, "{}{}{}: {} ({:.1f}/s), {}{}{}", erase_, hunt::duration_text(tallies.seconds),
               options_.seconds != 0 ? " of " + hunt::duration_text(options_.seconds) : "",
               hunt::counted(tallies.variants(), "variant"),
               static_cast<double>(tallies.variants()) / std::max(tallies.seconds, 0.1),
               hunt::counted(results.bug_count(), "finding"),
               shrinks ? ", shrinking"
               : is_up ? ", finishing"
                       : "",
               *erase_ == '\0' ? "\n" : "");
  }

  void announce(const hunt::Finding& finding) {
    const std::lock_guard lock(mutex_);
    fmt::print(stderr, "{}Found {}", erase_, finding_lines(finding));
  }

 private:
  void introduce(const hunt::Results& results) const {
    const hunt::Tallies& tallies = results.tallies;
    const bool resumes = tallies.seconds > 1 || tallies.variants() > options_.jobs;
    fmt::print(stderr, "{} in {}, with seed {}:\n", resumes ? "Resuming the hunt" : "Hunting", results.folder.string(),
               tallies.seed.value_or(0));
    for (const hunt::TargetSpec& target : options_.targets) {
      fmt::print(stderr, "  {}: {}\n", target.name,
                 target.version.empty() ? hunt::printable(target.location) : target.version);
    }
    if (options_.seconds != 0 && tallies.seconds >= options_.seconds) {
      fmt::print(stderr, "It has had its {}; a longer --time takes it further.\n",
                 hunt::duration_text(options_.seconds));
    }
  }

  const hunt::HuntOptions& options_;
  const char* erase_ = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  std::mutex mutex_;
  bool has_started_ = false;
  size_t damage_shown_ = 0;
  hunt::Stopwatch since_line_;
};

hunt::Results hunt_with_progress(hunt::HuntOptions options) {
  HuntProgress progress(options);
  options.on_progress = [&](const hunt::Results& results) { progress.show(results); };
  options.on_finding = [&](const hunt::Finding& finding) { progress.announce(finding); };
  options.interrupt = &catch_interrupts();
  hunt::Results results = hunt::hunt(options);
  progress.show(results);
  return results;
}

int run_hunt(HuntArguments& arguments) {
  complete_options(arguments);
  const Donors donors =
      arguments.donors ? read_donors(*arguments.donors, arguments.options.validator) : bundled_donors();
  arguments.options.generate.donors = &donors;
  const hunt::Results results = hunt_with_progress(arguments.options);
  const int status = arguments.output.present(results);
  if (interrupt_status() != 0) {
    fmt::print(stderr, "Interrupted. The same command resumes the hunt.\n");
    return interrupt_status();
  }
  const auto is_unfinished = [&](const hunt::Finding& finding) {
    return !finding.shrunk || (arguments.options.reduce && finding.awaits_reduction);
  };
  if (std::ranges::any_of(results.findings, is_unfinished)) {
    fmt::print(stderr, "The time ran out while shrinking or reducing. The same command finishes that.\n");
  }
  // A target that was merely found on the machine need not suit the shaders.
  const bool were_named = !arguments.targets.targets.empty() || !arguments.targets.config.empty();
  for (const hunt::TargetSpec& target : arguments.options.targets) {
    const std::string reason = results.untested_because(target.name);
    if (status == 0 && were_named && !reason.empty()) fail("{} was not tested: {}", target.name, reason);
  }
  return status;
}

}  // namespace

Action hunt_command(Command& command) {
  auto arguments = std::make_shared<HuntArguments>();
  hunt::HuntOptions& options = arguments->options;
  command.option(
      "shaders", options.shaders, "PATH",
      "SPIR-V, GLSL, HLSL, Slang, WGSL, Fossilize archives, or folders. Default: bundled and invented shaders");
  command.flag("--invent", options.invents, "Also tests invented shaders when shaders are named");
  command.flag("--no-invent", arguments->no_invent, "Invents no shaders, as tests or as donors");
  command.option("-o,--output", options.folder, "FOLDER",
                 "For the results; a hunt that is there resumes. Default: results");
  arguments->targets.declare(command, "every one that 'spirv-morph targets' finds");
  command.option(
      "--time", arguments->time, "DURATION",
      "Such as 35s or 2h, over all runs in the folder; 0 for no limit. Default: 10m, unless --variants is given");
  command.option("--variants", arguments->variants, "N", "Ends after N variants on each target");
  command.option("--stop-at", arguments->stop_at, "VERDICT",
                 "Ends at the first finding of this sort, such as crash. Repeatable");
  command.option("--known", arguments->known, "PATH",
                 "Earlier results, or a folder of reproducers: those bugs are only counted. Repeatable");
  command.option("--seed", options.seed, "N", "Default: a random one, which is printed and stored");
  command.option("-j,--jobs", options.jobs, "N", "Variants to test at once");
  command.option("--shard", arguments->shard, "I/N", "Takes every Nth seed; I counts from 0 or from 1");
  command.option("--timeout", arguments->limits.timeout_seconds, "SECONDS",
                 "The least CPU time that starts a search for a hang");
  command.option("--memory", arguments->limits.memory_mebibytes, "MIB",
                 "The least memory that starts a search for a runaway");
  command.option("--steps", options.generate.steps, "N", "In each variant. Default: drawn from 60 to 1,980");
  command.option("--kind", options.generate.only_kinds, "NAME",
                 "Proposes only this kind, and what it needs. Repeatable");
  command.option("--donors", arguments->donors, "PATH",
                 "A folder or list of modules to copy functions from. Default: bundled and invented shaders");
  declare_allow(command, arguments->limits.allow, "what each target is known to take");
  command.option("--size", options.size, "N", "A fragment shader draws N by N pixels");
  command.flag("--no-reduce", arguments->no_reduce, "Does not reduce the modules of findings");
  arguments->output.declare(command);
  command.validator_options(options.validator);
  command.footer(
      "Examples:\n  spirv-morph hunt --target spirv-opt --time 1m\n"
      "  spirv-morph hunt shaders/ --target vulkan --target 'command=my-compiler {in} -o {out}' --jobs 8 -o results\n\n"
      "Exit status: 0 no new findings; 1 the hunt failed, or did not test a target that was named; 2 new findings; 128 "
      "plus the signal if it was interrupted.");
  return [arguments] { return run_hunt(*arguments); };
}

}  // namespace morph::cli
