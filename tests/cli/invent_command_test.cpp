#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "run/process/process.h"
#include "support/places.h"

namespace morph::test {
namespace {

TEST(InventCommand, EachShaderRunsOnTheInputsBesideIt) {
  const ScratchFolder scratch;
  const run::ProcessResult result = run::run_process({program(), "invent", "-o", scratch.path() / "new", "--count", "3",
                                                      "--seed", "7", "--stage", "fragment", "--json"},
                                                     {});
  ASSERT_TRUE(result.succeeded()) << result.err;
  const nlohmann::json shaders = nlohmann::json::parse(result.out).at("shaders");
  ASSERT_EQ(shaders.size(), 3U);
  EXPECT_EQ(shaders[2].at("module").get<Path>(), scratch.path() / "new/invented-9.frag.spv");
  EXPECT_EQ(shaders[2].at("inputs").get<Path>(), scratch.path() / "new/invented-9.frag.inputs.json");
  for (const nlohmann::json& shader : shaders) {
    EXPECT_TRUE(
        run::run_process(
            {program(), "run", shader.at("module").get<Path>(), "--inputs", shader.at("inputs").get<Path>()}, {})
            .succeeded());
  }
}

TEST(InventCommand, BadOptionsAreNamedAndLeaveNoFolder) {
  const ScratchFolder scratch;
  for (const auto& [option, value, complaint] :
       {std::tuple("--count", "0", "--count must be"), std::tuple("--stage", "pixel", "no stage 'pixel'"),
        std::tuple("--allow", "Int7", "cannot allow 'Int7'"), std::tuple("--instructions", "1", "from 20 to 20000")}) {
    const run::ProcessResult result =
        run::run_process({program(), "invent", "-o", scratch.path() / "new", option, value}, {});
    EXPECT_FALSE(result.succeeded());
    EXPECT_NE(result.err.find(complaint), std::string::npos) << result.err;
    EXPECT_FALSE(std::filesystem::exists(scratch.path() / "new"));
  }
}

}  // namespace
}  // namespace morph::test
