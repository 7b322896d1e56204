// How a user names a target: its launcher, its version and its chip.
#include "hunt/hunt_fixture.h"
#include "hunt/targets/locators.h"
#include "hunt/targets/sort.h"
#include "hunt/targets/target.h"
#include "hunt/text/text.h"

namespace morph::test {
namespace {

using TargetNames = Hunt;

TEST_F(TargetNames, ALauncherStartsTheCompilerAndGoesIntoItsScript) {
  script("only-inside", R"([ "$1" != --version ] || exec echo 9.9; kill -ABRT $$)");
  const Path launcher = script("a launcher", R"(PATH=$1:$PATH; shift; exec "$@")");
  const auto run = hunt("llvm-spirv=only-inside", 1,
                        {source_folder() / "kernels/orbits.spv", "--no-reduce", "--launcher",
                         hunt::shell_words({launcher, scratch.path()})});
  ASSERT_EQ(run.exit_status, 2) << run.err;
  const hunt::Finding finding = results().findings.at(0);
  EXPECT_EQ(finding.target.version, "9.9");
  EXPECT_TRUE(contains(text_of(finding, "reproduce.sh"), "a launcher"));
  EXPECT_EQ(morph({"recheck", folder}).exit_status, 2);
}

TEST_F(TargetNames, ALauncherStartsTheWorker) {
  const Path launcher = script("launcher", R"(echo "$2" >"$0.log"; exec "$@")");
  morph({"run", shader(), "--on", "vulkan", "--size", "2", "--launcher", launcher});
  EXPECT_EQ(read_file(launcher.string() + ".log", kMaxTextBytes), "worker\n");
  EXPECT_TRUE(contains(morph({"run", shader(), "--on", "vulkan", "--launcher", "a | b"}).err, "in a script"));
}

TEST_F(TargetNames, ACommandCanBeGivenItsVersion) {
  EXPECT_TRUE(contains(hunt("command=cp {in} {out}", 1, {"--version-command", "false"}).err, "prints no version"));
  ASSERT_EQ(hunt("command=cp {in} {out}", 1, {"--version-command", "echo; echo copier 2.1; echo more"}).exit_status, 0);
  EXPECT_EQ(results().tallies.targets.at("command").version, "copier 2.1");
}

TEST_F(TargetNames, AChipReachesItsShim) {
  const run::Driver driver = hunt::driver_of(hunt::parse_target("radv=gfx1201", {}));
  EXPECT_EQ(driver.environment.at("AMDGPU_GPU_ID"), "gfx1201");
  EXPECT_TRUE(contains(driver.environment.at("ACO_DEBUG"), "validatera"));
  EXPECT_EQ(driver.device, "");
  EXPECT_TRUE(contains(hunt("radv=/no/radeon_icd.json", 1).err, "radv needs Mesa's radeon_icd*.json and libamdgpu"));
}

TEST_F(TargetNames, ADeviceBehindAShimOnlyCompiles) {
  const Path shim = scratch.path() / "libtest_noop_drm_shim.so";
  std::filesystem::copy_file(program().parent_path() / "../share/spirv-morph/crash-stack.so", shim);
  const auto run = morph({"compare", shader(), "--on", "interpreter", "--on", "vulkan", "--size", "2", "--env",
                          "LD_PRELOAD=" + shim.string()});
  EXPECT_EQ(run.exit_status, 3) << run.out << run.err;
  EXPECT_TRUE(contains(run.out, "the device only compiles")) << run.out;
}

TEST_F(TargetNames, KernelsAndShadersGoToTheTargetsThatTakeThem) {
  const Path compiler = script("llvm-spirv", R"([ "$1" = --version ] || spirv-dis "$2" | grep -q 'Capability Kernel')");
  const auto run =
      morph({"hunt", "--target", "llvm-spirv=" + compiler.string(), "--variants", "6", "--steps", "20", "-o", folder});
  EXPECT_EQ(run.exit_status, 0) << run.out << run.err;
  const hunt::TargetTally tally = results().tallies.targets.at("llvm-spirv");
  EXPECT_EQ(tally.variants, 6U);
  EXPECT_TRUE(tally.set_aside.empty() && tally.no_verdict.empty());
}

TEST_F(TargetNames, TheLegalisingPipelineIsBlamedPassByPass) {
  const std::atomic<bool> never = false;
  std::vector<hunt::TargetSpec> specs = {hunt::parse_target("spirv-opt", {})};
  hunt::resolve_targets(specs);
  const hunt::Flags passes = hunt::make_target(specs[0], scratch.path(), never)->passes({"--legalize-hlsl"});
  EXPECT_EQ(std::ranges::count(passes, "--ccp"), 1);
  EXPECT_EQ(std::ranges::count(passes, "--legalize-hlsl"), 0);
}

TEST_F(TargetNames, EachTranslatorsMessageIsItsCause) {
  EXPECT_EQ(hunt::sorts::naga().message_in("Function [1] 'f' is invalid: \n\tExpression [2] is invalid\n\tThe cause\n"
                                           "Generating SPIR-V output requires validation to succeed\n"),
            "The cause");
  EXPECT_EQ(hunt::sorts::llvm_spirv().message_in("Fails to verify module: Bad operands!\n  %6 = shl i8 %5, i32 1\n"),
            "Fails to verify module: Bad operands!");
  EXPECT_EQ(
      hunt::sorts::tint().message_in("a.cc:78 internal compiler error: \n==\n== IR validation failed before x:\n==\n"
                                     ":5:3 error: load: no overload for 'f(i32)'\n"),
      "IR validation failed before x: error: load: no overload for 'f");
  EXPECT_EQ(hunt::sorts::tint().message_in("== IR validation failed before x:\n:5:3 error: load: %4 is not in scope\n"),
            hunt::sorts::tint().message_in("== IR validation failed before x:\n:7:1 error: add: %2 is not in scope\n"));
}

}  // namespace
}  // namespace morph::test
