#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "hunt/targets/compiler.h"
#include "hunt/targets/diagnosis.h"
#include "hunt/targets/judge.h"
#include "hunt/targets/makers.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "spirv/capabilities.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

// glslang's name for the stage of the first entry point, which is the one that SPIRV-Cross translates. Empty unless
// the interpreter runs that stage.
std::string glsl_stage(const Shader& shader) {
  for (const Inst entry : shader.original.state.module.section(Section::EntryPoints)) {
    if (entry[0] == spv::ExecutionModelVertex) return "vert";
    if (entry[0] == spv::ExecutionModelFragment) return "frag";
    return entry[0] == spv::ExecutionModelGLCompute ? "comp" : "";
  }
  return "";
}

constexpr const char* kEmptyComputeShader = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %1 "main"
OpExecutionMode %1 LocalSize 1 1 1
%2 = OpTypeVoid
%3 = OpTypeFunction %2
%1 = OpFunction %2 None %3
%4 = OpLabel
OpReturn
OpFunctionEnd)";

class SpirvCross : public Compiler {
 public:
  using Compiler::Compiler;

  Recipe recipe(const Words& /*module*/, const Trial& trial) const override {
    Recipe recipe{{{"spirv-cross", "SPIRV_CROSS", spec().location}},
                  fmt::format(R"("$SPIRV_CROSS" {} "$MORPH_IN" --output "$MORPH_OUT".txt)", shell_words(trial.flags))};
    if (goes_back(trial)) {
      recipe.programs.push_back({"glslangValidator", "GLSLANG", glslang_});
      recipe.check =
          fmt::format(R"("$GLSLANG" {} "$MORPH_OUT".txt -o "$MORPH_OUT")", shell_words(glslang_flags(trial)));
    }
    return recipe;
  }

 private:
  bool goes_back(const Trial& trial) const {
    const Shader& shader = *trial.shader;
    return !glslang_.empty() && std::ranges::count(trial.flags, "-V") != 0 && !glsl_stage(shader).empty() &&
           shader.inputs.entry_point.empty();
  }

  static Flags glslang_flags(const Trial& trial) {
    return {"--quiet", "-V", "--target-env", "vulkan1.1", "-S", glsl_stage(*trial.shader)};
  }

  Observation observe(const Words& module, const Trial& trial) override {
    const Path text = output_path().string() + ".txt";
    Flags argv = {spec().location, input_path(), "--output", text};
    argv.insert(argv.end(), trial.flags.begin(), trial.flags.end());
    Observation seen = compile(module, argv, trial);
    // An exception is how SPIRV-Cross says that the language cannot express something.
    const bool threw = seen.log.find("SPIRV-Cross threw an exception") != std::string::npos ||
                       seen.log.find("CompilerError") != std::string::npos;
    if (threw) seen.conclude(Verdict::None, "unsupported: " + telling_line(seen.log));
    if (seen.verdict == Verdict::Fine && goes_back(trial)) compile_back(seen, module, trial, text);
    return seen;
  }

  void compile_back(Observation& seen, const Words& module, const Trial& trial, const Path& text) const {
    seen.glsl = read_file(text, kMaxTextBytes);
    Flags argv = glslang_flags(trial);
    argv.insert(argv.begin(), {glslang_, text, "-o", output_path()});
    const run::ProcessResult back = run::run_process(argv, limits({}));
    if (back.succeeded()) {
      const ValidatorSettings any_layout{.target_env = "", .skip_block_layout = true};
      if (read_output(seen) && !validation_error(seen.output, any_layout)) {
        return judge_output(seen, module, *trial.shader);
      }
    } else if (back.end == run::ProcessResult::End::Exited) {
      seen.log = back.out + back.err;
      // GLSL forbids in code that never runs what SPIR-V only leaves undefined.
      if (mentions_any(seen.log, std::array<std::string_view, 1>{"index out of range"})) {
        return seen.conclude(Verdict::None, "a constant index is out of range");
      }
      judge_rejection(seen, back.describe_end());
      // For an original, the cause is as likely to be a feature that this glslang lacks.
      if (seen.verdict == Verdict::Rejected && trial.baseline) seen.verdict = Verdict::InvalidOutput;
      return;
    }
    seen.conclude(Verdict::None, "glslang failed on the GLSL");
  }

  // It does not say which versions it reads, so it is tried. Every release that reads 1.5 knows our capabilities.
  Features probe_features() const {
    Features features = every_feature();
    // GLSL has no pointers.
    std::erase_if(features.capabilities, [](Word capability) {
      return capability_implies(capability, spv::CapabilityVariablePointersStorageBuffer);
    });
    for (; features.highest_version >= spirv_version(1, 5); features.highest_version -= spirv_version(0, 1)) {
      const Words probe = assemble(kEmptyComputeShader, "", environment_for(features.highest_version, false));
      write_file(input_path(), bytes_of(probe));
      if (run::run_process({spec().location, input_path()}, limits({}), spec().environment).succeeded())
        return features;
    }
    return {};
  }

  Features supported_features(const Shader& /*shader*/) override {
    if (!features_) features_ = probe_features();
    return *features_;
  }

  Flags default_flags() const override { return {"-V", "--version", "460", "--no-es"}; }

  Flags random_flags(Random& random, const std::vector<std::string>& /*avoided_passes*/) const override {
    if (random.percent(60)) return default_flags();
    return random.coin() ? Flags{"--hlsl", "--shader-model", "62"} : Flags{"--msl", "--msl-version", "20300"};
  }

  std::optional<Features> features_;
  Path glslang_ = run::find_program("glslangValidator").value_or(Path());
};

}  // namespace

std::unique_ptr<Target> make_spirv_cross(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return std::make_unique<SpirvCross>(spec, scratch, cancel);
}

}  // namespace morph::hunt
