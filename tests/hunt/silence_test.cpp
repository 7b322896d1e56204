// Ways in which a hunt could pass, or stop, without saying what it knows.

#include <fmt/format.h>

#include "hunt/hunt_fixture.h"
#include "hunt/text/text.h"

namespace morph::test {
namespace {

class NeverSilent : public Hunt {
 protected:
  Arguments hunt_with_two_findings() const {
    Arguments arguments =
        hunting(planted("13"), 12, {"--steps", "6", "--kind", "add_copy_memory", "--kind", "adjust_branch_weights"});
    EXPECT_EQ(morph(arguments).exit_status, 2);
    EXPECT_EQ(results().findings.size(), 2U);
    return arguments;
  }

  void expect_all_to_work(const Arguments& hunt, const std::string& warning, const std::string& finding) const {
    for (const Arguments& command : {Arguments{"report", folder}, Arguments{"recheck", folder}, hunt}) {
      const auto run = morph(command);
      EXPECT_EQ(run.exit_status, 2) << run.err;
      EXPECT_TRUE(contains(run.err, warning)) << run.err;
      EXPECT_TRUE(contains(run.out, finding)) << run.out;
    }
  }
};

TEST_F(NeverSilent, ATruncatedStoreLosesOnlyTheCounts) {
  const Arguments arguments = hunt_with_two_findings();
  const std::string name = results().findings[1].name;
  for (const uintmax_t size : {5000U, 0U}) {
    std::filesystem::resize_file(folder / hunt::kStoreName, size);
    expect_all_to_work(arguments, "counts are lost", name);
    EXPECT_EQ(results().findings.size(), 2U);
    EXPECT_TRUE(results().damage.empty());
  }
}

TEST_F(NeverSilent, ADamagedFindingLeavesTheOthersUsable) {
  const Arguments arguments = hunt_with_two_findings();
  const hunt::Results before = results();
  const Path record = before.folder_of(before.findings[0]) / "finding.json";
  std::filesystem::resize_file(record, 100);
  expect_all_to_work(arguments, record.string(), before.findings[1].name);
}

TEST_F(NeverSilent, AConfirmedHangCountsBeforeItIsShrunk) {
  const std::string stops_once_confirmed = fmt::format("command=[ ! -d {} ] || {{ kill -INT $PPID; sleep 60; }}; {}",
                                                       hunt::shell_word(folder / "unshrunk"), planted("5").substr(8));
  hunt(stops_once_confirmed, 3, {"--kind", "set_loop_control", "--steps", "10", "--timeout", "0.1"});
  ASSERT_EQ(results().findings.size(), 1U);
  EXPECT_FALSE(results().findings[0].shrunk);
  EXPECT_EQ(morph({"report", folder}).exit_status, 2);
}

TEST_F(NeverSilent, ATargetThatIsNotFoundFailsTheHuntBesideOneThatWorks) {
  const Path junit = scratch.path() / "junit.xml";
  const auto run = hunt(planted("0"), 2, {"--target", "command=/no/such/compiler {in}", "--junit", junit});
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_TRUE(contains(run.err, "command-2 was not tested")) << run.err;
  EXPECT_TRUE(contains(read_file(junit, kMaxTextBytes), R"(errors="1")"));
  EXPECT_EQ(morph({"report", folder}).exit_status, 1);
}

TEST_F(NeverSilent, TheSummarySaysWhyTestsGotNoVerdict) {
  const auto run = hunt(fmt::format("command=cmp -s {{in}} {} || {{ echo 'error: too many registers' >&2; exit 1; }}",
                                    hunt::shell_word(shader())),
                        2);
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_TRUE(contains(run.out, "No verdict for 2 variants:\n       2 a stated limit: error: too many registers"))
      << run.out;
}

TEST_F(NeverSilent, AMessageThatVariesBetweenRunsStillRepeats) {
  const Path compiler = script("compiler", "cmp -s \"$1\" " + hunt::shell_word(shader()) +
                                               " && exit 0\n"
                                               "printf 'job %s failed to allocate registers\\302\\2332J\\n' $(mktemp "
                                               "-u XXXXXXXXXX | tr 0-9 g-p) >&2; exit 1");
  const auto run = hunt("command=" + compiler.string() + " {in}", 3, {"--steps", "2"});
  ASSERT_EQ(run.exit_status, 2) << run.out;
  ASSERT_EQ(results().findings.size(), 1U);
  const hunt::Finding finding = results().findings[0];
  EXPECT_EQ(finding.signature, "job <any> failed to allocate registers");
  EXPECT_EQ(results().times_seen(finding), 3U);
  EXPECT_EQ(run::run_process({folder / finding.place() / "reproduce.sh"}).exit_status, 0);
  EXPECT_FALSE(contains(run.out + run.err + text_of(finding, "issue.md"), "\xC2\x9B"));
}

TEST_F(NeverSilent, OneSlurmTaskCanBeSubmittedAgain) {
  const auto task = [&](const char* count, const char* highest, const char* variants) {
    return shell(
        R"(cd "$1"; export SLURM_ARRAY_TASK_ID=7 SLURM_ARRAY_TASK_COUNT=$2 SLURM_ARRAY_TASK_MAX=$3; shift 3; exec sh "$@")",
        {scratch.path(), count, highest, source_folder() / "examples/slurm-hunt.sh", shader(), "--target", planted("0"),
         "--steps", "5", "--variants", variants});
  };
  EXPECT_TRUE(contains(task("1", "7", "1").err, "SHARDS"));
  EXPECT_EQ(task("12", "12", "1").exit_status, 0);
  EXPECT_EQ(task("1", "7", "2").exit_status, 0);
  const hunt::Tallies tallies = hunt::read_results(scratch.path() / "shards/7").tallies;
  EXPECT_EQ(tallies.shard, "7/12");
  EXPECT_EQ(tallies.variants(), 2U);
}

}  // namespace
}  // namespace morph::test
