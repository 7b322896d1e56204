#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "hunt/hunt_fixture.h"
#include "hunt/text/text.h"
#include "spirv/module_file.h"

namespace morph::test {
namespace {

using Reducing = Hunt;

TEST_F(Reducing, AWrongResultStaysDefinedAndItsIssueReproducesIt) {
  ASSERT_EQ(hunt(planted("8"), 4, {shader(), "--kind", "set_selection_control"}).exit_status, 2);
  ASSERT_EQ(results().findings.size(), 1U);
  const hunt::Finding finding = results().findings[0];
  ASSERT_TRUE(finding.reduced.has_value());
  const std::string module = text_of(finding, "reduced.spvasm");
  EXPECT_EQ(finding.reduced->lines, hunt::lines_of(module).size());
  EXPECT_LE(finding.reduced->lines, 38U) << module;
  EXPECT_EQ(finding.title(), "Wrong result with DontFlatten");
  EXPECT_TRUE(contains(text_of(finding, "reduced.inputs.json"), "\"size\": 1,"));

  const std::string issue = text_of(finding, "issue.md");
  EXPECT_TRUE(contains(issue, module));
  EXPECT_FALSE(contains(issue, finding.steps[0].sentence)) << "that has the variant's ids";
  EXPECT_TRUE(contains(read_file(folder / "report.html", kMaxTextBytes), "The reduced module"));

  const Path place = folder / finding.place();
  const std::string binary = text_of(finding, "reduced.spv");
  std::filesystem::remove(place / "reduced.spv");
  const std::string commands = fmt::format("cd \"$1\"\n{}", fmt::join(finding.reduced->commands, "\n"));
  EXPECT_TRUE(contains(issue, finding.reduced->commands[0]));
  EXPECT_EQ(shell(commands, {place}).exit_status, 2) << commands;
  EXPECT_EQ(text_of(finding, "reduced.spv"), binary);
}

// Merging the two integer types would, and that sets off other bugs in real compilers.
TEST_F(Reducing, NoCutOfAWrongResultPutsAnInstructionAgainstItsType) {
  const Path source = scratch.path() / "two.frag";
  write_file(source, R"(#version 450
    layout(location = 0) out uint colour;
    void main() { colour = min(uint(gl_FragCoord.x), 9u) + uint(max(int(gl_FragCoord.y), 2)); })");
  const Path tried = scratch.path() / "tried";
  const Path compiler = script("compiler", fmt::format(R"(spirv-dis "$1" | tee -a {} | sed 's/ SMax / SMin /' |
    spirv-as --target-env spv1.0 - -o "$2")",
                                                       hunt::shell_word(tried)));
  ASSERT_EQ(hunt("command=" + hunt::shell_word(compiler) + " {in} {out}", 1, {source, "--target-env", "vulkan1.0"})
                .exit_status,
            2);
  EXPECT_EQ(results().findings.at(0).title(), "Wrong result with integer min, max or clamp");
  EXPECT_FALSE(contains(read_file(tried, kMaxTextBytes), "%uint %1 SMax"));
}

TEST_F(Reducing, APassIsBlamedOnceAShaderIsReducedToALegalOne) {
  const Path opt = script("opt", R"(case "$*" in *" -O "* | *" --ccp "*) kill -SEGV $$ ;; esac; exec spirv-opt "$@")");
  ASSERT_EQ(hunt("spirv-opt=" + opt.string(), 1, {shader(), "--before-hlsl-legalization"}).exit_status, 2);
  EXPECT_EQ(results().findings.at(0).pass, "ccp");
}

TEST_F(Reducing, AHangIsReducedAndConfirmed) {
  ASSERT_EQ(
      hunt(planted("5"), 2, {shader(), "--kind", "set_loop_control", "--steps", "10", "--timeout", "0.1"}).exit_status,
      2);
  const hunt::Finding finding = results().findings.at(0);
  ASSERT_TRUE(finding.reduced.has_value());
  EXPECT_LE(finding.reduced->lines, 22U);
  EXPECT_TRUE(contains(text_of(finding, "reduced.spvasm"), " Unroll"));
}

TEST_F(Reducing, AHangIsReducedOnlyAsFarAsItIsConfirmed) {
  // A module with no store is slow enough for the search, but not when it is tried again.
  const Path compiler = script("compiler", R"sh(text=$(spirv-dis "$1") seen="$0.$(cksum <"$1")"
    case $text in *" Unroll"*) ;; *) exit 0 ;; esac
    case $text in *OpStore*) ;; *) [ ! -e "$seen" ] || exit 0 ;; esac
    touch "$seen"; sleep 60)sh");
  const Path source = scratch.path() / "loop.frag";
  write_file(source, "#version 450\nlayout(location = 0) out int n;\nvoid main() { for (n = 0; n < 3;) ++n; }");
  const Arguments more = {source, "--kind", "set_loop_control", "--steps", "3", "--timeout", "0.1"};
  ASSERT_EQ(hunt("command=" + hunt::shell_word(compiler) + " {in}", 6, more).exit_status, 2);
  const hunt::Finding finding = results().findings.at(0);
  ASSERT_TRUE(finding.reduced.has_value());
  EXPECT_TRUE(contains(text_of(finding, "reduced.spvasm"), "OpStore"));
}

