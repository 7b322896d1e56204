#include <gtest/gtest.h>

#include "hunt/report/markup.h"
#include "hunt/results/finding.h"
#include "hunt/targets/judge.h"
#include "hunt/text.h"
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
