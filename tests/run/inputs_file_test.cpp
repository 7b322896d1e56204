#include "run/inputs/inputs_file.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/random.h"
#include "run/glsl_shaders.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

class InputsFileTest : public test::GlslTest {
 protected:
  static Module job_shader() {
    return compile("comp", R"(
      layout(binding = 0) uniform A { vec2 injectionSwitch; };
      layout(binding = 1) uniform B { int first; mat2 turn; };
      layout(binding = 2) buffer C { uint count; vec3 points[]; };
      void main() { points[count].xy = turn * injectionSwitch; })");
  }
  static Word word_at(const Inputs& inputs, uint32_t binding, uint32_t offset) {
    return static_cast<Word>(load_bits(inputs.buffers.at({0, binding}), offset, 4));
  }
  static float float_at(const Inputs& inputs, uint32_t binding, uint32_t offset) {
    return std::bit_cast<float>(word_at(inputs, binding, offset));
  }
};

TEST_F(InputsFileTest, AnyBitsLoadAsTheyWereSaved) {
  Random random(1);
  const auto scramble = [&](Bytes& bytes) {
    std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(random.word()); });
  };
  for (const Module& module : {resource_shader(), fragment_shader(), vertex_shader()}) {
    Inputs inputs = make_inputs(module, {.seed = 2, .size = 4});
    inputs.groups = {2, 1, 3};
    inputs.specialisations = {{3, 0xffffffff}, {77, ~uint64_t{0}}};
    scramble(inputs.push_constants);
    for (auto& entry : inputs.buffers) scramble(entry.second);
    for (auto& entry : inputs.images) scramble(entry.second.texels);
    for (auto& entry : inputs.locations) entry.second[0] = {0x80000000, 0x7fc00001, 1, 0x15ae43fd};
    EXPECT_TRUE(parse_inputs(inputs_as_json(module, inputs), "saved", module, {.seed = 9}).inputs == inputs);
  }
}

TEST(InputsFile, TheLimitOnItsSizeLeavesRoomForTheLargestInputs) {
  const Inputs inputs{.buffers = {{Slot(), Bytes(4096, 0xff)}}};
  EXPECT_LT(inputs_as_json(Module(), inputs).size() * (kMaxInputBytes / 4096), kMaxInputsFileBytes);
}

TEST_F(InputsFileTest, APartialFileChangesOnlyWhatItNames) {
  const Module module = job_shader();
  Inputs expected = make_inputs(module);
  store_bits(expected.buffers.at({0, 1}), 0, 4, static_cast<Word>(-4));
  const char* text =
      "\xEF\xBB\xBF{\"spirv_morph_inputs\": 1,\r\n\"buffers\": [{\"binding\": 1, \"data\": [{\"i32\": [-4]}]}]}\r\n";
  EXPECT_TRUE(parse_inputs(text, "partial", module).inputs == expected);
}

TEST_F(InputsFileTest, AShaderJobMatchesByBindingOrName) {
  const LoadedInputs loaded = parse_inputs(R"({
      "renamed": {"func": "glUniform2f", "args": [0, 7.5], "binding": 0},
      "turn": {"func": "glUniformMatrix2fv", "args": [1, 2, 3, 4]},
      "time": {"func": "glUniform1f", "args": [0]},
      "$compute": {"num_groups": [2, 1, 1], "buffer": {"binding": 2, "fields": [
          {"type": "uint", "data": [1]}, {"type": "vec3", "data": [1, 2, 3, 4, 5, 6]}]}}})",
                                           "job", job_shader());
  EXPECT_EQ(float_at(loaded.inputs, 0, 4), 7.5F);
  EXPECT_EQ(float_at(loaded.inputs, 1, 32), 3.0F);
  EXPECT_EQ(loaded.inputs.groups[0], 2U);
  EXPECT_EQ(loaded.inputs.buffers.at({0, 2}).size(), 48U);
  EXPECT_EQ(word_at(loaded.inputs, 2, 0), 1U);
  EXPECT_EQ(float_at(loaded.inputs, 2, 32), 4.0F);
  EXPECT_EQ(loaded.warnings, std::vector<std::string>{R"("time" matches no uniform in the module)"});
}

TEST_F(InputsFileTest, BadFilesGetOneLineWithTheCause) {
  const Module module = job_shader();
  const auto ours = [](const std::string& rest) { return R"({"spirv_morph_inputs": 1, )" + rest + "}"; };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{", "parse error at line 1"},
      {"[]", "expected a JSON object"},
      {std::string(100'000, '['), "it is nested more than"},
      {R"({"spirv_morph_inputs": 3})", "it needs a newer spirv-morph"},
      {R"({"buffers": []})", R"("buffers" has no "func")"},
      {ours(R"("bufers": [])"), R"(unknown key "bufers")"},
      {ours(R"("size": 0)"), "the size must be from 1"},
      {ours(R"("entry_point": "other")"), "no entry point is called 'other'"},
      {ours(R"("buffers": [{"binding": 0, "data": [{"u8": [256]}]}])"), "256 is not a number of type u8"},
      {ours(R"("buffers": [{"binding": 0, "size": 4000000000}])"), "it asks for more than the limit"},
      {ours(R"("buffers": [{"binding": 0, "size": 4, "data": [{"f64": [1]}]}])"), "data at offset 0 ends past"},
      {R"({"first": {"func": "glUniform2i", "args": [1, 2]}})",
       R"("first" has 2 values, but the shader has room for 1)"},
      {R"({"first": {"func": "glUniform1i", "args": [6]}})",
       "the uniform at set 0, binding 1, index [0] is 5 in the facts"}};
  for (const auto& [text, cause] : cases) {
    try {
      parse_inputs(text, "in.json", module, {.pinned = {{0, 1, {0}, {5}}}});
      ADD_FAILURE() << "accepted " << text;
    } catch (const Error& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("in.json: " + cause)) << error.what();
    }
  }
}

}  // namespace
}  // namespace morph::run
