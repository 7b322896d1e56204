#include "reduce/reduce.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "reduce/cuts/cuts.h"
#include "reduce/renumber.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"
#include "support/places.h"

namespace morph::reduce {
namespace {

// The header, and a fragment or compute shader that does nothing.
constexpr uint32_t kLinesOfEmptyShader = 15;

Original bundled(const std::string& name) { return read_original(test::source_folder() / "shaders" / name); }

size_t count_of(const Words& module, spv::Op opcode) {
  size_t count = 0;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    count += (module[at] & spv::OpCodeMask) == opcode ? 1U : 0U;
  }
  return count;
}

ReduceResult reduced_keeping(const Original& original, spv::Op opcode, TestLimits limits = {}) {
  const auto has_opcode = [&](const Words& module, const run::Inputs& /*inputs*/) {
    EXPECT_EQ(validation_error(module, original.validator), std::nullopt);
    return count_of(module, opcode) != 0;
  };
  return reduce({original.words}, has_opcode, {.validator = original.validator, .limits = limits});
}

TEST(Reduce, LeavesAnEmptyShaderIfAnythingIsInteresting) {
  for (const char* name : {"heap_sort.frag.spv", "texture_taps.ssa.frag.spv", "wide_hash.comp.spv"}) {
    const ReduceResult result = reduced_keeping(bundled(name), spv::OpEntryPoint);
    EXPECT_EQ(line_count(result.best.module), kLinesOfEmptyShader) << disassemble(result.best.module);
    EXPECT_LE(result.tests, 12U) << name;
  }
}

TEST(Reduce, TakesAnInstructionOutOfItsLoopsCallsAndVariables) {
  const ReduceResult result = reduced_keeping(bundled("gcd_tiles.frag.spv"), spv::OpSMod);
  // With a type and a constant.
  EXPECT_EQ(line_count(result.best.module), kLinesOfEmptyShader + 3) << disassemble(result.best.module);
  EXPECT_EQ(count_of(result.best.module, spv::OpSMod), 1U);
  EXPECT_EQ(Module(result.best.module).bound(), 8U);
  EXPECT_FALSE(result.stopped_early);
}

TEST(Reduce, LeavesAStageAndItsCapabilityOnlyIfTheyAreNeeded) {
  const Words module = reduced_keeping(bundled("hilbert_index.rcall.spv"), spv::OpIAdd).best.module;
  EXPECT_EQ(count_of(module, spv::OpExtension), 0U) << disassemble(module);
  EXPECT_NE(disassemble(module).find("OpCapability Shader"), std::string::npos);
}

TEST(Reduce, PutsNoSignedFunctionInThePlaceOfAnUnsignedOne) {
  const Words module = assemble(R"(OpCapability Shader %glsl = OpExtInstImport "GLSL.std.450"
      OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main"
      %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0 %one = OpConstant %uint 1
      %main = OpFunction %void None %action %start = OpLabel
      %least = OpExtInst %uint %glsl UMin %one %one OpReturn OpFunctionEnd)",
                                "");
  const Words best = reduced_keeping(make_original("least", module), spv::OpExtInst).best.module;
  EXPECT_EQ(disassemble(best).find("SAbs"), std::string::npos);
}

TEST(Reduce, LeavesNoMatrixLayoutOnAMemberThatIsNoLongerAMatrix) {
  const Original original = bundled("nested_scene.vert.spv");
  const auto has_stride = [](const Words& module, const run::Inputs& /*inputs*/) {
    return disassemble(module).find("MatrixStride") != std::string::npos;
  };
  const ReduceResult result = reduce({original.words}, has_stride, {.validator = original.validator});
  ASSERT_TRUE(result.start_is_interesting);
  EXPECT_EQ(count_of(result.best.module, spv::OpTypeMatrix), 1U) << disassemble(result.best.module);
}

TEST(Reduce, NeverTriesAnImageInALocalVariable) {
  const Original original = bundled("image_stencil.comp.spv");
  const auto loads_an_image = [](const Words& words, const run::Inputs& /*inputs*/) {
    bool loads_image = false;
    for (const Module module(words); const Inst inst : instructions_of(module)) {
      if (!inst.is(spv::OpLoad) || !inst.type().is(spv::OpTypeImage)) continue;
      EXPECT_EQ(inst.def(0).type().storage_class(), spv::StorageClassUniformConstant);
      loads_image = true;
    }
    return loads_image;
  };
  EXPECT_TRUE(reduce({original.words}, loads_an_image, {.validator = original.validator}).start_is_interesting);
}

