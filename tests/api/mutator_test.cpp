#include <gtest/gtest.h>
#include <spirv-morph/morph.h>

#include <cstring>

#include "base/random.h"
#include "engine/pruning.h"
#include "mutator/hooks.h"
#include "spirv/module_file.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace spirv_morph {
namespace {

using morph::bytes_of;

constexpr size_t kSmallestModuleBytes = 140;

Words bundled_words(size_t index) { return morph::read_module_file(morph::test::bundled_shaders().at(index)); }

void expect_valid(const Words& module, size_t max_bytes, const std::string& target_env = "vulkan1.3") {
  EXPECT_LE(bytes_of(module).size(), max_bytes);
  EXPECT_EQ(morph::validation_error(module, {target_env}), std::nullopt);
}

Words words_at(const uint8_t* bytes, size_t size) {
  Words words(size / sizeof(morph::Word));
  std::memcpy(words.data(), bytes, size);
  return words;
}

TEST(Mutator, AnyBytesAndAnyLimitGiveAValidModule) {
  const std::string valid(bytes_of(bundled_words(0)));
  Words swapped = bundled_words(0);
  for (morph::Word& word : swapped) word = __builtin_bswap32(word);
  std::vector<std::string> inputs = {
      "", "\n", "OpNop", valid.substr(0, 20), valid.substr(0, 999), valid, std::string(bytes_of(swapped))};
  morph::Random random(1);
  for (int i = 0; i < 5; ++i) inputs.emplace_back(valid)[random.below(valid.size())] ^= 1;
  const Mutator mutator;
  for (const std::string& input : inputs) {
    for (const size_t max_bytes : {kSmallestModuleBytes, size_t{1001}, valid.size(), size_t{1} << 20, SIZE_MAX}) {
      expect_valid(mutator.mutate(input, max_bytes, random.next()), max_bytes);
      expect_valid(mutator.cross(input, random.pick(inputs), max_bytes, random.next()), max_bytes);
    }
    EXPECT_TRUE(mutator.mutate(input, kSmallestModuleBytes - 1, 0).empty());
    EXPECT_TRUE(mutator.mutate(input, 0, 0).empty());
  }
}

TEST(Mutator, KeepsToTheEnvironmentThatItIsGiven) {
  const std::string shader(bytes_of(bundled_words(0)));
  for (const char* target_env : {"vulkan1.0", "spv1.0", "opencl2.0"}) {
    const Mutator mutator({.target_env = target_env, .allow = {"all"}});
    for (uint64_t seed = 0; seed < 6; ++seed) {
      expect_valid(mutator.mutate(seed % 2 == 0 ? shader : "", 1 << 16, seed), 1 << 16, target_env);
    }
  }
  EXPECT_THROW(Mutator({.target_env = "metal"}), Error);
}

TEST(Mutator, AChainOfMutationsKeepsChangingAndKeepsTheResult) {
  const Mutator mutator;
  const Module original = Module::from_words(bundled_words(0));
  const Inputs inputs = Inputs::made_up(original, {.size = 4});
  Words current = original.words();
  size_t shrinks = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Words next = seed % 4 == 3
                           ? mutator.cross(bytes_of(current), bytes_of(bundled_words(seed / 4)), 1 << 17, seed)
                           : mutator.mutate(bytes_of(current), 1 << 17, seed);
    ASSERT_NE(next, current);
    shrinks += next.size() < current.size() ? 1U : 0U;
    current = next;
  }
  EXPECT_GT(shrinks, 0U);
  const Comparison comparison = compare(original, original.with_words(current), inputs);
  EXPECT_EQ(comparison.verdict, Comparison::Verdict::Same) << comparison.detail;
}

TEST(Mutator, CrossingWithAModuleThatHasNothingToGiveStillChangesTheInput) {
  const Module original = Module::from_words(bundled_words(0));
  const Words barren = morph::assemble("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", "");
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const Words crossed = Mutator().cross(bytes_of(original.words()), bytes_of(barren), 1 << 17, seed);
    EXPECT_NE(crossed, original.words());
    EXPECT_EQ(compare(original, original.with_words(crossed), Inputs::made_up(original)).verdict,
              Comparison::Verdict::Same);
  }
}

TEST(Mutator, PruningTakesOutMuchOfWhatStepsAddAndKeepsTheResult) {
  for (size_t index = 0; index < morph::test::bundled_shaders().size(); index += 3) {
    const Module original = Module::from_words(bundled_words(index));
    const Words grown = generate(original, {.seed = index, .steps = 300}).module.words();
    const Module pruned = original.with_words(morph::pruned(morph::Module(grown)));
    EXPECT_LT(pruned.words().size(), grown.size());
    EXPECT_EQ(morph::pruned(morph::Module(pruned.words())), pruned.words());
    const Comparison comparison = compare(original, pruned, Inputs::made_up(original, {.size = 4}));
    EXPECT_EQ(comparison.verdict, Comparison::Verdict::Same) << index << ": " << comparison.detail;
  }
}

TEST(Mutator, PruningKeepsWhatMattersWithoutBeingUsed) {
  const auto module = [](const std::string& decorations, const std::string& functions) {
    return morph::assemble(R"(
           OpCapability Shader
           OpCapability Linkage
           OpMemoryModel Logical GLSL450
           OpDecorate %5 BuiltIn WorkgroupSize
           OpDecorate %7 LinkageAttributes "f" Export
)" + decorations + R"(
      %1 = OpTypeVoid
      %2 = OpTypeInt 32 0
      %3 = OpTypeVector %2 3
      %4 = OpConstant %2 1
      %5 = OpConstantComposite %3 %4 %4 %4
      %6 = OpTypeFunction %1
)" + functions + R"(
      %7 = OpFunction %1 None %6
     %20 = OpLabel
           OpReturn
           OpFunctionEnd)",
                           "", "spv1.0");
  };
  const Words with_unused =
      module("OpDecorate %10 RelaxedPrecision",
             "%8 = OpFunction %1 None %6 %9 = OpLabel %10 = OpIAdd %2 %4 %4 OpReturn OpFunctionEnd");
  EXPECT_EQ(morph::pruned(morph::Module(with_unused)), module("", ""));
}

TEST(Mutator, LibFuzzersHooksStayWithinASmallBuffer) {
  std::vector<uint8_t> data(4096);
  std::vector<uint8_t> crossed(data.size());
  size_t size = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    size = LLVMFuzzerCustomMutator(data.data(), size, data.size(), seed);
    expect_valid(words_at(data.data(), size), data.size());
    const size_t crossed_size =
        LLVMFuzzerCustomCrossOver(data.data(), size, data.data(), size, crossed.data(), crossed.size(), seed);
    expect_valid(words_at(crossed.data(), crossed_size), crossed.size());
  }
}

TEST(Mutator, AflsHooksAlwaysGiveABufferAndNeverTrim) {
  void* session = afl_custom_init(nullptr, 1);
  std::vector<uint8_t> data = {'x'};
  uint8_t* out = nullptr;
  EXPECT_EQ(afl_custom_fuzz(session, data.data(), data.size(), &out, nullptr, 0, 8), 0U);
  EXPECT_NE(out, nullptr);
  for (int i = 0; i < 20; ++i) {
    const size_t size = afl_custom_fuzz(session, data.data(), data.size(), &out, data.data(), data.size(), 1 << 14);
    expect_valid(words_at(out, size), 1 << 14);
    data.assign(out, out + size);
  }
  EXPECT_EQ(afl_custom_init_trim(session, data.data(), data.size()), 0);
  afl_custom_deinit(session);
}

}  // namespace
}  // namespace spirv_morph
