#include "hunt/invented/inventions.h"

#include <algorithm>

#include "hunt/results/traits.h"
#include "run/subject.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

constexpr size_t kInventedDonors = 1U << 16;
// A larger function is never donated.
constexpr uint32_t kDonorInstructions = 200;
constexpr uint32_t kLeastHuntedInstructions = 30;
constexpr uint64_t kMostDraws = 12;
constexpr double kChanceWithAvoidedOddity = 0.1;
constexpr std::array<std::pair<std::string_view, invent::Feature>, 3> kFeaturesBehindTraits = {
    {{kMixedSignedness, invent::Feature::MixedSigns},
     {kGapInLayout, invent::Feature::Padding},
     {"RowMajor", invent::Feature::RowMajor}}};

bool is_added_by_steps(const invent::FeatureRow& row) {
  return row.capability && std::ranges::count(kAddableCapabilities, *row.capability) != 0;
}

// A large one more often meets a known bug, which hides any other. A driver's time also grows faster than the size.
uint32_t draw_size(Random& random, const TargetSpec& target) {
  const uint32_t least =
      target.is_driver() ? random.pick({60U, 60U, 120U, 250U}) : random.pick({100U, 100U, 200U, 400U});
  return random.between(least, 2 * least);
}

Shader shader_from(invent::Invention invention, uint64_t seed) {
  const std::string name = invent::invention_name(seed, invention.stage);
  Original original = make_original(name, std::move(invention.words), invention.validator);
  run::bind_to_inputs(original, invention.inputs, name);
  return make_shader(std::move(original), std::move(invention.inputs));
}

}  // namespace

invent::Allowed allowed_for(const TargetSpec& spec, const Features& features) {
  using enum invent::Feature;
  invent::Allowed allowed;
  if (features.highest_version != 0) allowed.highest_version = features.highest_version;
  const bool is_told_all = features.capabilities.size() >= kAddableCapabilities.size();
  const bool is_known = spec.allow.empty() && spec.sort != &sorts::command();
  for (const invent::FeatureRow& row : invent::kFeatures) {
    const bool is_listed = row.capability && std::ranges::count(features.capabilities, *row.capability) != 0;
    const bool is_tried = row.sort == invent::FeatureRow::Sort::Optional && (is_known || is_told_all);
    allowed.features.set(row.feature, is_added_by_steps(row) ? is_listed : is_tried);
  }
  if (allowed.features.has(GroupNonUniformVote) || !spec.is_driver()) {
    allowed.features.set(ScalarLayout, is_known);
  } else {
    // It has no subgroups in this stage.
    for (const auto feature : {GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered}) {
      allowed.features.set(feature, false);
    }
  }
  allowed.features.set(BeforeLegalisation, is_known && !spec.sort->legalising_flag.empty() && spec.flags.empty());
  return allowed;
}

invent::Allowed Inventions::allowed_in(invent::Stage stage, Target& target, const ValidatorSettings& validator) {
  const std::scoped_lock lock(mutex_);
  std::optional<invent::Allowed>& allowed = allowed_[static_cast<size_t>(stage)];
  if (allowed) return *allowed;
  const Shader example = shader_from(invent::invent({.stage = stage, .instructions = invent::kLeastInstructions}), 0);
  invent::Allowed found = allowed_for(target.spec(), target.features(example));
  found.highest_version = std::min(found.highest_version, highest_version_in(validator.target_env));
  return allowed.emplace(found);
}

InstructionRisks& Inventions::risks_for(const Target& target, const Flags& flags) {
  const std::scoped_lock lock(mutex_);
  return risks_[pipeline_of(target, flags)];
}

