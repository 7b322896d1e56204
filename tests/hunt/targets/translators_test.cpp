#include <fmt/format.h>

#include "engine/generate.h"
#include "hunt/campaign/refusals.h"
#include "hunt/hunt_fixture.h"
#include "hunt/invented/instruction_risks.h"
#include "hunt/targets/glslang.h"
#include "hunt/text/text.h"
#include "invent/invent.h"
#include "spirv/module_file.h"

namespace morph::test {
namespace {

using hunt::Verdict;

class Translators : public Hunt {
 protected:
  hunt::Shader compiled(const std::string& name, const std::string& source, const char* environment) const {
    const Path path = scratch.path() / name;
    write_file(path, "#version 450\nlayout(location = 0) out vec4 colour;\n" + source);
    return hunt::read_shader(path, {.target_env = environment}, 2);
  }

  // Of a command that turns the one shader, in SPIR-V 1.0, into the other, in 1.3.
  Verdict verdict(const std::string& input, const std::string& output,
                  const std::map<uint32_t, uint64_t>& values = {}) {
    hunt::Shader shader = compiled("input.frag", input, "vulkan1.0");
    shader.inputs.specialisations = values;
    shader = hunt::make_shader(shader.original, shader.inputs);
    EXPECT_TRUE(shader.is_judged()) << shader.unjudged_because;
    const Path made = scratch.path() / "made.spv";
    write_module_file(made, compiled("output.frag", output, "vulkan1.1").original.words);
    const auto spec =
        hunt::parse_target(fmt::format("command=: {{in}}; cp {} {{out}}", hunt::shell_word(made)), {}, settings);
    return hunt::make_target(spec, scratch.path(), never)->test(shader.original.words, {&shader}).verdict;
  }

  hunt::TargetSpec settings;
  std::atomic<bool> never = false;
};

TEST_F(Translators, MaySplitSamplersAndMoveWhatFollows) {
  const std::string combined = R"(layout(binding = 0) uniform sampler2D a;
    layout(binding = 1) uniform sampler2D b;
    layout(binding = 2) uniform U { vec4 u; };
    void main() { colour = texelFetch(a, ivec2(0), 0) - textureLod(b, vec2(0.3), 0) + u; })";
  const std::string split = R"(layout(binding = 0) uniform texture2D a;
    layout(binding = 1) uniform sampler s;
    layout(binding = 2) uniform texture2D b;
    layout(binding = 3) uniform sampler t;
    layout(binding = 4) uniform U { vec4 u; };
    void main() { colour = texelFetch(sampler2D(a, s), ivec2(0), 0) - textureLod(sampler2D(b, t), vec2(0.3), 0) + u; })";
  EXPECT_EQ(verdict(combined, split), Verdict::Fine);
  EXPECT_EQ(verdict(split, combined), Verdict::Fine);
  EXPECT_EQ(verdict(combined, hunt::replaced(split, "+ u;", "* u;")), Verdict::WrongResult);
}

TEST_F(Translators, IllFormedGlslIsAFindingEvenForAnOriginalButAMissingFeatureIsNot) {
  const hunt::Shader shader = compiled("input.frag", "void main() { colour = vec4(1); }", "vulkan1.0");
  const auto verdict_on = [&](const std::string& glsl) {
    const Path cross = script("spirv-cross", fmt::format("printf '#version 450\\n{}\\n' >\"$3\"", glsl));
    const auto target =
        hunt::make_target(hunt::parse_target("spirv-cross=" + cross.string(), {}), scratch.path(), never);
    return hunt::run_original(*target, shader).observation.verdict;
  };
  EXPECT_EQ(verdict_on("void main() { int x = 1.5; }"), Verdict::InvalidOutput);
  EXPECT_EQ(verdict_on("#extension GL_EXT_made_up : require\\nvoid main() {}"), Verdict::None);
}

TEST_F(Translators, GlslangSaysTheSameWhenItIsForked) {
  const hunt::Shader shader = compiled("input.frag", "void main() { colour = vec4(1); }", "vulkan1.0");
  const Path glsl = scratch.path() / "written.glsl";
  const Path cross = script("spirv-cross", fmt::format("cp {} \"$3\"", hunt::shell_word(glsl)));
  const auto target = hunt::make_target(hunt::parse_target("spirv-cross=" + cross.string(), {}), scratch.path(), never);
  for (const auto& [value, expected] : {std::pair("vec4(1.0)", Verdict::Fine),
                                        {"vec4(2.0)", Verdict::WrongResult},
                                        {"missing", Verdict::InvalidOutput},
                                        {"vec4(0.5) * 2.0", Verdict::Fine}}) {
    write_file(glsl,
               fmt::format("#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {{\n  c = {};\n}}\n", value));
    const hunt::Trial trial{&shader, target->usual_flags(), hunt::Baseline()};
    const hunt::Observation forked = target->test(shader.original.words, trial);
    target->start_afresh();
    EXPECT_EQ(forked.verdict, expected) << value;
    EXPECT_EQ(forked.detail, target->test(shader.original.words, trial).detail);
  }
}

