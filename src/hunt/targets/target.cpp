#include "hunt/targets/target.h"

#include "hunt/targets/diagnosis.h"
#include "hunt/targets/timesheet.h"
#include "hunt/text/text.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

constexpr double kTimesTheOriginal = 50;
constexpr double kLeastSecondsForOriginal = 60;
constexpr double kWallTimesCpu = 3;
constexpr double kPatientWallTimesCpu = 40;

// If so, `first` keeps only what the two have in common.
bool is_same_run(Observation& first, const Observation& second) {
  const auto common = common_symptom(first, second);
  if (common) static_cast<Symptom&>(first) = *common;
  return common && (first.verdict != Verdict::WrongResult || first.detail == second.detail);
}

}  // namespace

run::ProcessLimits Target::limits(const Trial& trial) const {
  const double usual = trial.baseline ? std::max(spec_.timeout_seconds, kTimesTheOriginal * trial.baseline->cpu_seconds)
                                      : std::max(10 * spec_.timeout_seconds, kLeastSecondsForOriginal);
  const double seconds = trial.most_seconds != 0 ? std::min(usual, trial.most_seconds) : usual;
  const auto bytes = static_cast<double>(spec_.memory_mebibytes * kMebibyte);
  return {.wall_seconds = (trial.is_patient ? kPatientWallTimesCpu : kWallTimesCpu) * seconds * trial.margin,
          .cpu_seconds = seconds * trial.margin,
          .memory_bytes = static_cast<uint64_t>(bytes * trial.margin),
          .output_bytes = kMebibyte / 16,
          .cancel = &cancel_};
}

Observation Target::test(const Words& module, const Trial& trial) {
  if (cancel_) throw Cancelled();
  const Spell spell(Activity::Target);
  Observation seen = observe(module, trial);
  if (cancel_) throw Cancelled();
  if (seen.verdict == Verdict::Fine) return seen;
  if (seen.was_starved && !trial.is_patient) {
    Trial again = trial;
    again.is_patient = true;
    return test(module, again);
  }
  for (std::string* text : {&seen.log, &seen.detail, &seen.signature}) {
    *text = printable(replaced(*text, scratch_.string() + "/", ""));
  }
  if (seen.verdict == Verdict::Crash || seen.verdict == Verdict::Rejected) leave_out_function_names(seen, module);
  const std::string said = seen.log + seen.detail;
  for (const std::string& phrase : spec_.ignore) {
    if (said.find(phrase) != std::string::npos) seen.conclude(Verdict::None, "ignored: " + phrase);
  }
  return seen;
}

Features Target::features(const Shader& shader) {
  return spec_.allow.empty() ? supported_features(shader) : parse_features(spec_.allow);
}

Flags Target::draw_flags(Random& random, const std::vector<std::string>& avoided_passes) const {
  return spec_.flags.empty() ? random_flags(random, avoided_passes) : random.pick(spec_.flags);
}

Flags Target::usual_flags() const {
  if (!spec_.flags.empty()) return spec_.flags[0];
  return spec_.sort->pipelines.empty() ? Flags() : spec_.sort->pipelines[0].flags;
}

bool Target::takes(const Module& module) const {
  const TargetSort::Diet diet = spec_.sort->diet;
  return diet == TargetSort::Diet::Anything ||
         module.has_capability(spv::CapabilityKernel) == (diet == TargetSort::Diet::Kernels);
}

std::unique_ptr<Target> make_target(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return spec.sort->make(spec, scratch, cancel);
}

Flags pipeline_of(const Target& target, const Flags& flags) {
  return target.passes(flags).empty() ? flags : target.usual_flags();
}

std::string pass_name(const std::string& flag) {
  const size_t start = std::min(flag.size(), flag.find_first_not_of('-'));
  return flag.substr(start, flag.find('=') - start);
}

OriginalRun run_original(Target& target, const Shader& shader) {
  const Trial trial{&shader, target.usual_flags()};
  Observation first = target.test(shader.original.words, trial);
  if (first.is_failure()) target.start_afresh();
  const bool is_usable = first.verdict != Verdict::None && !first.is_exhaustion();
  const Observation second = is_usable ? target.test(shader.original.words, trial) : first;
  const Baseline baseline{std::min(first.cpu_seconds, second.cpu_seconds), !first.output.empty()};
  if (first.is_exhaustion()) {
    first.conclude(Verdict::None, "too costly: " + first.detail);
  } else if (!is_same_run(first, second)) {
    first.conclude(Verdict::None, "flaky: " + (first.verdict != Verdict::Fine ? first.detail : second.detail));
  } else if (first.verdict == Verdict::Rejected) {
    first.conclude_unsupported("unsupported: " + first.detail);
  }
  return {std::move(first), baseline};
}

}  // namespace morph::hunt
