#include "hunt/triage/blame.h"

#include "engine/search/search.h"

namespace morph::hunt {

// A crash or wrong result may only be the echo of an earlier pass's invalid output, so any failure counts.
Blame first_failing_pass(const Probe& probe, const Words& module, Blame whole) {
  const Flags passes = probe.target().passes(whole.flags);
  // No single pass need cope with a shader from before legalisation.
  if (passes.empty() || probe.original().validator.before_hlsl_legalization) return whole;
  Blame blame{passes, passes == whole.flags ? whole.seen : probe.test(module, passes)};
  if (!blame.seen.is_failure()) return whole;
  const auto fails_within = [&](size_t length) {
    const Flags prefix = picked(passes, indices_below(length));
    Observation seen = probe.test(module, prefix);
    const bool fails = seen.is_failure() && probe.soundness(module, seen).verdict == Verdict::Fine;
    if (fails) blame = {prefix, std::move(seen)};
    return fails;
  };
  // A pass that has been blamed before mostly still is the one.
  if (whole.pass.empty() || (passes.size() > 1 && fails_within(passes.size() - 1))) {
    for (Bisection search(blame.flags.size()); !search.is_done();) search.record(fails_within(search.probe()));
  }
  // The compiler validates its input before any pass.
  if (blame.flags.size() == 1) {
    if (Observation bare = probe.test(module, {}); bare.is_failure()) return {{}, std::move(bare)};
  }
  blame.pass = pass_name(blame.flags.back());
  return blame;
}

Blame without_needless_passes(const Probe& probe, const Words& module, Blame whole) {
  if (whole.pass.empty() || whole.flags.empty()) return whole;
  const Flags all = whole.flags;
  needed_items(all.size() - 1, [&](const Subset& kept) {
    Flags fewer = picked(all, kept);
    fewer.push_back(all.back());
    if (!probe.target().allows(fewer)) return false;
    Observation seen = probe.test_for(whole.seen, module, fewer);
    if (!seen.matches(whole.seen)) return false;
    whole.flags = std::move(fewer);
    whole.seen = std::move(seen);
    return true;
  });
  return whole;
}

Blame fewest_passes(const Probe& probe, const Words& module, const Blame& whole) {
  const Blame first = first_failing_pass(probe, module, whole);
  const Blame fewest = without_needless_passes(probe, module, first);
  // With other passes gone, an earlier one may now be the first to go wrong.
  return fewest.flags == first.flags ? fewest : first_failing_pass(probe, module, fewest);
}

bool is_standard_pipeline(const Target& target, const Flags& flags) {
  return flags == target.usual_flags() || target.passes(flags).empty() ||
         (flags.size() == 1 && target.passes(flags) != flags);
}

}  // namespace morph::hunt
