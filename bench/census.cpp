#include "census.h"

#include <fmt/ranges.h>

#include "hunt/text/text.h"
#include "hunt/triage/blame.h"

namespace morph::bench {

// One symptom can come from several passes, so it is traced to its pass up to this many times.
constexpr uint32_t kTraces = 12;

std::string failure_name(const hunt::Symptom& symptom, const std::string& pass) {
  return fmt::format("{} in {}: {}", verdict_name(symptom.verdict), pass.empty() ? "no pass" : pass,
                     hunt::replaced(symptom.signature, "\n", " "));
}

Census::Census(const Setting& setting) : scratch_(setting.scratch) {
  std::vector<hunt::TargetSpec> specs = {hunt::parse_target("spirv-opt", {})};
  specs[0].flags = {{"-O"}};
  hunt::resolve_targets(specs);
  target_ = make_target(specs[0], scratch_.path(), never_cancelled_);
  for (const Path& path : setting.shaders) {
    hunt::Shader shader = hunt::read_shader(path, {}, 8);
    const hunt::OriginalRun run = run_original(*target_, shader);
    if (run.observation.verdict != hunt::Verdict::Fine) continue;
    shaders_.push_back(std::move(shader));
    baselines_.push_back(run.baseline);
  }
  uncounted_seconds_ = cpu_time().total();
}

double Census::seconds() const { return cpu_time().total() - uncounted_seconds_; }

void Census::test(size_t shader, const Words& variant, Random& random) {
  ++variants_;
  const hunt::Trial trial{&shaders_[shader], target_->draw_flags(random, {}), baselines_[shader]};
  const hunt::Observation seen = target_->test(variant, trial);
  if (!seen.is_failure() || seen.is_exhaustion() || ++times_blamed_[failure_name(seen, "")] > kTraces) return;
  const double before = cpu_time().total();
  const hunt::Probe probe(*target_, trial);
  if (probe.soundness(variant, seen).verdict == hunt::Verdict::Fine) {
    const hunt::Blame blame = first_failing_pass(probe, variant, {trial.flags, seen});
    if (!blame.seen.is_exhaustion()) failures_.insert(failure_name(blame.seen, blame.pass));
  }
  uncounted_seconds_ += cpu_time().total() - before;
}

void Side::add(const Count& count) {
  each.push_back(count.failures.size());
  variants += count.variants;
  sum += count.failures.size();
  all.insert(count.failures.begin(), count.failures.end());
}

std::string Side::text() const { return fmt::format("{}", fmt::join(each, ", ")); }

Count kept_count(const Setting& setting, const std::string& name, const std::function<Count()>& count) {
  const Path file = setting.kept / fmt::format("{}-{}s.txt", name, setting.seconds);
  if (!std::filesystem::exists(file)) {
    const Count counted = count();
    write_file(file, fmt::format("{}\n{}", counted.variants, fmt::join(counted.failures, "\n")));
  }
  const std::vector<std::string> lines = hunt::lines_of(read_file(file, kMaxTextBytes));
  return {std::stoull(lines.at(0)), {lines.begin() + 1, lines.end()}};
}

}  // namespace morph::bench
