#include "hunt/hunt_fixture.h"

namespace morph::test {
namespace {

// It crashes on a module whose header names no generator, as only an invented one's does.
constexpr const char* kCrashesOnInvented = "command=od -An -tx4 -j8 -N4 {in} | grep -q 00000000 && kill -SEGV $$; true";

class InventedHunt : public Hunt {
 protected:
  std::vector<hunt::Finding> findings_with(const Arguments& more) {
    Arguments arguments = {"hunt",   "--target", kCrashesOnInvented, "--variants", "4",
                           "--seed", "1",        "--no-reduce",      "-o",         folder};
    arguments.insert(arguments.end(), more.begin(), more.end());
    morph(arguments);
    return results().findings;
  }
};

TEST_F(InventedHunt, WithNoShadersNamedItTestsInventedOnesAsTheyAre) {
  const std::vector<hunt::Finding> findings = findings_with({});
  ASSERT_FALSE(findings.empty());
  EXPECT_TRUE(findings[0].shader.starts_with("invented-")) << findings[0].shader;
  EXPECT_EQ(findings[0].verdict, hunt::Verdict::Crash);
}

TEST_F(InventedHunt, WithShadersNamedItTestsNone) { EXPECT_TRUE(findings_with({shader()}).empty()); }

TEST_F(InventedHunt, WithShadersNamedItTestsThemOnRequest) {
  EXPECT_FALSE(findings_with({shader(), "--invent"}).empty());
}

TEST_F(InventedHunt, ItCanKeepToTheBundledShaders) { EXPECT_TRUE(findings_with({"--no-invent"}).empty()); }

TEST_F(InventedHunt, WithStepsACorrectCompilerGivesNoFinding) {
  const run::ProcessResult result = morph({"hunt", "--target", "command=cp {in} {out}", "--variants", "12", "--steps",
                                           "60", "--seed", "1", "--allow", "all", "-o", folder});
  EXPECT_TRUE(result.succeeded()) << result.out << result.err;
  EXPECT_FALSE(results().tallies.steps_by_kind.empty());
  const std::map<std::string, double> seconds = results().tallies.seconds_by_activity;
  for (const char* busy : {"making tests", "the target", "validating and interpreting"})
    EXPECT_GT(seconds.at(busy), 0) << busy;
  EXPECT_EQ(seconds.at("shrinking and reducing"), 0);
}

}  // namespace
}  // namespace morph::test
