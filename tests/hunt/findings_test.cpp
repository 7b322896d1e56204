#include <map>
#include <nlohmann/json.hpp>

#include "hunt/hunt_fixture.h"
#include "hunt/text/text.h"
#include "run/process/crash_stack.h"
#include "spirv/module_file.h"

namespace morph::test {
namespace {

using hunt::Finding;

// No verdict here depends on a clock, so the hunt is the same on every machine.
TEST_F(Hunt, FindsEachPlantedBugAndLittleMore) {
  const auto run = hunt(planted("1234789"), 250, {shader(), shader("ray_grid.frag.spv"), "--no-reduce"});
  ASSERT_EQ(run.exit_status, 2) << run.err;
  const std::map<char, hunt::Verdict> expected = {
      {'1', hunt::Verdict::Crash},         {'2', hunt::Verdict::Crash},       {'3', hunt::Verdict::Rejected},
      {'4', hunt::Verdict::InvalidOutput}, {'7', hunt::Verdict::WrongResult}, {'8', hunt::Verdict::WrongResult},
      {'9', hunt::Verdict::WrongResult}};
  std::map<char, hunt::Verdict> found;
  for (const Finding& finding : results().findings) {
    const std::string log = text_of(finding, "output.log");
    found[log[log.rfind("planted bug ") + 12]] = finding.verdict;
    EXPECT_TRUE(finding.shrunk);
    EXPECT_LE(finding.steps.size(), 8U) << finding.name;
    EXPECT_EQ(run::run_process({folder / finding.place() / "reproduce.sh"}).exit_status, 0) << finding.name;
  }
  EXPECT_EQ(found, expected) << run.out;
  EXPECT_LE(results().findings.size(), 8U) << run.out;
}

TEST_F(Hunt, FindsAPlantedHang) {
  const auto run = hunt(planted("5"), 3, {"--kind", "set_loop_control", "--steps", "10", "--timeout", "0.2"});
  ASSERT_EQ(results().findings.size(), 1U) << run.out;
  EXPECT_EQ(results().findings[0].verdict, hunt::Verdict::Hang);
  EXPECT_EQ(results().findings[0].steps.size(), 1U);
}

TEST_F(Hunt, AHangThatWaitsAtTheStartOfATimedHuntIsNotLost) {
  const auto run =
      hunt(planted("5"), 2, {"--kind", "set_loop_control", "--steps", "10", "--timeout", "0.2", "--time", "1h"});
  ASSERT_EQ(results().findings.size(), 1U) << run.out;
  EXPECT_TRUE(results().findings[0].shrunk);
}

TEST_F(Hunt, FindsPlantedRunawayMemory) {
  const auto run =
      hunt(planted("6"), 3, {"--kind", "add_no_contraction_decoration", "--kind", "add_function", "--memory", "48"});
  ASSERT_EQ(results().findings.size(), 1U) << run.out;
  EXPECT_EQ(results().findings[0].verdict, hunt::Verdict::RunawayMemory);
}

TEST_F(Hunt, FindsNothingInACorrectCompiler) {
  const Path junit = folder / "junit.xml";
  const auto run = hunt(planted("0"), 20, {"--json", "--junit", junit});
  ASSERT_EQ(run.exit_status, 0) << run.err;
  const auto summary = nlohmann::json::parse(run.out);
  EXPECT_EQ(summary["variants"], 20);
  EXPECT_TRUE(summary["findings"].empty());
  EXPECT_TRUE(summary["own_bugs"].empty());
  EXPECT_TRUE(contains(read_file(junit, kMaxTextBytes), R"(tests="1" failures="0")"));
}

TEST_F(Hunt, ACommandGetsALaterVersionOnlyIfAllowedAndIsThenCheckedInALaterEnvironment) {
  const std::string cuts_from_1_4 =
      "command=if [ $(od -An -j5 -N1 -tu1 {in}) -lt 4 ]; then cat {in}; else head -c 28 {in}; fi > {out}";
  EXPECT_EQ(hunt(cuts_from_1_4, 2, {"--kind", "raise_version"}).exit_status, 0);
  ASSERT_EQ(hunt(cuts_from_1_4, 4, {"--kind", "raise_version", "--allow", "spv1.4"}).exit_status, 2);
  ASSERT_EQ(results().findings.size(), 1U);
  const Finding finding = results().findings[0];
  EXPECT_EQ(finding.verdict, hunt::Verdict::InvalidOutput);
  EXPECT_TRUE(contains(text_of(finding, "reproduce.sh"), "--target-env vulkan1.1spv1.4"));
  EXPECT_EQ(morph({"recheck", folder}).exit_status, 2);
}

TEST_F(Hunt, AWrongResultComesWithEverythingNeededToFileIt) {
  ASSERT_EQ(hunt(planted("8"), 8, {"--kind", "set_selection_control"}).exit_status, 2);
  ASSERT_EQ(results().findings.size(), 1U);
  const Finding finding = results().findings[0];
  EXPECT_EQ(finding.kinds, Arguments{"set_selection_control"});
  EXPECT_GT(results().times_seen(finding), 1U);
  for (const char* file :
       {"original.spv", "original.spvasm", "variant.spv", "variant.spvasm", "variant.transformations", "inputs.json",
        "expected.png", "actual.png", "difference.png", "versions.txt", "output.spv"}) {
    EXPECT_FALSE(text_of(finding, file).empty()) << file;
  }
  EXPECT_NE(text_of(finding, "expected.txt"), text_of(finding, "actual.txt"));
  EXPECT_TRUE(contains(text_of(finding, "variant.diff"), "DontFlatten"));
  EXPECT_TRUE(contains(text_of(finding, "issue.md"), finding.steps[0].sentence));
}

TEST_F(Hunt, ACrashIsGroupedByItsStackAndReduced) {
  ASSERT_EQ(hunt(planted("1"), 4, {shader(), "--kind", "add_copy_memory"}).exit_status, 2);
  ASSERT_EQ(results().findings.size(), 1U);
  const Finding finding = results().findings[0];
  EXPECT_TRUE(finding.signature.find("main") != std::string::npos) << finding.signature;
  EXPECT_EQ(results().times_seen(finding), 4U);
  const Path place = folder / finding.place();
  EXPECT_LT(read_module_file(place / "reduced.spv").size(), read_module_file(place / "variant.spv").size());
  EXPECT_FALSE(contains(text_of(finding, "reproduce.sh"), "SPIRV_MORPH"));
  EXPECT_EQ(run::run_process({place / "reproduce.sh", place / "reduced.spv"}).exit_status, 0);
  EXPECT_EQ(run::run_process({place / "reproduce.sh", place / "original.spv"}).exit_status, 1);
}

TEST_F(Hunt, RecheckSaysWhichFindingsAreFixed) {
  ASSERT_EQ(
      hunt(planted("38"), 45, {"--steps", "2", "--kind", "adjust_branch_weights", "--kind", "set_selection_control"})
          .exit_status,
      2);
  ASSERT_EQ(results().findings.size(), 2U);
  EXPECT_EQ(morph({"recheck", folder}).exit_status, 2);
  const auto half = morph({"recheck", folder, "--target", planted("8"), "--json"});
  EXPECT_EQ(half.exit_status, 2);
  const auto rechecked = nlohmann::json::parse(half.out);
  for (const auto& finding : rechecked["findings"]) {
    EXPECT_EQ(finding["state"], finding["verdict"] == "rejected" ? "fixed" : "still-fails");
  }
  EXPECT_EQ(morph({"recheck", folder, "--target", planted("0")}).exit_status, 0);
  EXPECT_EQ(morph({"recheck", folder, "--target", "command=/no/such/compiler {in}"}).exit_status, 3);
}

TEST_F(Hunt, TextFromACompilerStaysText) {
  const Path junit = scratch.path() / "junit.xml";
  ASSERT_EQ(hunt(planted("3"), 2, {"--kind", "adjust_branch_weights", "--junit", junit}).exit_status, 2);
  for (const Path& path : {folder / "report.html", junit}) {
    const std::string text = read_file(path, kMaxTextBytes);
    EXPECT_FALSE(contains(text, "<b>weights")) << path;
    EXPECT_TRUE(contains(text, "&#60;b&#62;weights")) << path;
  }
}

TEST_F(Hunt, AnOriginalThatFailsIsAFinding) {
  ASSERT_EQ(hunt("command=kill -SEGV $$ {in}", 5).exit_status, 2);
  ASSERT_EQ(results().findings.size(), 1U);
  EXPECT_TRUE(results().findings[0].steps.empty());
}

TEST_F(Hunt, ASanitisersReportIsACrash) {
  const std::string report = R"(==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x55\n)"
                             R"(  #0 0x55 in Fold::run(int) fold.cpp:3\n  #1 0x56 in main a.cpp:9\n\nfreed by:\n)";
  ASSERT_EQ(hunt("command=printf '" + report + "%.0s' {in} >&2; exit 1", 1).exit_status, 2);
  EXPECT_EQ(results().findings.at(0).verdict, hunt::Verdict::Crash);
  EXPECT_EQ(results().findings.at(0).frames, (Arguments{"Fold::run", "main"}));
}

TEST_F(Hunt, ACompilersWildJumpIsNotCalledGeneratedCode) {
  const std::string stack = hunt::shell_word(std::string(run::kStackMarker) + "[0x10]\n");
  ASSERT_EQ(hunt("command=printf %s%.0s " + stack + " {in} >&2; exit 139", 1).exit_status, 2);
  EXPECT_EQ(results().findings.at(0).signature, "SIGSEGV in an unknown address");
}

// A stand-in for spirv-opt, one of whose passes has the planted crash.
TEST_F(Hunt, NamesTheGuiltyPassAndKeepsWhatItNeeds) {
  const Path compiler = scratch.path() / "spirv-opt";
  const std::string line = planted("$bugs").substr(8);
  write_file(compiler, R"(#!/bin/sh
[ "$1" != --help ] || exec printf '\n  -O\n\t\tccp\n\t\teliminate-dead-branches\n\t\tmerge-return\n\t\tvector-dce\n\n'
[ "$1" != --version ] || exec echo 1
case "$*" in *merge-return* | *" -O "*) bugs=1 ;; *) bugs=0 ;; esac
shift $(($# - 3))
exec )" + line.substr(0, line.find('{')) +
                           "\"$1\" \"$3\"\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  ASSERT_EQ(hunt("spirv-opt=" + compiler.string(), 8, {"--kind", "add_copy_memory"}).exit_status, 2);
  ASSERT_EQ(results().findings.size(), 1U);
  EXPECT_EQ(results().findings[0].pass, "merge-return");
  EXPECT_EQ(results().findings[0].flags, (Arguments{"--eliminate-dead-branches", "--merge-return"}));
}

}  // namespace
}  // namespace morph::test
