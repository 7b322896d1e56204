#include "run/input_sets.h"

#include "run/inputs/inputs_file.h"
#include "run/interface/layout.h"
#include "run/referee/referee_test.h"
#include "support/places.h"

namespace morph::run {
namespace {

class InputSets : public Referee {
 protected:
  static bool any_set_sees(const Module& good, const Module& bad) {
    return std::ranges::any_of(choose_input_sets(good, {{.size = 4}}),
                               [&](const Style& style) { return is_seen(good, bad, style); });
  }
};

TEST_F(InputSets, TellApartWhatTameValuesCannot) {
  const std::string constant = "layout(constant_id = 0) const int k = 3;";
  for (const auto& [good, bad] : {std::pair("n[me] >> 1", "int(uint(n[me]) >> 1)"),
                                  {"n[me] + 1", "(n[me] + 1) & 0xffff"},
                                  {"me", "int(gl_LocalInvocationID.x)"},
                                  {"k", "3"},
                                  {"n[me] == 7919 ? 1 : 0", "0"}}) {
    const auto storing = [&](const std::string& value) { return compute("other[me] = " + value + ";", constant); };
    EXPECT_FALSE(is_seen(storing(good), storing(bad))) << good;
    EXPECT_TRUE(any_set_sees(storing(good), storing(bad))) << good;
  }
  EXPECT_TRUE(any_set_sees(compile("vert", "void main() { gl_Position = vec4(gl_InstanceIndex); }"),
                           compile("vert", "void main() { gl_Position = vec4(0); }")));
}

TEST_F(InputSets, RepairWhatMakesTheShaderUndefined) {
  for (const char* body :
       {"other[me * 500] = 1;", "other[me] = 100 / n[me];", "other[n[me]] = me;", "other[me] = 9 / (count / 8);"}) {
    const Module module = compute(body, "", 64);
    ASSERT_EQ(run_plainly(module).status, Status::UndefinedBehaviour) << body;
    const std::vector<Style> sets = choose_input_sets(module, {}, nullptr, 3);
    EXPECT_EQ(sets.size(), 3U) << body;
    for (const Style& style : sets)
      EXPECT_EQ(describe(interpret(module, make_inputs(module, {.style = style}))), "result") << body;
  }
}

TEST_F(InputSets, OneFieldStaysWideWhileAnotherIsAnIndex) {
  const auto shifting = [](const std::string& value) {
    return compute("int table[16]; for (int i = 0; i < 16; ++i) table[i] = i; other[me] = table[list[me]] + " + value +
                   ";");
  };
  EXPECT_TRUE(any_set_sees(shifting("(n[me] >> 20)"), shifting("(n[me] < 0 ? -1 : 0)")));
}

TEST_F(InputSets, KeepTheUsersValuesAndFacts) {
  const Module module = compute("other[me] = n[me] * given; if (list[0] < 0) other[me] = 0;",
                                "layout(binding = 4) uniform U { int given; };");
  const InputBasis basis{{.pinned = {{0, 4, {0}, {77}}}},
                         R"({"spirv_morph_inputs": 1, "buffers": [{"binding": 0, "data": [{"i32": [5]}]}]})",
                         "given"};
  const Claims claims{.dead_blocks = survey(module, basis.in_style(module, {})).unentered_blocks};
  ASSERT_EQ(claims.dead_blocks.size(), 1U);
  const std::vector<Style> sets = choose_input_sets(module, basis, &claims);
  EXPECT_GE(sets.size(), 8U);
  for (const Style& style : sets) {
    const Outcome outcome = interpret(module, basis.in_style(module, style));
    EXPECT_EQ(load_bits(outcome.outputs.at(2).bytes, 0, 4), 5U * 77);
  }
}

TEST_F(InputSets, EachLoadsAsItWasSaved) {
  for (const Module& module : {resource_shader(), vertex_shader()}) {
    for (const Style& style : choose_input_sets(module, {}, nullptr, 2)) {
      const Inputs inputs = make_inputs(module, {.style = style});
      EXPECT_TRUE(parse_inputs(inputs_as_json(module, inputs), "saved", module).inputs == inputs);
    }
  }
}

TEST_F(InputSets, TheStoredSampleOfVersionTwoLoads) {
  const Module module = compile("vert",
                                "layout(binding = 0) uniform isampler1D t; void main() { gl_Position = "
                                "vec4(texelFetch(t, 0, gl_InstanceIndex).x); }");
  const std::string text =
      read_file(morph::test::source_folder() / "tests/stored/0.2.0/levels.inputs.json", kMaxTextBytes);
  const Outcome outcome = interpret(module, parse_inputs(text, "stored", module).inputs);
  EXPECT_EQ(number_text(outcome.outputs.at(0), {16, {'f', 32}}), "9");
}

TEST_F(InputSets, AMistypedBindingIsNamedWithTheRealOne) {
  const Module module = compile("comp", "layout(binding = 3) buffer Data { int value; }; void main() { ++value; }");
  EXPECT_EQ(
      parse_inputs(R"({"spirv_morph_inputs": 1, "buffers": [{"binding": 4}]})", "typo", module).warnings,
      std::vector<std::string>{
          "the module has no buffer at set 0, binding 4, so that entry is not used; it has one at set 0, binding 3"});
}

}  // namespace
}  // namespace morph::run
