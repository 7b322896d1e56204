#include "hunt/triage/reduction.h"

#include <fmt/format.h>

#include <map>

#include "analysis/image_values.h"
#include "hunt/results/issue.h"
#include "hunt/results/script.h"
#include "hunt/results/traits.h"
#include "hunt/targets/timesheet.h"
#include "hunt/text/text.h"
#include "hunt/triage/stopwatch.h"
#include "reduce/reduce.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

// Enough for most. On a slow target or a busy machine, time alone would stop it before a finding can be grouped.
// So many tests of a hang would take minutes.
constexpr uint32_t kLeastReductionTests = 200;
// A bug that hangs on the layout of memory survives few cuts, and would be tested for hours.
constexpr uint32_t kMostReductionTests = 2000;
// For needing fewer passes, a module may be this much longer.
constexpr uint32_t kLinesWorthAPass = 4;

struct Reduced {
  Shader shader;
  Blame blame;
  std::string stale_after;

  const Words& module() const { return shader.original.words; }
  size_t cost() const { return reduce::line_count(module()) + kLinesWorthAPass * blame.flags.size(); }
};

class FailureReducer {
 public:
  FailureReducer(const Probe& probe, const Words& module, const Observation& seen, const Finding& finding,
                 double seconds)
      : probe_(probe),
        finding_(finding),
        seen_(seen),
        start_(module),
        validator_(admitting(module, probe.original().validator)),
        // Confirming a hang takes the other half.
        seconds_(seen.is_exhaustion() ? seconds / 2 : seconds) {}

  // The quick way first. It can drift to a module that is merely slow, or that only our own validator rejects.
  std::optional<Reduced> run() {
    for (const bool is_hasty : {true, false}) {
      is_hasty_ = is_hasty;
      std::optional<Reduced> best = reduce_from({start_.words(), probe_.shader().inputs}, finding_.flags);
      try {
        if (best && !(is_stopped_ && seen_.is_exhaustion())) use_fewer_passes(*best);
        if (best && confirm(*best)) return best;
        if (auto larger = best && seen_.is_exhaustion() ? last_to_hang() : std::nullopt) return larger;
      } catch (const Cancelled&) {
        is_stopped_ = true;
        return seen_.is_exhaustion() ? std::nullopt : best;
      }
      if (is_stopped_) break;
    }
    return std::nullopt;
  }

  uint32_t tests() const { return tests_; }
  bool is_cut_short() const { return is_stopped_; }

 private:
  Probe probe_on(const Shader& shader) const {
    return (is_hasty_ ? probe_.hasty(seen_) : probe_.without_shortcuts()).on(shader);
  }

  // The reducer has validated it.
  Shader shader_of(const Words& module, const run::Inputs& inputs) const {
    Original original{"reduced.spv", module, validator_};
    original.state.module = Module(module);
    return shader_for(finding_, std::move(original), inputs);
  }

  std::optional<Observation> failure_on(const Shader& shader, const Flags& flags) {
    const Words& module = shader.original.words;
    if (finding_.needs_running() && !shader.is_judged()) return std::nullopt;
    if (stray_image_error(shader.original.state.module, start_)) return std::nullopt;
    Traits oddities = finding_.has_common_symptom() ? oddities_of(shader.original.state.module) : Traits();
    std::erase_if(oddities, may_come_with_cuts);
    if (oddities_ && !std::ranges::includes(*oddities_, oddities)) return std::nullopt;
    ++tests_;
    const Probe probe = probe_on(shader);
    Observation seen = is_hasty_ ? probe.test_for(seen_, module, flags) : probe.test(module, flags);
    if (!seen.matches(seen_)) return std::nullopt;
    oddities_ = std::move(oddities);
    return seen;
  }

