#include <fmt/format.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "run/glsl_shaders.h"
#include "run/process/process.h"
#include "spirv/module_file.h"
#include "support/places.h"

namespace morph::run {
namespace {

class RunCommandsTest : public test::GlslTest {
 protected:
  std::string file(const std::string& name) const { return folder_.path() / name; }
  std::string saved(const std::string& name, const Module& module) const {
    write_module_file(file(name), module.words());
    return file(name);
  }
  std::string storing(const std::string& name, const std::string& value) const {
    return saved(
        name, compile("comp", "layout(binding = 0) buffer Data { float x; int n; }; void main() { " + value + "; }"));
  }
  // The exit status, then everything printed.
  static std::string morph(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), test::program());
    const ProcessResult result = run_process(arguments);
    return fmt::format("{} {}{}", result.exit_status, result.out, result.err);
  }

  ScratchFolder folder_;
};

TEST_F(RunCommandsTest, DumpsRowsFromTheTop) {
  const std::string module = saved("a b.spv", compile("frag", R"(
    layout(location = 0) out vec4 colour;
    void main() { colour = vec4(floor(gl_FragCoord.xy), 0.5, 2.0); })"));
  ASSERT_TRUE(
      morph({"run", module, "--size", "2", "--dump", file("dump"), "--png", file("png")}).starts_with("0 result\n"));
  EXPECT_EQ(read_file(file("dump"), 100), std::string("\0\0\x80\xff\xff\0\x80\xff\0\xff\x80\xff\xff\xff\x80\xff", 16));
  EXPECT_TRUE(read_file(file("png"), 1000).starts_with("\x89PNG"));
}

TEST_F(RunCommandsTest, SavedInputsRepeatARun) {
  const std::string module = storing("a.spv", "x += float(n)");
  const std::string first = morph({"run", module, "--seed", "4", "--save-inputs", file("in.json"), "--json"});
  EXPECT_EQ(morph({"run", module, "--inputs", file("in.json"), "--json"}), first);
  EXPECT_NE(morph({"run", module, "--json"}), first);
  EXPECT_EQ(nlohmann::json::parse(first.substr(2))["outputs"][0]["certainty"], "eeeeeeee");
}

TEST_F(RunCommandsTest, WhatAnInputsFileLeavesOutIsMadeUpForTheGivenSize) {
  const std::string module = saved("a.spv", compile("frag", R"(
    layout(binding = 0) uniform sampler2D picture;
    layout(location = 0) out vec4 colour;
    void main() { colour = texelFetch(picture, ivec2(gl_FragCoord.xy), 0); })"));
  write_file(file("in.json"), R"({"spirv_morph_inputs": 1, "size": 4})");
  EXPECT_EQ(morph({"run", module, "--inputs", file("in.json"), "--size", "16"}),
            morph({"run", module, "--size", "16"}));
}

TEST_F(RunCommandsTest, ExitStatusesTellTheAnswer) {
  const std::string one = storing("one.spv", "n = 1");
  const std::string undefined = storing("undefined.spv", "int few[2] = int[2](1, 2); n = few[n + 2]");
  EXPECT_TRUE(morph({"run", undefined}).starts_with("2 undefined behaviour: "));
  EXPECT_TRUE(morph({"compare", one, storing("same.spv", "n = n - n + 1")}).starts_with("0 same"));
  EXPECT_EQ(morph({"compare", one, storing("two.spv", "n = 2")}),
            "2 different: buffer at set 0, binding 0, byte 4: 1 (0x00000001) against 2 (0x00000002)\n");
  EXPECT_TRUE(morph({"compare", one, undefined}).starts_with("3 inconclusive: the second run gave no result"));
  EXPECT_TRUE(morph({"compare", storing("sin.spv", "x = sin(x)"), storing("cos.spv", "x = cos(x)")})
                  .starts_with("2 different"));
  EXPECT_TRUE(morph({"compare", storing("up.spv", "n = (n - 9) % 2"), storing("down.spv", "n = (n - 9) % 97")})
                  .starts_with("3 inconclusive: only values that Vulkan leaves open differ"));
}

TEST_F(RunCommandsTest, MistakesGetOneLine) {
  const std::string module = storing("a.spv", "n = 1");
  EXPECT_EQ(
      morph({"run", module, "--on", "gpu"}),
      "1 spirv-morph: --on takes interpreter, vulkan, vulkan=MANIFEST or a driver's name such as radv, not 'gpu'\n");
  EXPECT_EQ(morph({"run", module, "--dump", module}),
            fmt::format("1 spirv-morph: {}: it would replace the module\n", module));
  EXPECT_EQ(morph({"compare", storing("b.spv", "n = 1"), module, "--save-inputs", module}),
            fmt::format("1 spirv-morph: {}: it would replace the module\n", module));
  EXPECT_EQ(morph({"soak", module, "--size", "0"}), "1 spirv-morph: --size must be from 1 to 1024\n");
  EXPECT_EQ(morph({"run", module, "--png", file("png")}),
            fmt::format("1 spirv-morph: {}: --png needs a colour output or a storage image\n", module));
  EXPECT_EQ(morph({"compare", module}), "1 spirv-morph: compare needs two modules, or one module and --on twice\n");
}

TEST(TargetsCommand, ListsADriverThatTheEnvironmentNames) {
  const ScratchFolder folder;
  const Path manifest = std::filesystem::canonical(folder.path()) / "broken.json";
  write_file(manifest, "{}");
  const auto result = run_process({test::program(), "targets", "--json"}, {},
                                  {{"VK_DRIVER_FILES", manifest}, {"XDG_DATA_DIRS", folder.path()}});
  const nlohmann::json driver = nlohmann::json::parse(result.out)["drivers"][0];
  EXPECT_EQ(driver["manifest"], manifest.string());
  EXPECT_NE(driver["problem"], "");
}

}  // namespace
}  // namespace morph::run
