#include <gtest/gtest.h>
#include <spirv-morph/morph.h>

#include <future>

#include "base/limits.h"
#include "run/process/process.h"
#include "spirv/words.h"
#include "support/places.h"

namespace spirv_morph {
namespace {

using Verdict = Comparison::Verdict;

std::filesystem::path shader_path(const std::string& name) { return morph::test::source_folder() / "shaders" / name; }

Module heap_sort() { return Module::from_file(shader_path("heap_sort.frag.spv")); }

bool has_copy_object(const Words& module) {
  for (size_t at = morph::kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    if ((module[at] & spv::OpCodeMask) == spv::OpCopyObject) return true;
  }
  return false;
}

Variant variant_with_copies(const Module& original, uint64_t seed) {
  return generate(original, {.seed = seed, .steps = 150, .kinds = {"add_synonym", "split_block", "add_function"}});
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

// Stores `value` in the one word of its buffer, after `prelude`.
Module storing(const std::string& value, const std::string& prelude = "") {
  return Module::from_bytes(R"(
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main"
               OpExecutionMode %main LocalSize 1 1 1
               OpDecorate %block Block
               OpMemberDecorate %block 0 Offset 0
               OpDecorate %buffer DescriptorSet 1
               OpDecorate %buffer Binding 2
       %void = OpTypeVoid
       %type = OpTypeFunction %void
       %uint = OpTypeInt 32 0
      %block = OpTypeStruct %uint
   %to_block = OpTypePointer StorageBuffer %block
    %to_uint = OpTypePointer StorageBuffer %uint
     %buffer = OpVariable %to_block StorageBuffer
       %zero = OpConstant %uint 0
      %seven = OpConstant %uint 7
       %main = OpFunction %void None %type
      %entry = OpLabel
       %word = OpAccessChain %to_uint %buffer %zero
)" + prelude + "\nOpStore %word " +
                            value + "\nOpReturn\nOpFunctionEnd");
}

TEST(Library, GeneratesWhatTheProgramDoes) {
  const morph::ScratchFolder scratch;
  const auto written = scratch.path() / "variant.spv";
  ASSERT_TRUE(morph::run::run_process(
                  {morph::test::program(), "fuzz", shader_path("heap_sort.frag.spv"), "--seed", "3", "-o", written}, {})
                  .succeeded());
  const Variant variant = generate(heap_sort(), {.seed = 3});
  EXPECT_EQ(variant.module.words(), Module::from_file(written).words());
  EXPECT_EQ(variant.log.to_json(), Log::from_file(scratch.path() / "variant.transformations").to_json());
}

TEST(Library, ReplaysEitherFormOfALogWithTheFactsThatItRecords) {
  const Variant variant = generate(heap_sort(), {.steps = 50, .kinds = {"replace_constant_with_uniform"}});
  ASSERT_GT(variant.log.size(), 3U);
  const Module without_facts = Module::from_words(heap_sort().words());
  for (const std::string& bytes : {variant.log.to_bytes(), variant.log.to_json()}) {
    EXPECT_EQ(replay(without_facts, Log::from_bytes(bytes)).module.words(), variant.module.words());
  }
  EXPECT_EQ(replay(without_facts, variant.log, {.max_steps = 3}).log.size(), 3U);
}

TEST(Library, AVariantRunsOnlyOnInputsThatAgreeWithItsFacts) {
  const Module original = heap_sort();
  const Variant variant = generate(original, {.steps = 200});
  const Inputs inputs = Inputs::from_json(original, Inputs::made_up(variant.module, {.size = 4}).to_json());
  EXPECT_EQ(compare(original, variant.module, inputs).verdict, Verdict::Same);
  const Inputs unpinned = Inputs::made_up(Module::from_words(original.words()), {.seed = 1});
  EXPECT_NE(error_of([&] { interpret(variant.module, unpinned); }).find("contradict"), std::string::npos);
}

TEST(Library, AVariantThatIsBoundToARunIsComparedOnlyOnItsInputs) {
  const morph::ScratchFolder scratch;
  ASSERT_TRUE(morph::run::run_process({morph::test::program(), "fuzz", shader_path("heap_sort.frag.spv"), "--run-facts",
                                       "--seed", "1", "--steps", "100", "-o", scratch.path() / "v.spv"},
                                      {})
                  .succeeded());
  const Module original = heap_sort();
  const Module variant = replay(original, Log::from_file(scratch.path() / "v.transformations")).module;
  const std::string saved = morph::read_file(scratch.path() / "v.inputs.json", morph::kMaxTextBytes);
  EXPECT_EQ(compare(original, variant, Inputs::from_json(original, saved)).verdict, Verdict::Same);
  const Inputs others = Inputs::made_up(variant, {.size = 4});
  EXPECT_NE(error_of([&] { compare(original, variant, others); }).find("equivalent only on"), std::string::npos);
}

TEST(Library, RaisesTheVersionOnlyAsFarAsItIsAllowed) {
  const GenerateOptions options{.steps = 5, .kinds = {"raise_version"}, .allow = {"all"}};
  const Variant raised = generate(heap_sort(), options);
  EXPECT_GT(raised.module.words()[1], heap_sort().words()[1]);
  EXPECT_EQ(replay(heap_sort(), raised.log).module.words(), raised.module.words());
  const Module pinned = Module::from_words(heap_sort().words(), {.target_env = "vulkan1.0"});
  EXPECT_EQ(generate(pinned, options).module.words(), pinned.words());
  EXPECT_NE(error_of([&] { replay(pinned, raised.log); }).find("raises the version"), std::string::npos);
  EXPECT_THROW(pinned.with_words(raised.module.words()), Error);
}

TEST(Library, ShrinksWithACallback) {
  const Module original = heap_sort();
  const Variant variant = variant_with_copies(original, 1);
  size_t last_reported = 0;
  const ShrinkResult result = shrink(original, variant.log, has_copy_object,
                                     {.on_progress = [&](const Variant& best) { last_reported = best.log.size(); }});
  ASSERT_TRUE(result.best);
  EXPECT_LE(result.best->log.size(), 3U);
  EXPECT_EQ(result.best->log.size(), last_reported);
  EXPECT_EQ(result.best->log.kind(last_reported - 1), "add_synonym");
  EXPECT_TRUE(has_copy_object(replay(original, result.best->log).module.words()));

  EXPECT_FALSE(shrink(original, variant.log, [](const Words&) { return false; }).best);
  EXPECT_TRUE(shrink(original, variant.log, has_copy_object, {.max_tests = 2}).stopped_early);
  EXPECT_THROW(shrink(original, variant.log, [](const Words&) -> bool { throw std::domain_error("mine"); }),
               std::domain_error);
}

TEST(Library, InterpretsAndCompares) {
  const Module seven = storing("%seven");
  const Inputs inputs = Inputs::made_up(seven);
  const Outcome outcome = interpret(seven, inputs);
  ASSERT_EQ(outcome.status, Outcome::Status::Result) << outcome.reason;
  ASSERT_EQ(outcome.outputs.size(), 1U);
  const Output& buffer = outcome.outputs[0];
  EXPECT_EQ(std::pair(buffer.set, buffer.binding), std::pair(1U, 2U));
  EXPECT_EQ(buffer.bytes.at(0), 7);
  EXPECT_EQ(buffer.certainty.at(0), Output::Certainty::Exact);

  EXPECT_EQ(compare(seven, seven.with_words(storing("%zero").words()), inputs).verdict, Verdict::Different);
  EXPECT_EQ(interpret(storing("%bad", "%bad = OpUDiv %uint %seven %zero"), inputs).status,
            Outcome::Status::UndefinedBehaviour);
  const Module long_running = heap_sort();
  EXPECT_EQ(interpret(long_running, Inputs::made_up(long_running), {.fuel = 10}).status, Outcome::Status::Inconclusive);
}

TEST(Library, BadInputIsAnErrorThatNamesTheCause) {
  const Module original = heap_sort();
  const Log log = generate(original, {.steps = 5}).log;
  const Words cut(original.words().begin(), original.words().end() - 1);
  const std::vector<std::pair<std::string, std::function<void()>>> cases = {
      {"missing.spv: cannot read", [] { Module::from_file("missing.spv"); }},
      {"is empty", [] { Module::from_words({}); }},
      {"larger than the limit", [] { Module::from_bytes(std::string(morph::kMaxModuleBytes + 1, ' ')); }},
      {"not valid", [&] { original.with_words(cut); }},
      {"unknown target environment", [&] { Module::from_words(original.words(), {.target_env = "metal"}); }},
      {"unknown validator flag", [&] { Module::from_words(original.words(), {.validator_flags = {"--lax"}}); }},
      {"not a log", [] { Log::from_bytes("steps"); }},
      {"no step 5", [&] { log.sentence(5); }},
      {"no kind 'fold'", [&] { generate(original, {.kinds = {"fold"}}); }},
      {"above the limit", [&] { generate(original, {.steps = morph::kMaxSteps + 1}); }},
      {"another module", [&] { replay(storing("%zero"), log); }},
      {"needs a test", [&] { shrink(original, log, nullptr); }},
      {"size must be", [&] { Inputs::made_up(original, {.size = 0}); }},
      {"the inputs", [&] { Inputs::from_json(original, "{"); }},
  };
  for (const auto& [cause, work] : cases) {
    const std::string message = error_of(work);
    EXPECT_NE(message.find(cause), std::string::npos) << cause << ": " << message;
  }
  EXPECT_NO_THROW(replay(storing("%zero"), log, {.accept_other_module = true}));
}

TEST(Library, ThreadsGetWhatOneThreadDoes) {
  const Module shared = heap_sort();
  const Mutator mutator;
  const auto work = [&](uint64_t seed) {
    const Module original = seed % 2 == 0 ? shared : heap_sort();
    const Variant variant = generate(original, {.seed = seed, .steps = 200});
    const Log copies = Log::from_bytes(variant_with_copies(original, seed).log.to_json());
    const ShrinkResult shrunk = shrink(original, copies, has_copy_object, {.jobs = 2});
    return std::tuple(variant.module.words(), shrunk.best.value().log.to_bytes(),
                      interpret(variant.module, Inputs::made_up(original, {.size = 4})).outputs.at(0).bytes,
                      mutator.mutate(morph::bytes_of(original.words()), 1 << 16, seed));
  };
  std::vector<std::future<decltype(work(0))>> threads(4);
  for (uint64_t seed = 0; seed < threads.size(); ++seed) threads[seed] = std::async(std::launch::async, work, seed);
  for (const auto& thread : threads) thread.wait();
  for (uint64_t seed = 0; seed < threads.size(); ++seed) EXPECT_TRUE(threads[seed].get() == work(seed)) << seed;
}

TEST(Library, ReducesAModuleWithNoLog) {
  const Module variant = variant_with_copies(heap_sort(), 1).module;
  std::size_t reports = 0;
  const ReduceResult result =
      reduce(variant, has_copy_object, {.on_progress = [&](const Module& /*best*/) { ++reports; }});
  ASSERT_TRUE(result.best.has_value());
  EXPECT_TRUE(has_copy_object(result.best->words()));
  EXPECT_LT(result.best->words().size(), 70U);
  EXPECT_GT(reports, 1U);
  EXPECT_FALSE(reduce(heap_sort(), has_copy_object).best.has_value());

  const Inputs inputs = Inputs::made_up(variant, {.size = 1});
  const auto is_defined = [&](const Words& words) {
    EXPECT_EQ(interpret(Module::from_words(words), inputs).status, Outcome::Status::Result);
    return has_copy_object(words);
  };
  EXPECT_TRUE(reduce(variant, is_defined, {.max_tests = 15, .defined_on = inputs}).best.has_value());
}

}  // namespace
}  // namespace spirv_morph