  std::optional<Reduced> reduce_from(reduce::Case start, const Flags& flags) {
    std::map<uint64_t, Observation> failures;
    oddities_.reset();
    const auto test = [&](const Words& module, const run::Inputs& inputs) {
      std::optional<Observation> seen;
      try {
        seen = failure_on(shader_of(module, inputs), flags);
      } catch (const Cancelled&) {
        is_stopped_ = true;
      }
      const bool has_had_enough = seen_.is_exhaustion() || tests_ >= kLeastReductionTests;
      const bool is_overdue = seconds_ != 0 && watch_.seconds() > seconds_ && has_had_enough;
      if (is_overdue || tests_ >= kMostReductionTests) is_stopped_ = true;
      if (seen) failures[key_of_module(module)] = *seen;
      return seen.has_value();
    };
    const bool may_come_and_go = !is_hasty_ && seen_.verdict == Verdict::Crash;
    reduce::ReduceOptions options{
        .validator = validator_,
        .running = finding_.needs_running() ? reduce::Running::OnFewerInputs : reduce::Running::Never,
        .limits = {.repeat = may_come_and_go ? kTriesToRepeatCrash : 1, .cancel = &is_stopped_}};
    on_the_way_.clear();
    if (seen_.is_exhaustion()) {
      options.on_progress = [&](const Words& module, const run::Inputs& inputs, uint32_t) {
        on_the_way_.push_back({module, inputs});
      };
    }
    const reduce::ReduceResult result = reduce::reduce(std::move(start), test, options);
    if (!result.start_is_interesting) return std::nullopt;
    const reduce::Case& best = result.best;
    return Reduced{shader_of(best.module, best.inputs),
                   {flags, failures.at(key_of_module(best.module)), finding_.pass}};
  }

  void drop_passes(Reduced& reduced) const {
    reduced.blame = without_needless_passes(probe_on(reduced.shader), reduced.module(), reduced.blame);
  }

  // What the earlier passes make of the module needs only the last, and often reduces further.
  void use_fewer_passes(Reduced& best) {
    drop_passes(best);
    const Flags& flags = best.blame.flags;
    if (finding_.pass.empty() || flags.size() < 2 || is_stopped_ || seen_.is_exhaustion()) return;
    const Observation prepared = probe_on(best.shader).test(best.module(), {flags.begin(), flags.end() - 1});
    if (prepared.verdict != Verdict::Fine || prepared.output.empty()) return;
    const Shader next = shader_of(prepared.output, best.shader.inputs);
    if (finding_.needs_running() && !next.is_judged()) return;
    if (probe_on(next).test(prepared.output, {flags.back()}).verdict == Verdict::Fine) {
      best.stale_after = pass_name(flags[flags.size() - 2]);
      return;
    }
    std::optional<Reduced> other = reduce_from({prepared.output, best.shader.inputs}, {flags.back()});
    if (other && other->cost() < best.cost()) best = std::move(*other);
  }

  // Where the time grows with the module, a search under any limit ends just over it, and so fails the wider one.
  std::optional<Reduced> last_to_hang() {
    // From the smallest up, since one that ends costs little.
    for (size_t back = 2; back < on_the_way_.size(); back += (back + 1) / 2) {
      const reduce::Case& tried = on_the_way_[on_the_way_.size() - back];
      Reduced reduced{shader_of(tried.module, tried.inputs), {finding_.flags, seen_, finding_.pass}};
      if (confirm(reduced)) return reduced;
    }
    return std::nullopt;
  }

  bool confirm(Reduced& reduced) const {
    auto again = probe_.on(reduced.shader).repeated(seen_, reduced.module(), reduced.blame.flags);
    if (again) reduced.blame.seen = std::move(*again);
    return again.has_value();
  }

  const Probe& probe_;
  const Finding& finding_;
  const Observation& seen_;
  const Module start_;
  const ValidatorSettings validator_;
  const double seconds_;
  Stopwatch watch_;
  bool is_hasty_ = true;
  std::atomic<bool> is_stopped_ = false;
  uint32_t tests_ = 0;
  // For a hang: the start of the last search, and each smaller case that it took.
  std::vector<reduce::Case> on_the_way_;
  // With a common symptom, nothing else keeps a reduction to the bug that it started with.
  std::optional<Traits> oddities_;
};

