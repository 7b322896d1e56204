// A libFuzzer and AFL++ target for 'spirv-opt -O'. It knows nothing of spirv-morph: linking the mutator is enough.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <vector>

static constexpr spv_target_env kEnvironment = SPV_ENV_VULKAN_1_3;

// It prints as it goes, because a run that finds a bug ends without warning.
static void count(bool valid) {
  static unsigned long inputs = 0;
  static unsigned long valid_inputs = 0;
  valid_inputs += valid;
  if (++inputs % 100 == 0) std::fprintf(stderr, "valid inputs: %lu of %lu\n", valid_inputs, inputs);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint32_t> module(size / 4);
  if (!module.empty()) std::memcpy(module.data(), data, module.size() * 4);
  spvtools::SpirvTools tools(kEnvironment);
  const bool valid = tools.Validate(module);
  count(valid);
  // A run with the optimiser seldom lasts long enough to measure the share.
  if (!valid || std::getenv("ONLY_COUNT") != nullptr) return 0;

  spvtools::Optimizer optimiser(kEnvironment);
  optimiser.RegisterPerformancePasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  std::vector<uint32_t> optimised;
  if (!optimiser.Run(module.data(), module.size(), &optimised, options)) return 0;

  tools.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    std::fprintf(stderr, "The optimiser wrote an invalid module: %s\n", message);
  });
  if (!tools.Validate(optimised)) std::abort();
  return 0;
}
