#include <gtest/gtest.h>

#include "hunt/report/markup.h"
#include "hunt/results/grouping.h"
#include "hunt/targets/judge.h"
#include "hunt/text/text.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace morph::hunt {
namespace {

std::string crash_signature(std::vector<std::string> frames, const std::string& log = "") {
  Observation seen;
  seen.frames = std::move(frames);
  seen.log = log;
  judge_crash(seen, "SIGSEGV");
  return seen.signature;
}

TEST(Signatures, MessagesLoseTheirParticulars) {
  EXPECT_EQ(generalised("ID '12[%x]' defined in block '7[%7]' does not dominate its use %9 = OpIAdd %1 %12 %2"),
            "ID # defined in block # does not dominate its use");
  EXPECT_EQ(generalised("error: /tmp/a-1/in.spv:40: bad pointer 0x7ffe12 in %a, %b, %c OpStore %1 %2"),
            "error: #:#: bad pointer # in #");
  EXPECT_EQ(generalised("OpPhi's number of incoming blocks (2) is wrong"),
            "OpPhi's number of incoming blocks (#) is wrong");
  EXPECT_EQ(fixed_phrase("ID # defined in block #"), " defined in block ");
}

TEST(Signatures, ACrashHasItsTopThreeFramesOutsideTheRuntime) {
  EXPECT_EQ(crash_signature({"_ZSt9terminatev", "_ZNK3opt4Pass3RunEi", "b", "c", "d"}, "warning: 3 loops\n"),
            "SIGSEGV in opt::Pass::Run < b < c");
}

TEST(Signatures, ARecursionIsTheSameWhereverTheStackRanOut) {
  EXPECT_EQ(crash_signature({"leaf", "f", "g", "f", "g", "f", "g"}), crash_signature({"g", "f", "g", "f", "g", "f"}));
}

TEST(Signatures, WrongResultsAreOneBugIfOneHasTheOthersKinds) {
  const auto with = [](std::vector<std::string> kinds, const char* pass = "") {
    Finding finding;
    finding.verdict = Verdict::WrongResult;
    finding.shrunk = true;
    finding.kinds = std::move(kinds);
    finding.pass = pass;
    return finding;
  };
  EXPECT_TRUE(are_one_bug(with({"a"}), with({"a", "b"})));
  EXPECT_FALSE(are_one_bug(with({"a", "c"}), with({"a", "b"})));
  EXPECT_FALSE(are_one_bug(with({}), with({"a"})));
  EXPECT_TRUE(are_one_bug(with({}, "ccp"), with({"a"}, "ccp")));
  EXPECT_FALSE(are_one_bug(with({"a"}, "ccp"), with({"a"}, "vector-dce")));
}

TEST(Signatures, ADonatedFunctionStandsForWhatItBrings) {
  const auto hang = [](const char* kind, const std::string& line) {
    Finding finding;
    finding.verdict = Verdict::Hang;
    finding.shrunk = true;
    finding.kinds = {kind};
    const std::string original = "OpLoopMerge %1 %2 None\n";
    finding.novelties = novelties_of(assemble(original + line, "", "spv1.3"), assemble(original, "", "spv1.3"));
    return finding;
  };
  const Finding hinted = hang("set_loop_control", "OpLoopMerge %3 %4 Unroll OpName %3 \"A Name\"");
  const Finding donated = hang("add_function", "OpLoopMerge %3 %4 Unroll|DependencyInfinite OpName %3 \"\" OpKill");
  EXPECT_EQ(hinted.novelties, (std::vector<std::string>{"OpName", "Unroll"}));
  EXPECT_TRUE(are_one_bug(donated, hinted));
  EXPECT_TRUE(is_simpler(hinted, donated));
  EXPECT_FALSE(are_one_bug(hang("add_function", "OpKill"), hinted));
  EXPECT_FALSE(are_one_bug(donated, hang("split_block", "")));
  EXPECT_FALSE(are_one_bug(hang("replace_branch_from_dead_block_with_exit", "OpKill"), hang("replace_kill", "OpKill")));
}

TEST(Signatures, AnUndefinedIdIsOneFaultHoweverItIsUsed) {
  const auto invalid = [](const char* signature, const char* pass) {
    Finding finding;
    static_cast<Symptom&>(finding) = {Verdict::InvalidOutput, signature};
    finding.shrunk = true;
    finding.pass = pass;
    return finding;
  };
  const Finding plain = invalid("ID # has not been defined", "ccp");
  EXPECT_TRUE(are_one_bug(plain, invalid("The following forward referenced IDs have not been defined: #", "ccp")));
  EXPECT_FALSE(are_one_bug(plain, invalid("ID # has not been defined", "vector-dce")));
  EXPECT_FALSE(are_one_bug(plain, invalid("ID # defined in block # does not dominate its use", "ccp")));
}

TEST(HuntText, IsEscapedForEachPlaceThatItGoes) {
  EXPECT_EQ(printable("\033[31mred\033[0m\a \xff"), "red \xEF\xBF\xBD");
  EXPECT_EQ(escaped("<a b='\"'>&\x01"), "&#60;a b=&#39;&#34;&#39;&#62;&#38;");
  const std::string hostile = "it's $(echo no) `echo no` \"\n*";
  EXPECT_EQ(run::run_process(run::shell_command("printf %s " + shell_word(hostile))).out, hostile);
  EXPECT_EQ(side_by_side("-<i>\n+<b>\n").find("<b>"), std::string::npos);
}

TEST(HuntConfig, TheExampleLoads) {
  const auto targets = read_config(test::source_folder() / "examples" / "targets.json", {});
  ASSERT_EQ(targets.size(), 5U);
  EXPECT_EQ(targets[3].environment.at("RADV_FORCE_FAMILY"), "navi21");
}

}  // namespace
}  // namespace morph::hunt