std::vector<std::string> commands_for(const Probe& probe, const Reduced& reduced) {
  const Words& module = reduced.module();
  const Recipe recipe = probe.target().recipe(module, {&reduced.shader, reduced.blame.flags, probe.trial().baseline},
                                              reduced.blame.seen.output);
  std::vector<std::string> commands = plain_commands(reduced.blame.seen, recipe, "reduced.spv");
  commands.insert(commands.begin(),
                  fmt::format("spirv-as --target-env {} --preserve-numeric-ids reduced.spvasm -o reduced.spv",
                              environment_for(module[1], false)));
  // 'compare' would take the new bindings at their word.
  if (reduced.blame.seen.verdict != Verdict::WrongResult || reduced.blame.seen.form == Form::Renumbered)
    return commands;
  ValidatorSettings relaxations = reduced.shader.original.validator;
  relaxations.target_env.clear();
  Flags comparison = {"spirv-morph", "compare", "reduced.spv"};
  for (const Flags& more :
       {probe.target().spec().is_driver() ? Flags{"--on", "interpreter", "--on", "vulkan"} : Flags{"out.spv"},
        Flags{"--inputs", "reduced.inputs.json"}, relaxations.arguments()}) {
    comparison.insert(comparison.end(), more.begin(), more.end());
  }
  commands.push_back(shell_words(comparison));
  return commands;
}

}  // namespace

std::optional<ReducedCase> reduce_failure(const Probe& probe, const Words& module, const Observation& seen,
                                          Finding& finding, double seconds) {
  FailureReducer reducer(probe, module, seen, finding, seconds);
  std::optional<Reduced> reduced = reducer.run();
  finding.awaits_reduction = reducer.is_cut_short();
  if (!reduced) return std::nullopt;
  finding.reduced = {.lines = reduce::line_count(reduced->module()),
                     .tests = reducer.tests(),
                     .cut_short = reducer.is_cut_short(),
                     .detail = reduced->blame.seen.detail,
                     .flags = reduced->blame.flags,
                     .commands = commands_for(probe, *reduced),
                     .traits = traits_of(reduced->module()),
                     .stale_after = reduced->stale_after};
  return ReducedCase{std::move(reduced->shader), std::move(reduced->blame.seen)};
}

std::optional<std::string> reduce_stored(Target& target, Finding& finding, const Path& folder, double seconds) {
  const Spell spell(Activity::Triage);
  const StoredCase stored = read_case(folder);
  const OriginalRun original = run_original(target, stored.shader);
  if (original.observation.verdict == Verdict::None) return "the original is set aside: " + original.observation.detail;
  const Probe probe(target, {&stored.shader, finding.found_with, original.baseline});
  const std::optional<Shader> so_far = finding.awaits_reduction ? read_reduced(folder, finding, stored) : std::nullopt;

  for (const bool goes_on : {true, false}) {
    if (goes_on && !so_far) continue;
    const Probe start = goes_on ? probe.on(*so_far) : probe;
    const Words& module = goes_on ? so_far->original.words : stored.variant;
    // This build may word the failure in another way, or have other offsets.
    const Observation seen = start.current_failure(finding, module, finding.flags);
    if (!seen.is_same_sort_as(finding)) continue;
    Finding updated = finding;
    const auto reduced = reduce_failure(start, module, seen, updated, seconds);
    if (!reduced || !updated.reduced)
      return updated.awaits_reduction ? "it was stopped too soon" : "its failure comes and goes";
    if (updated.awaits_reduction && finding.reduced && finding.reduced->lines < updated.reduced->lines) {
      return "it was stopped before it came down to the module that is there";
    }
    finding = std::move(updated);
    write_reduced(folder, finding, *reduced);
    write_issue(folder, finding);
    write_finding(folder, finding);
    return std::nullopt;
  }
  return "it no longer fails in that way";
}

}  // namespace morph::hunt
