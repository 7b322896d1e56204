#pragma once

#include "engine/replay.h"
#include "hunt/invented/feature_rates.h"
#include "hunt/invented/instruction_risks.h"
#include "hunt/targets/target.h"
#include "kinds/donors.h"

// Invented shaders as a hunt's tests and donors.
namespace morph::hunt {

// Of a hunt's turns. A test of one as it is takes much less time than that of a variant.
constexpr uint32_t kInventedPercent = 90;
constexpr uint32_t kInventedWithStepsPercent = 8;
constexpr uint32_t kTurnsPerInventedDonors = 3;

// An invented shader, and what a target made of it as it is.
struct InventedTest {
  std::shared_ptr<const Shader> shader;
  Flags flags;
  bool is_quick = false;
  Baseline baseline;
  // With no steps.
  Variant variant;
  Observation seen;
  // Whether it went through, and is fit to have steps applied.
  bool takes_steps = false;

  Trial trial() const { return {.shader = shader.get(), .flags = flags, .baseline = baseline, .is_quick = is_quick}; }
};

struct InventionRequest {
  uint64_t seed = 0;
  // The user's.
  ValidatorSettings validator;
  Flags flags;
  // Traits of bugs that have been met often enough.
  std::vector<std::string> avoided;
  bool is_quick = false;
};

// Those for one target. All jobs share it.
class Inventions {
 public:
  // Throws Cancelled, or Error if the target cannot go on.
  InventedTest test(Target& target, InventionRequest request);

 private:
  invent::Allowed allowed_in(invent::Stage stage, Target& target, const ValidatorSettings& validator);
  // Sets the request's seed to that of the shader.
  invent::Invention draw(Target& target, InventionRequest& request, const InstructionRisks& risks);
  InstructionRisks& risks_for(const Target& target, const Flags& flags);

  FeatureRates rates_;
  std::mutex mutex_;
  // By pipeline.
  std::map<Flags, InstructionRisks> risks_;
  // By stage.
  std::array<std::optional<invent::Allowed>, invent::kStageCount> allowed_;
};

// What invented shaders may ask of a target that takes `features`. Of the optional features that steps never add, a
// compiler or driver that we know says itself which it lacks, and FeatureRates learns from that.
invent::Allowed allowed_for(const TargetSpec& spec, const Features& features);

// Each is invented when it is drawn, with nothing that needs a capability.
Donors invented_donors(uint64_t seed);

}  // namespace morph::hunt