TEST(Reduce, GivesTheBestSoFarAtTheLimitAndNothingForADullStart) {
  const Original original = bundled("gcd_tiles.frag.spv");
  const ReduceResult early = reduced_keeping(original, spv::OpSMod, {.max_tests = 3});
  EXPECT_TRUE(early.stopped_early);
  EXPECT_EQ(early.tests, 3U);
  EXPECT_LT(early.best.module.size(), original.words.size());
  EXPECT_NE(count_of(early.best.module, spv::OpSMod), 0U);

  const ReduceResult dull = reduced_keeping(original, spv::OpImageWrite);
  EXPECT_FALSE(dull.start_is_interesting);
  EXPECT_EQ(dull.tests, 1U);
}

TEST(Reduce, KeepsEveryCandidateDefinedAndCutsTheInputs) {
  const Original original = bundled("histogram.comp.spv");
  const run::Inputs inputs = run::make_inputs(original.state.module);
  const auto changes_a_buffer = [](const Words& module, const run::Inputs& given) {
    const run::Outcome outcome = run::interpret(Module(module), given);
    EXPECT_EQ(outcome.status, run::Status::Result) << outcome.reason;
    return std::ranges::any_of(
        outcome.outputs, [&](const run::Output& output) { return output.bytes != given.buffers.at(output.slot); });
  };
  const Case best = reduce({original.words, inputs}, changes_a_buffer,
                           {.validator = original.validator, .running = Running::OnFewerInputs})
                        .best;
  EXPECT_LE(line_count(best.module), 32U) << disassemble(best.module);
  EXPECT_NE(disassemble(best.module).find("LocalSize 1 1 1"), std::string::npos);
  ASSERT_EQ(best.inputs.buffers.size(), 1U);
  const auto& [slot, bytes] = *best.inputs.buffers.begin();
  EXPECT_LT(bytes.size(), inputs.buffers.at(slot).size());
}

TEST(Reduce, LeavesASpecialisedLengthWhoseDefaultIsPastTheLimitOnInputs) {
  const Words module = assemble(R"(; Version: 1.3
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %length SpecId 0 OpDecorate %words ArrayStride 4 OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0 OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
      %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0 %length = OpSpecConstant %uint 268435457
      %words = OpTypeArray %uint %length %block = OpTypeStruct %words
      %to_block = OpTypePointer StorageBuffer %block %to_word = OpTypePointer StorageBuffer %uint
      %buffer = OpVariable %to_block StorageBuffer
      %main = OpFunction %void None %action %start = OpLabel
      %first = OpAccessChain %to_word %buffer %zero %zero OpStore %first %zero OpReturn OpFunctionEnd)",
                                "");
  run::Inputs inputs;
  inputs.specialisations[0] = 4;
  run::complete_inputs(Module(module), {}, inputs);
  const auto stores_in_array = [](const Words& candidate, const run::Inputs& /*inputs*/) {
    return count_of(candidate, spv::OpStore) != 0 && disassemble(candidate).find("268435457") != std::string::npos &&
           count_of(candidate, spv::OpTypeArray) != 0 && disassemble(candidate).find("Binding") != std::string::npos;
  };
  Case best = reduce({module, inputs}, stores_in_array, {.running = Running::OnFewerInputs}).best;
  EXPECT_NO_THROW(run::complete_inputs(Module(best.module), {}, best.inputs));
}

TEST(Reduce, TakesOutAGapAndASpecialisationAndKeepsTheirNumbers) {
  const Words module = assemble(R"(; Version: 1.3
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %factor SpecId 3 OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 8 OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
      %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0 %factor = OpSpecConstant %uint 1 %block = OpTypeStruct %uint
      %to_block = OpTypePointer StorageBuffer %block %to_word = OpTypePointer StorageBuffer %uint
      %buffer = OpVariable %to_block StorageBuffer
      %main = OpFunction %void None %action %start = OpLabel
      %word = OpAccessChain %to_word %buffer %zero %old = OpLoad %uint %word
      %new = OpIMul %uint %old %factor OpStore %word %new OpReturn OpFunctionEnd)",
                                "");
  run::Inputs inputs;
  inputs.specialisations[3] = 6;
  inputs.buffers[{}] = {0, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0};
  const auto multiplies_to_42 = [](const Words& candidate, const run::Inputs& given) {
    const auto holds_42 = [](const run::Output& output) { return std::ranges::count(output.bytes, 42) != 0; };
    return count_of(candidate, spv::OpLoad) != 0 && count_of(candidate, spv::OpIMul) != 0 &&
           std::ranges::any_of(run::interpret(Module(candidate), given).outputs, holds_42);
  };
  const Case best = reduce({module, inputs}, multiplies_to_42,
                           {.validator = {.target_env = "vulkan1.1"}, .running = Running::OnFewerInputs})
                        .best;
  const std::string text = disassemble(best.module);
  EXPECT_NE(text.find("Offset 0"), std::string::npos) << text;
  EXPECT_EQ(text.find("SpecId"), std::string::npos) << text;
}

