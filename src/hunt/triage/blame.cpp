#include "hunt/triage/blame.h"

#include "hunt/targets/judge.h"

namespace morph::hunt {

Observation soundness(const Target& target, const Shader& shader, const Words& module, const Symptom& symptom) {
  if (target.spec().type == TargetType::Self) return {};
  // On a driver, a variant with undefined behaviour could do anything.
  const bool runs = symptom.verdict == Verdict::WrongResult || target.spec().type == TargetType::Vulkan;
  return judge_variant(module, shader, runs);
}

// A crash or wrong result may only be the echo of an earlier pass's invalid output, so any failure counts.
Blame first_failing_pass(Target& target, const Trial& trial, const Words& module, Blame whole) {
  const auto test = [&](const Flags& flags) { return target.test(module, {trial.shader, flags, trial.baseline}); };
  Flags passes = target.passes(whole.flags);
  if (passes.empty()) return whole;
  Observation seen = passes == whole.flags ? whole.seen : test(passes);
  if (!seen.is_failure()) return whole;
  for (size_t fine = 0; passes.size() - fine > 1;) {
    const Flags prefix(passes.begin(), passes.begin() + static_cast<std::ptrdiff_t>((fine + passes.size()) / 2));
    Observation then = test(prefix);
    if (then.is_failure() && soundness(target, *trial.shader, module, then).verdict == Verdict::Fine) {
      passes = prefix;
      seen = std::move(then);
    } else {
      fine = prefix.size();
    }
  }
  // The compiler validates its input before any pass.
  if (passes.size() == 1) {
    if (Observation bare = test({}); bare.is_failure()) return {{}, std::move(bare)};
  }
  return {passes, std::move(seen), pass_name(passes.back())};
}

Blame fewest_passes(Target& target, const Trial& trial, const Words& module, const Blame& whole) {
  Blame blame = first_failing_pass(target, trial, module, whole);
  if (blame.pass.empty()) return blame;
  for (size_t at = blame.flags.size() - 1; at-- > 0;) {
    Flags fewer = blame.flags;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at));
    if (!target.allows(fewer)) continue;
    Observation seen = target.test(module, {trial.shader, fewer, trial.baseline, 1, blame.seen.verdict});
    if (seen.matches(blame.seen)) blame = {fewer, std::move(seen)};
  }
  return first_failing_pass(target, trial, module, blame);
}

}  // namespace morph::hunt