TEST_F(Reducing, AFindingIsFinishedLaterOrAfterAnInterrupt) {
  const Path runs = scratch.path() / "runs";
  const std::string interrupting =
      fmt::format("command=echo >>{0}; [ $(wc -l <{0}) != 9 ] || {{ kill -INT $PPID; sleep 60; }}; {1}", runs.string(),
                  planted("1").substr(8));
  ASSERT_EQ(hunt(planted("1"), 2, {"--kind", "add_copy_memory"}).exit_status, 2);
  const Path place = folder / results().findings.at(0).place();
  EXPECT_FALSE(std::filesystem::exists(place / "reduced.spv"));

  EXPECT_EQ(morph({"reduce", place, "--target", interrupting}).exit_status, 130);
  const hunt::Finding cut_short = results().findings.at(0);
  ASSERT_TRUE(cut_short.reduced && cut_short.reduced->cut_short);
  EXPECT_TRUE(contains(text_of(cut_short, "issue.md"), "cut short"));

  EXPECT_EQ(morph({"reduce", folder}).exit_status, 0);
  const hunt::Finding whole = results().findings.at(0);
  EXPECT_FALSE(whole.awaits_reduction);
  EXPECT_LT(whole.reduced->lines, cut_short.reduced->lines);
  EXPECT_FALSE(contains(text_of(whole, "issue.md") + read_file(folder / "report.html", kMaxTextBytes), "cut short"));
  EXPECT_EQ(morph({"reduce", place, "--target", planted("0")}).exit_status, 3);
}

TEST_F(Reducing, AnyModuleWithAnOutsideTest) {
  const Path output = scratch.path() / "small one.spvasm";
  const Path test = script("test", "spirv-dis \"$1\" | grep -q OpSMod");
  const auto run = morph({"reduce", shader(), "-o", output, "--json", "--", test});
  ASSERT_EQ(run.exit_status, 0) << run.err;
  EXPECT_EQ(nlohmann::json::parse(run.out)["lines"], 18);
  EXPECT_TRUE(contains(read_file(output, kMaxTextBytes), "OpSMod"));

  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"reduce", shader(), "-o", output, "--", "false"}, "does not find"},
           {{"reduce", shader()}, "needs a test"},
           {{"reduce", shader(), "-o", shader(), "--", "true"}, "would replace the module"},
           {{"reduce", "/no/such.spv", "--", "true"}, "/no/such.spv"}}) {
    const auto refused = morph(arguments);
    EXPECT_EQ(refused.exit_status, 1);
    EXPECT_TRUE(contains(refused.err, cause)) << refused.err;
  }
}

TEST_F(Reducing, TwoBugsWithOneMessageAreTwoFindings) {
  const Path compiler =
      script("compiler",
             "spirv-dis \"$1\" | grep -q 'OpCopyMemory\\|DontFlatten' || exit 0\necho 'error: failed' >&2; exit 1");
  ASSERT_EQ(hunt("command=" + compiler.string() + " {in}", 6,
                 {shader(), "--kind", "add_copy_memory", "--kind", "set_selection_control"})
                .exit_status,
            2);
  std::set<std::string> titles;
  for (const hunt::Finding& finding : results().findings) titles.insert(finding.title());
  EXPECT_EQ(results().findings.size(), 2U);
  EXPECT_EQ(titles,
            (std::set<std::string>{"Valid input rejected with DontFlatten", "Valid input rejected with OpCopyMemory"}));
}

}  // namespace
}  // namespace morph::test
