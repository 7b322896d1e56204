#include "hunt/triage/description.h"

#include <set>

#include "engine/sentence.h"
#include "engine/unbind.h"
#include "hunt/results/grouping.h"
#include "hunt/results/script.h"
#include "hunt/text/text.h"
#include "kinds/registry.h"

namespace morph::hunt {
namespace {

std::vector<std::string> telling_kinds(const Log& log) {
  std::set<std::string> all;
  std::set<std::string> telling;
  for (const pb::Transformation& step : log.transformation()) {
    all.emplace(kind_of(step)->name);
    if (!kind_of(step)->kind->info.prepares) telling.emplace(kind_of(step)->name);
  }
  if (telling.empty()) return {all.begin(), all.end()};
  return {telling.begin(), telling.end()};
}

}  // namespace

Evidence unshrunk_evidence(const Probe& probe, const Variant& variant, const Blame& blame) {
  const Trial& trial = probe.trial();
  const Recipe recipe =
      probe.target().recipe(variant.words, {trial.shader, blame.flags, trial.baseline}, blame.seen.output);
  Finding finding;
  static_cast<Symptom&>(finding) = blame.seen;
  finding.target = probe.target().spec();
  finding.detail = blame.seen.detail;
  finding.frames = blame.seen.frames;
  finding.was_only_compiled = !blame.seen.only_compiled_because.empty();
  finding.flags = blame.flags;
  finding.pass = blame.pass;
  finding.found_with = trial.flags;
  finding.needs_unusual_pass = !is_standard_pipeline(probe.target(), trial.flags);
  finding.commands = plain_commands(blame.seen, recipe, "variant.spv");
  finding.shader = printable(probe.original().name);
  finding.seed = variant.log.provenance().seed();
  finding.bound_to_inputs = is_bound(variant.log);
  finding.steps_at_start = static_cast<uint32_t>(variant.log.transformation_size());
  finding.original_seconds = trial.baseline.value_or(Baseline()).cpu_seconds;
  return {std::move(finding), trial.shader, variant, blame.seen, recipe};
}

Evidence shrunk_evidence(const Probe& probe, const Finding& unshrunk, const Shrunk& shrunk) {
  Evidence evidence = unshrunk_evidence(probe, shrunk.variant, shrunk.blame);
  Finding& finding = evidence.finding;
  finding.shrunk = true;
  finding.awaits_reduction = !finding.is_own_bug();
  finding.shader = unshrunk.shader;
  finding.steps_at_start = unshrunk.steps_at_start;
  finding.found_seconds = unshrunk.found_seconds;
  if (shrunk.found.flags == finding.found_with && finding.found_with.size() == 1 &&
      finding.found_with != finding.flags) {
    finding.found_as = shrunk.found.seen.detail;
  }
  finding.kinds = telling_kinds(shrunk.variant.log);
  if (finding.signature.empty()) finding.novelties = novelties_of(shrunk.variant.words, probe.original().words);
  for (const pb::Transformation& step : shrunk.variant.log.transformation()) {
    finding.steps.push_back({std::string(kind_of(step)->name), printable(sentence_for(step))});
  }
  return evidence;
}

}  // namespace morph::hunt
