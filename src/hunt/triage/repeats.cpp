#include "hunt/triage/repeats.h"

#include <algorithm>

#include "hunt/results/traits.h"
#include "kinds/registry.h"

namespace morph::hunt {
namespace {

// The second looks that a bug gets beyond its share, for variants that lack what it was seen to need.
constexpr uint32_t kLooksAtStrangers = 3;

bool has_kind(const Log& log, std::string_view kind) {
  return std::ranges::any_of(log.transformation(), [&](const auto& step) { return kind_of(step)->name == kind; });
}

Log without_kind(const Log& log, std::string_view kind) {
  Log rest;
  *rest.mutable_provenance() = log.provenance();
  for (const pb::Transformation& step : log.transformation()) {
    if (kind_of(step)->name != kind) *rest.add_transformation() = step;
  }
  return rest;
}

// The kind of its last telling step, for which the earlier ones set the scene.
std::string trigger_of(const Finding& finding) {
  std::string last = finding.kinds.back();
  for (const Finding::Step& step : finding.steps) {
    if (std::ranges::count(finding.kinds, step.kind) != 0) last = step.kind;
  }
  return last;
}

bool has_what_it_needs(const Traits& traits, const Finding& known) {
  if (!known.reduced) return true;
  const Traits needed = telling_traits(known.reduced->traits);
  return std::ranges::all_of(needed, [&](const std::string& trait) {
    // Passes that come earlier can make an oddity. For a wrong result that is too little to go by.
    return std::ranges::binary_search(traits, trait) || (!known.signature.empty() && points_to_one_fault(trait, false));
  });
}

// If the failure stays instead, the steps stay out.
bool goes_with_trigger(const Probe& probe, const Finding& known, Variant& variant, Blame& blame) {
  const auto is_there = [&](const std::string& kind) { return has_kind(variant.log, kind); };
  if (known.kinds.empty() || !std::ranges::all_of(known.kinds, is_there)) return false;
  Variant rest = replay(probe.original(), without_kind(variant.log, trigger_of(known))).variant;
  Observation then = probe.test(rest.words, blame.flags);
  if (!then.matches(blame.seen)) return true;
  if (probe.soundness(rest.words, then).verdict == Verdict::Fine) {
    variant = std::move(rest);
    blame.seen = std::move(then);
  }
  return false;
}

// A bug that needs no step is the known one if the same pass is to blame, or if the original shows it.
bool is_bug_without_steps(const Probe& probe, const Finding& known, const Variant& variant, const Blame& blame) {
  if (!known.kinds.empty() || known.shader.empty()) return false;
  return (!blame.pass.empty() && blame.pass == known.pass) || variant.words == probe.original().words ||
         probe.test(probe.original().words, blame.flags).matches(blame.seen);
}

}  // namespace

std::optional<std::string> repeated_bug(const Probe& probe, Ledger& ledger, Variant& variant, Blame& blame,
                                        bool reduces) {
  const Flags suspects = blame.pass.empty() ? probe.target().passes(blame.flags) : Flags{blame.pass};
  const std::vector<Finding> lookalikes = ledger.lookalikes(probe.target().spec().name, blame.seen, suspects);
  if (lookalikes.empty()) return std::nullopt;
  const bool has_signature = !blame.seen.signature.empty();
  for (const Finding& known : lookalikes) {
    // Only reduced modules can tell apart two bugs with one message.
    if (has_signature && (blame.seen.is_pinpointed || !reduces || !known.reduced)) return known.name;
  }

  const Traits traits = telling_traits(traits_of(variant.words));
  const Finding* likeliest = has_signature ? lookalikes.data() : nullptr;
  uint32_t extra_looks = kLooksAtStrangers;
  for (const Finding& known : lookalikes) {
    if (!known.shrunk || !has_what_it_needs(traits, known)) continue;
    if (goes_with_trigger(probe, known, variant, blame)) return known.name;
    if (!has_signature && !is_bug_without_steps(probe, known, variant, blame)) continue;
    likeliest = &known;
    extra_looks = 0;
  }
  if (likeliest == nullptr || (reduces && ledger.claim_second_look(*likeliest, extra_looks))) return std::nullopt;
  return likeliest->name;
}

}  // namespace morph::hunt
