#include "api/access.h"
#include "api/bundled_modules.h"
#include "base/random.h"
#include "engine/generate.h"
#include "engine/pruning.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace spirv_morph {
namespace {

// Facts do not outlast a mutation, so it takes enough steps for some to build on others.
constexpr uint32_t kFewestMutationSteps = 4;
constexpr uint32_t kMostDoublings = 5;
// Enough for a donated function's declarations.
constexpr uint32_t kCrossingSteps = 64;
// An input this large is always pruned, whatever the fuzzer's limit, because time grows with size.
constexpr size_t kLargeInputBytes = size_t{256} << 10;

constexpr const char* kShaderPreamble = R"(
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main"
               OpExecutionMode %main LocalSize 1 1 1)";
constexpr const char* kKernelPreamble = R"(
               OpCapability Addresses
               OpCapability Kernel
               OpMemoryModel Physical64 OpenCL
               OpEntryPoint Kernel %main "main")";
constexpr const char* kEmptyMain = R"(
       %void = OpTypeVoid
       %type = OpTypeFunction %void
       %main = OpFunction %void None %type
      %entry = OpLabel
               OpReturn
               OpFunctionEnd)";

size_t byte_count(const Words& words) { return words.size() * sizeof(morph::Word); }

// The valid modules that can stand in for an input, smallest first.
std::vector<morph::Original> stand_ins_for(const morph::ValidatorSettings& settings) {
  const std::string preamble = settings.target_env.starts_with("opencl") ? kKernelPreamble : kShaderPreamble;
  std::vector<morph::Original> stand_ins = {
      morph::make_original("the smallest module", morph::assemble(preamble + kEmptyMain, "", "spv1.0"), settings)};
  std::vector<Words> bundled = morph::bundled_modules();
  std::ranges::stable_sort(bundled, {}, byte_count);
  for (Words& words : bundled) {
    if (morph::validation_error(words, settings)) continue;
    stand_ins.push_back(morph::make_original("a bundled shader", std::move(words), settings));
  }
  return stand_ins;
}

// As many of a run's steps as fit, roughly. The start fits.
Words grown(const morph::Original& start, const morph::GenerateOptions& options, size_t max_bytes) {
  morph::Variant variant = morph::generate(start, options);
  while (byte_count(variant.words) > max_bytes) {
    const auto half = static_cast<uint32_t>(variant.log.transformation_size() / 2);
    variant = morph::replay(start, variant.log, {.max_steps = half}).variant;
  }
  if (const auto error = morph::variant_error(variant.words, start.validator)) {
    morph::fail("a mutation made a module invalid, which is a bug in spirv-morph: {}", *error);
  }
  return std::move(variant.words);
}

}  // namespace

struct Mutator::Content {
  morph::ValidatorSettings settings;
  Donors donors;
  morph::Features features;
  std::vector<morph::Original> stand_ins;

  std::optional<morph::Original> loaded(std::string_view bytes) const {
    try {
      return morph::make_original("the input", morph::decode_module(bytes, "", settings.target_env), settings);
    } catch (const morph::Error&) {
      return std::nullopt;
    }
  }

  // Nothing if the input is invalid or too large, or if no step applies to it.
  std::optional<Words> changed(std::string_view input, size_t max_bytes, morph::GenerateOptions options,
                               morph::Random& random) const {
    std::optional<morph::Original> start = loaded(input);
    if (!start) return std::nullopt;
    const Words given = start->words;
    // The nearer it is to the limit, the likelier.
    if (random.below(std::min(max_bytes, kLargeInputBytes)) < byte_count(given)) {
      start = morph::make_original("a bug in spirv-morph: the pruned input", morph::pruned(start->state.module),
                                   start->validator);
    }
    if (byte_count(start->words) > max_bytes) return std::nullopt;
    Words words = grown(*start, options, max_bytes);
    if (words == given) {
      // A few steps may do nothing but record facts.
      options.steps = kFewestMutationSteps << kMostDoublings;
      words = grown(*start, options, max_bytes);
    }
    return words != given ? std::optional(std::move(words)) : std::nullopt;
  }

  Words mutated(std::string_view input, size_t max_bytes, const morph::GenerateOptions& options,
                morph::Random& random) const {
    if (std::optional<Words> words = changed(input, max_bytes, options, random)) return std::move(*words);
    const auto fitting = std::ranges::count_if(
        stand_ins, [&](const morph::Original& module) { return byte_count(module.words) <= max_bytes; });
    if (fitting == 0) return {};
    return grown(stand_ins[random.below(static_cast<uint64_t>(fitting))], options, max_bytes);
  }
};

Mutator::Mutator(const MutatorOptions& options)
    : content_(with_public_errors([&] {
        const morph::ValidatorSettings settings = validator_settings(options.target_env, options.validator_flags);
        const morph::Features features = morph::within(settings.target_env, morph::parse_features(options.allow));
        return std::make_shared<const Content>(Content{settings, options.donors, features, stand_ins_for(settings)});
      })) {}

Words Mutator::mutate(std::string_view input, size_t max_bytes, uint64_t seed) const {
  morph::Random random(seed);
  morph::GenerateOptions options;
  options.seed = random.next();
  options.steps = kFewestMutationSteps << random.between(0, kMostDoublings);
  options.features = content_->features;
  options.donors = &Access::content(content_->donors).donors;
  return with_public_errors([&] { return content_->mutated(input, max_bytes, options, random); });
}

Words Mutator::cross(std::string_view input, std::string_view other, size_t max_bytes, uint64_t seed) const {
  std::optional<morph::Original> donor = content_->loaded(other);
  if (!donor) return mutate(input, max_bytes, seed);
  morph::Donors donors;
  donors.all.push_back({donor->name, std::move(donor->state.module)});
  morph::Random random(seed);
  morph::GenerateOptions options;
  options.seed = random.next();
  options.steps = kCrossingSteps;
  options.donors = &donors;
  options.only_kinds = {"add_function", "function_call", "add_dead_block"};
  std::optional<Words> crossed =
      with_public_errors([&] { return content_->changed(input, max_bytes, options, random); });
  return crossed ? std::move(*crossed) : mutate(input, max_bytes, seed);
}

}  // namespace spirv_morph
