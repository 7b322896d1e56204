#pragma once

#include <optional>

#include "base/random.h"
#include "invent/features.h"
#include "run/inputs/inputs.h"

// Makes new shaders, each with inputs on which it is well defined. docs/inventing.md says how.
namespace morph::invent {

enum class Stage : uint8_t {
  Compute,
  Fragment,
  Vertex,
  Geometry,
  TessellationControl,
  TessellationEvaluation,
  Task,
  Mesh,
  RayGeneration,
  Intersection,
  AnyHit,
  ClosestHit,
  Miss,
  Callable,
};
constexpr size_t kStageCount = static_cast<size_t>(Stage::Callable) + 1;

constexpr uint32_t kLeastInstructions = 20;
constexpr uint32_t kMostInstructions = 20'000;

struct Options {
  uint64_t seed = 0;
  Allowed allowed;
  // By default, drawn among those that are allowed. One that is named brings the version and capability that it needs.
  std::optional<Stage> stage;
  // Roughly how many instructions its functions hold. By default, drawn.
  std::optional<uint32_t> instructions;
  // Empty, or for each row of kFeatures a percentage of its usual chance.
  std::vector<uint32_t> feature_percents;
  // By name, such as "OpSMod" or "Refract": those that it uses only where it needs one.
  std::vector<std::string> avoided_operations;
};

// What one scalar of a storage buffer will hold after the run, by the inventor's own arithmetic.
struct Forecast {
  run::Slot slot;
  uint32_t offset = 0;
  uint32_t width = 0;
  bool is_float = false;
  uint64_t bits = 0;
  // For a float.
  double low = 0;
  double high = 0;
};

struct Invention {
  Words words;
  run::Inputs inputs;
  // With the environment that it is valid in.
  ValidatorSettings validator;
  Stage stage = Stage::Compute;
  // Those that it uses.
  FeatureSet features;
  std::vector<Forecast> forecasts;
};

// Throws Error for a number of instructions beyond the limits.
void check_options(const Options& options);
// The same options give the same shader. It checks them.
Invention invent(const Options& options);

Stage draw_stage(Random& random, const Allowed& allowed = {});
// A name such as "fragment" or "closest-hit", or the suffix of a file's name such as "frag". Throws Error.
Stage parse_stage(std::string_view name);
std::string_view stage_name(Stage stage);
// Such as "invented-7.frag".
std::string invention_name(uint64_t seed, Stage stage);

}  // namespace morph::invent