TEST_F(Translators, AreNotBlamedForGlslangsFolding) {
  const hunt::Shader shader = compiled("input.frag", "void main() { colour = vec4(-1); }", "vulkan1.0");
  const Path cross = script("spirv-cross", R"(printf '#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) out vec4 c;\nvoid main() {\n  c = vec4(sign(-9s), -abs(int8_t(-1)), -1, -1);\n}\n' >"$3")");
  const auto target = hunt::make_target(hunt::parse_target("spirv-cross=" + cross.string(), {}), scratch.path(), never);
  // glslang 16.6 takes the sign for 1, and leaves the absolute value negative.
  const hunt::Observation seen = hunt::run_original(*target, shader).observation;
  EXPECT_TRUE(seen.verdict == Verdict::Fine || contains(seen.detail, "glslang folds")) << seen.detail;

  EXPECT_EQ(
      hunt::with_constants_hidden("const uint a[2] = uint[](1u, 2u);\n  b[1u] = _5.x * 1.5e-07 + f(3);\n  case 4u:"),
      "uint a[2] = uint[]((0, 1u), (0, 2u));\n  b[1u] = _5.x * (0, 1.5e-07) + f((0, 3));\n  case 4u:\n");
}

TEST_F(Translators, MayNotSwapBindingsInPlace) {
  const auto with = [](int first, int second) {
    return fmt::format(
        "layout(binding = {}) uniform A {{ vec4 a; }};\nlayout(binding = {}) uniform B {{ vec4 b; }};\n"
        "void main() {{ colour = a - b; }}",
        first, second);
  };
  EXPECT_EQ(verdict(with(0, 1), with(1, 0)), Verdict::WrongResult);
  EXPECT_EQ(verdict(with(3, 5), with(1, 0)), Verdict::Fine);
}

TEST_F(Translators, MayFreezeConstantsAtTheirDefaultsOnlyIfThatIsMeant) {
  const std::string input = "layout(constant_id = 4) const int n = 2;\nvoid main() { colour = vec4(n); }";
  EXPECT_EQ(verdict(input, "void main() { colour = vec4(2); }", {{4, 9}}), Verdict::WrongResult);
  settings.fixes_specialisations = true;
  EXPECT_EQ(verdict(input, "void main() { colour = vec4(2); }", {{4, 9}}), Verdict::Fine);
  EXPECT_EQ(verdict(input, "void main() { colour = vec4(3); }", {{4, 9}}), Verdict::WrongResult);
}

TEST_F(Translators, MayReadWholeVectorsAndAskForInputsOfTheirOwn) {
  const std::string input = "layout(binding = 0) uniform U { float u; };\nvoid main() { colour = vec4(u); }";
  EXPECT_EQ(verdict(input, "layout(binding = 0) uniform U { vec4 u; };\nvoid main() { vec4 v = u; colour = v.xxxx; }"),
            Verdict::Fine);
  EXPECT_EQ(verdict("void main() { colour = vec4(1); gl_FragDepth = 0.25; }",
                    "layout(push_constant) uniform P { vec2 range; };\n"
                    "void main() { colour = vec4(1); gl_FragDepth = clamp(0.25, range.x, range.y); }"),
            Verdict::None);
}

bool has_any_of(const Words& module, std::initializer_list<spv::Op> opcodes) {
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    if (std::ranges::count(opcodes, static_cast<spv::Op>(module[at] & spv::OpCodeMask)) != 0) return true;
  }
  return false;
}

bool is_beyond_fussy(const Words& module) {
  return has_any_of(module, {spv::OpSwitch, spv::OpIAddCarry, spv::OpSMulExtended, spv::OpUMulExtended});
}

class Fussy : public hunt::Target {
 public:
  using Target::Target;

 private:
  hunt::Observation observe(const Words& module, const hunt::Trial& /*trial*/) override {
    hunt::Observation seen;
    if (is_beyond_fussy(module)) seen.conclude_unsupported("no");
    return seen;
  }
};

// How many of the last 40 of 100 tests were refused.
template <typename Test>
int late_refusals(Test is_refused) {
  int count = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) count += is_refused(seed) && seed >= 60 ? 1 : 0;
  return count;
}

TEST_F(Translators, KindsThatAreRefusedAreDrawnLess) {
  const hunt::Shader subject = hunt::read_shader(shader("gcd_tiles.ssa.frag.spv"), {}, 2);
  Fussy target(hunt::parse_target("command={in}", {}), scratch.path(), never);
  const auto refusals_if = [&](bool learns) {
    hunt::Refusals refusals;
    return late_refusals([&](uint64_t seed) {
      Random random(seed);
      std::vector<size_t> proposers;
      const Variant variant = generate(subject.original, {.seed = seed,
                                                          .steps = 200,
                                                          .avoided_kinds = refusals.avoided_kinds(target, {}, random),
                                                          .proposers = &proposers});
      const hunt::Observation seen = target.test(variant.words, {&subject});
      if (learns) refusals.learn(target, {&subject}, variant, proposers, seen);
      return seen.is_unsupported;
    });
  };
  EXPECT_LT(3 * refusals_if(true), refusals_if(false));
}

TEST_F(Translators, InstructionsThatAreRefusedAreForeseen) {
  hunt::InstructionRisks risks;
  int misjudged = 0;
  int refused = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const Words module = invent::invent({.seed = seed, .instructions = 150}).words;
    const std::vector<uint64_t> usages = hunt::usages_in(Module(module));
    if (seed >= 300) {
      refused += is_beyond_fussy(module) ? 1 : 0;
      misjudged += (risks.chance_to_go_through(usages) < 0.5) != is_beyond_fussy(module) ? 1 : 0;
    }
    risks.learn(usages, !is_beyond_fussy(module));
  }
  EXPECT_LT(3 * misjudged, refused);
}

}  // namespace
}  // namespace morph::test
