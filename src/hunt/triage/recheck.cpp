#include "hunt/triage/recheck.h"

#include <array>
#include <charconv>

#include "hunt/results/evidence.h"
#include "hunt/results/reproducer.h"
#include "hunt/text/text.h"
#include "hunt/triage/probe.h"

namespace morph::hunt {
namespace {

using State = Recheck::State;

std::vector<uint64_t> release_numbers(const std::string& version) {
  for (const std::string& word : lines_of(replaced(version, " ", "\n"))) {
    std::vector<uint64_t> numbers;
    const char* const end = word.data() + word.size();
    for (const char* at = word.data() + (word.starts_with('v') ? 1 : 0); at < end; ++at) {
      uint64_t number = 0;
      const auto [next, error] = std::from_chars(at, end, number);
      if (error == std::errc()) numbers.push_back(number);
      if (error != std::errc() || *(at = next) != '.') break;
    }
    if (numbers.size() > 1) return numbers;
  }
  return {};
}

// A driver's version starts with its device, whose name may hold the version of LLVM.
std::string release_of(const TargetSpec& spec) {
  return spec.is_driver() ? spec.version.substr(spec.version.rfind("), ") + 1) : spec.version;
}

Recheck judge_again(const Finding& finding, const Probe& probe, const Words& module, const Flags& flags) {
  const Observation seen = probe.current_failure(finding, module, flags);
  // Offsets in stacks, and the wording of messages, change from build to build.
  if (seen.is_failure())
    return {finding, seen.is_same_sort_as(finding) ? State::StillFails : State::Changed, seen.detail, seen};
  if (seen.verdict != Verdict::Fine) return {finding, State::NoVerdict, seen.detail};
  if (!is_older_version(release_of(probe.target().spec()), release_of(finding.target))) return {finding, State::Fixed};
  return {finding, State::Predates, "it passes, but this build is older than " + finding.target.version};
}

Recheck recheck_reproducer(const StoredBug& bug, Target& target, double margin) {
  const Shader shader = read_reproducer_shader(bug.folder);
  // There is no original to measure against, so the target's own limits hold.
  const Baseline baseline{.wrote_spirv = bug.finding.verdict == Verdict::InvalidOutput};
  Recheck done =
      judge_again(bug.finding, {target, {&shader, {}, baseline, margin}}, shader.original.words, bug.finding.flags);
  done.traits = traits_of(shader.original.words);
  return done;
}

// A fix has to cover both the reduced module and the variant.
Recheck recheck_finding(const StoredBug& bug, Target& target, double margin) {
  const Finding& finding = bug.finding;
  const StoredCase stored = read_case(bug.folder);
  const std::optional<Shader> reduced = read_reduced(bug.folder, finding, stored);
  const OriginalRun original = run_original(target, stored.shader);
  const Probe probe(target, {&stored.shader, {}, original.baseline, margin});
  Recheck done;
  if (reduced) done = judge_again(finding, probe.on(*reduced), reduced->original.words, finding.flags);
  if (original.observation.verdict == Verdict::None) {
    // A compiler that rejects the original too may reject the reduced module for that other reason.
    if (done.state != State::StillFails || finding.verdict == Verdict::Rejected) {
      done = {finding, State::NoVerdict, "the original is set aside: " + original.observation.detail};
    }
  } else if (done.state != State::StillFails) {
    const Words variant =
        finding.is_own_bug() ? replay(stored.shader.original, stored.log).variant.words : stored.variant;
    done = judge_again(finding, probe, variant, finding.flags);
  }
  if (reduced) done.traits = traits_of(reduced->original.words);
  return done;
}

}  // namespace

std::string_view Recheck::state_name() const {
  return std::array{"fixed", "still-fails", "changed", "no-verdict", "predates"}.at(static_cast<size_t>(state));
}

Recheck recheck(const StoredBug& bug, Target& target, double margin) {
  return is_reproducer(bug.folder) ? recheck_reproducer(bug, target, margin) : recheck_finding(bug, target, margin);
}

bool is_older_version(const std::string& version, const std::string& than) {
  const std::vector<uint64_t> numbers = release_numbers(version);
  return !numbers.empty() && numbers < release_numbers(than);
}

}  // namespace morph::hunt