// Inventing costs far less than a test, so a shader that is likely to be refused, or to meet a known bug, gives way to
// another.
invent::Invention Inventions::draw(Target& target, InventionRequest& request, const InstructionRisks& risks) {
  const InstructionRisks& common = risks_for(target, target.usual_flags());
  uint64_t& seed = request.seed;
  Random random(seed);
  const Flags avoided = joined(request.avoided, common.avoided_operations(random));
  std::vector<uint32_t> percents = rates_.percents();
  for (const auto& [trait, feature] : kFeaturesBehindTraits) {
    if (std::ranges::count(avoided, trait) != 0) percents[static_cast<size_t>(feature)] = 0;
  }
  std::optional<invent::Invention> best;
  double best_chance = 0;
  for (uint64_t draw = 0, next = seed; draw < kMostDraws; ++draw, next = random.next() >> 16) {
    const invent::Stage stage =
        rates_.draw_stage(random, allowed_in(invent::Stage::Compute, target, request.validator));
    const uint32_t size = draw_size(random, target.spec());
    invent::Invention invention = invent::invent({.seed = next,
                                                  .allowed = allowed_in(stage, target, request.validator),
                                                  .stage = stage,
                                                  // A smaller one has less to refuse.
                                                  .instructions = std::max(size >> draw / 3, kLeastHuntedInstructions),
                                                  .feature_percents = percents,
                                                  .avoided_operations = avoided});
    const Module module(invention.words);
    const std::vector<uint64_t> usages = usages_in(module);
    double chance = common.chance_to_go_through(usages) * (&common == &risks ? 1 : risks.chance_to_go_through(usages));
    for (const std::string& oddity : oddities_of(module)) {
      if (std::ranges::count(request.avoided, oddity) != 0) chance *= kChanceWithAvoidedOddity;
    }
    const bool is_taken = random.below(1000) < 1000 * chance * chance;
    if (is_taken || !best || chance > best_chance) {
      best = std::move(invention);
      best_chance = chance;
      seed = next;
    }
    if (is_taken) break;
  }
  return std::move(*best);
}

InventedTest Inventions::test(Target& target, InventionRequest request) {
  Flags& flags = request.flags;
  InstructionRisks& risks = risks_for(target, flags);
  invent::Invention invention = draw(target, request, risks);
  const invent::Stage stage = invention.stage;
  const invent::FeatureSet used = invention.features;
  const bool is_legal = !used.has(invent::Feature::BeforeLegalisation);
  const std::string legalise(target.spec().sort->legalising_flag);
  if (!is_legal && (flags.empty() || flags[0] != legalise)) flags.insert(flags.begin(), legalise);

  InventedTest test{std::make_shared<Shader>(shader_from(std::move(invention), request.seed)), std::move(flags),
                    request.is_quick};
  const Original& original = test.shader->original;
  test.variant.words = original.words;
  *test.variant.log.mutable_provenance() = original.provenance();
  // A baseline of nothing gives the limits of a variant, where an original's would wait a minute for each hang.
  test.seen = target.test(original.words, test.trial());
  if (test.seen.verdict == Verdict::InvalidOutput && test.seen.output.empty()) {
    // With nothing that went through to compare it with, a tool further on may merely lack a feature.
    test.seen =
        target.test(original.words, {.shader = test.shader.get(), .flags = test.flags, .is_quick = test.is_quick});
  }
  if (test.seen.verdict == Verdict::Rejected) test.seen.conclude_unsupported("unsupported: " + test.seen.detail);
  const bool went_through = test.seen.verdict == Verdict::Fine;
  test.baseline = {went_through ? test.seen.cpu_seconds : 0, !test.seen.output.empty()};
  test.takes_steps = went_through && is_legal;
  rates_.learn(stage, used, went_through);
  const std::vector<uint64_t> usages = usages_in(original.state.module);
  if (!went_through && !test.seen.is_failure() && !test.seen.is_unsupported) return test;
  // All pipelines share a front end, so what one takes, and what the usual one refuses, holds for all.
  InstructionRisks& common = risks_for(target, target.usual_flags());
  Trial usual = test.trial();
  usual.flags = target.usual_flags();
  const bool is_common =
      went_through || &common == &risks || target.test(original.words, usual).verdict == test.seen.verdict;
  if (is_common) common.learn(usages, went_through);
  if (&common != &risks && (went_through || !is_common)) risks.learn(usages, went_through);
  return test;
}

Donors invented_donors(uint64_t seed) {
  Donors donors;
  donors.unread_count = kInventedDonors;
  donors.read = [seed](size_t index) -> std::optional<Module> {
    return Module(invent::invent({.seed = seed + index, .instructions = kDonorInstructions}).words);
  };
  return donors;
}

}  // namespace morph::hunt
