#include "hunt/recheck.h"

#include <array>

#include "hunt/results/evidence.h"

namespace morph::hunt {
namespace {

// So that a crash which comes and goes is not called fixed.
constexpr int kRunsOfCrash = 4;

}  // namespace

std::string_view Recheck::state_name() const {
  return std::array{"fixed", "still-fails", "changed", "no-verdict"}.at(static_cast<size_t>(state));
}

Recheck recheck(const Finding& finding, const Path& folder, const TargetSpec& spec, const Workspace& workspace) {
  const StoredCase stored = read_case(folder);
  const std::atomic<bool> never = false;
  const auto target = make_target(spec, workspace.folder(spec.name), never);
  const OriginalRun original = run_original(*target, stored.shader);
  if (original.observation.verdict == Verdict::None) {
    return {finding, Recheck::State::NoVerdict, "the original is set aside: " + original.observation.detail};
  }
  const Words variant =
      finding.is_own_bug() ? replay(stored.shader.original, stored.log).variant.words : stored.variant;
  const auto with_flags = [&](const Flags& flags) {
    target->start_afresh();
    return target->test(variant, {&stored.shader, flags, original.baseline, kExhaustionMargin});
  };
  Observation seen = with_flags(finding.flags);
  for (int runs = 1; finding.verdict == Verdict::Crash && !seen.is_failure() && runs < kRunsOfCrash; ++runs) {
    seen = with_flags(finding.flags);
  }
  if (!seen.is_failure()) {
    return {finding, seen.verdict == Verdict::Fine ? Recheck::State::Fixed : Recheck::State::NoVerdict, seen.detail};
  }
  // Offsets in stacks, and the wording of messages, change from build to build.
  const bool is_same = seen.verdict == finding.verdict || seen.matches(finding);
  return {finding, is_same ? Recheck::State::StillFails : Recheck::State::Changed, seen.detail};
}

}  // namespace morph::hunt
