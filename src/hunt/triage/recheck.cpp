#include "hunt/triage/recheck.h"

#include <array>

#include "hunt/results/evidence.h"
#include "hunt/results/reproducer.h"

namespace morph::hunt {
namespace {

// So that a crash which comes and goes is not called fixed.
constexpr int kRunsOfCrash = 4;

Recheck judge_again(const Finding& finding, Target& target, const Words& module, const Trial& trial) {
  Observation seen;
  for (int runs = finding.verdict == Verdict::Crash ? kRunsOfCrash : 1; runs > 0 && !seen.is_failure(); --runs) {
    target.start_afresh();
    seen = target.test(module, trial);
  }
  if (!seen.is_failure()) {
    return {finding, seen.verdict == Verdict::Fine ? Recheck::State::Fixed : Recheck::State::NoVerdict, seen.detail};
  }
  // Offsets in stacks, and the wording of messages, change from build to build.
  const bool is_same = seen.verdict == finding.verdict || seen.matches(finding);
  return {finding, is_same ? Recheck::State::StillFails : Recheck::State::Changed, seen.detail};
}

}  // namespace

std::string_view Recheck::state_name() const {
  return std::array{"fixed", "still-fails", "changed", "no-verdict"}.at(static_cast<size_t>(state));
}

Recheck recheck(const Finding& finding, const Path& folder, const TargetSpec& spec, const Workspace& workspace) {
  const std::atomic<bool> never = false;
  const auto target = make_target(spec, workspace.folder(spec.name), never);
  if (is_reproducer(folder)) {
    // There is no original to measure against, so the target's own limits hold.
    const Shader shader = read_reproducer_shader(folder);
    return judge_again(finding, *target, shader.original.words,
                       {&shader, finding.flags, Baseline(), kExhaustionMargin});
  }
  const StoredCase stored = read_case(folder);
  const OriginalRun original = run_original(*target, stored.shader);
  if (original.observation.verdict == Verdict::None) {
    return {finding, Recheck::State::NoVerdict, "the original is set aside: " + original.observation.detail};
  }
  const Words variant =
      finding.is_own_bug() ? replay(stored.shader.original, stored.log).variant.words : stored.variant;
  return judge_again(finding, *target, variant, {&stored.shader, finding.flags, original.baseline, kExhaustionMargin});
}

}  // namespace morph::hunt