TEST(Reduce, RefusesToKeepDefinedWhatIsNot) {
  const Words spins_on_nothing = assemble(R"(OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %1 "main"
      OpExecutionMode %1 LocalSize 1 1 1
      %2 = OpTypeVoid
      %3 = OpTypeFunction %2
      %1 = OpFunction %2 None %3
      %4 = OpLabel
      OpUnreachable
      OpFunctionEnd)",
                                          "");
  const auto anything = [](const Words& /*module*/, const run::Inputs& /*inputs*/) { return true; };
  EXPECT_THROW(reduce({spins_on_nothing}, anything, {.running = Running::OnFixedInputs}), Error);
}

TEST(Reduce, RenumberingKeepsTheResult) {
  const Donors donors = bundled_donors();
  const Original original = bundled("tuned_switch.ssa.frag.spv");
  const Words variant = generate(original, {.seed = 1, .steps = 200, .donors = &donors}).words;
  const Words tidy = renumbered(variant);
  ASSERT_EQ(validation_error(tidy, original.validator), std::nullopt);
  EXPECT_LT(Module(tidy).bound(), Module(variant).bound());
  const run::Inputs inputs = run::make_inputs(original.state.module, {.size = 2});
  EXPECT_EQ(run::interpret(Module(tidy), inputs).outputs.at(0).bytes,
            run::interpret(Module(variant), inputs).outputs.at(0).bytes);
}

Words with_unreachable_block(const Words& words) {
  Module module(words);
  const Block block = module.add_block_after((*module.functions().begin()).last_block(), module.bound());
  module.add(Position::end_of(block), spv::OpUnreachable, 0, 0, {});
  return module.words();
}

// Invalid candidates are dropped in silence, so a reduction that never gave a valid one would go unnoticed.
TEST(Reduce, EachReductionGivesAValidAndDifferentCase) {
  std::map<std::string, const Reduction*> idle = {
#define REDUCTION(name) {#name, &(name)},
#include "reduce/cuts/reductions.def"
#undef REDUCTION
  };
  // These fit only a shader that is reduced already, and have tests of their own.
  idle.erase("kUsePlainStages");
  idle.erase("kDropNotesAboutInputs");
  const Donors donors = bundled_donors();
  const std::vector<Path> shaders = test::bundled_shaders();
  for (uint64_t seed = 0; seed < shaders.size() && !idle.empty(); ++seed) {
    const Original original = read_original(shaders[seed]);
    const Words variant =
        with_unreachable_block(generate(original, {.seed = seed, .steps = 150, .donors = &donors}).words);
    const run::Inputs inputs = run::make_inputs(original.state.module, {.size = 2});
    const Scene scene(variant, inputs, seed % 2 == 0 ? Running::Never : Running::OnFewerInputs);
    std::erase_if(idle, [&](const auto& entry) {
      return std::ranges::any_of(entry.second->list(scene), [&](const Cut& cut) {
        Draft draft(scene);
        entry.second->apply(draft, Inst(&draft.module, cut.subject.handle()), cut.choice);
        const Words module = draft.finish(Sweep::Declarations);
        const bool differs =
            key_of_module(module) != key_of_module(variant) || draft.changed_inputs.value_or(inputs) != inputs;
        return differs && !validation_error(module, original.validator);
      });
    });
  }
  for (const auto& entry : idle) ADD_FAILURE() << entry.first;
}

TEST(Reduce, SurvivesAnyAnswersOnVariants) {
  const Donors donors = bundled_donors();
  const std::vector<Path> shaders = test::bundled_shaders();
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const Original original = read_original(shaders[seed * 11 % shaders.size()]);
    const Words variant = generate(original, {.seed = seed, .steps = 120, .donors = &donors}).words;
    Words accepted;
    // It refuses large cuts, so that every reduction meets a module that is still rich.
    const auto is_a_small_step = [&](const Words& module, const run::Inputs& /*inputs*/) {
      if (!accepted.empty() && module.size() < accepted.size() * 9 / 10) return false;
      accepted = module;
      return true;
    };
    const ReduceResult result =
        reduce({variant}, is_a_small_step, {.validator = original.validator, .limits = {.max_tests = 150}});
    EXPECT_EQ(validation_error(result.best.module, original.validator), std::nullopt);
    EXPECT_LT(result.best.module.size(), variant.size() / 2);
  }
}

}  // namespace
}  // namespace morph::reduce
