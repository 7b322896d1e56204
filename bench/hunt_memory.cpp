// A hunt's peak memory, as the number of shaders grows.

#include <fmt/format.h>

#include "base/limits.h"
#include "setting.h"
#include "spirv/module_file.h"
#include "spirv/tools.h"

namespace morph::bench {
namespace {

constexpr std::string_view kWithBuffer = R"(; Version: 1.3
  OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
  OpExecutionMode %main LocalSize 1 1 1
  OpDecorate %words ArrayStride 4 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
  OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
  %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0
  %zero = OpConstant %uint 0 %length = OpConstant %uint {}
  %words = OpTypeArray %uint %length %block = OpTypeStruct %words
  %block_pointer = OpTypePointer StorageBuffer %block %word_pointer = OpTypePointer StorageBuffer %uint
  %buffer = OpVariable %block_pointer StorageBuffer
  %main = OpFunction %void None %action %start = OpLabel
  %first = OpAccessChain %word_pointer %buffer %zero %zero OpStore %first %length OpReturn OpFunctionEnd)";

// As many variants as shaders, so that most of them are drawn.
double peak_mebibytes(const Setting& setting, const Path& source, size_t count) {
  const ScratchFolder scratch;
  std::filesystem::create_directory(scratch.path() / "shaders");
  for (size_t at = 0; at < count; ++at) {
    std::filesystem::copy_file(source, scratch.path() / "shaders" / fmt::format("{}.spv", at));
  }
  const run::ProcessResult result =
      must_run({setting.program, "hunt", scratch.path() / "shaders", "--target", "command=cp {in} {out}", "--variants",
                std::to_string(count), "--steps", "5", "--jobs", "2", "--seed", "1", "-o", scratch.path() / "results"});
  return static_cast<double>(result.peak_bytes) / kMebibyte;
}

}  // namespace

Table measure_hunt_memory(const Setting& setting) {
  Table table;
  const auto add = [&](std::string_view what, uint32_t words, size_t few, size_t many) {
    const Path source = setting.scratch / "buffer.spv";
    write_module_file(source, assemble(fmt::format(kWithBuffer, words), "the shader"));
    const double less = peak_mebibytes(setting, source, few);
    const double more = peak_mebibytes(setting, source, many);
    table.push_back({fmt::format("Peak memory of a hunt on {} {}", many, what), fmt::format("{:.0f} MiB", more),
                     fmt::format("{:.0f} MiB on {}", less, few), fmt::format("{:.2f}", more / less)});
  };
  add("shaders with a 4 MB buffer", 1'000'000, 100, 400);
  add("small shaders", 64, 100, 10'000);
  return table;
}

}  // namespace morph::bench
