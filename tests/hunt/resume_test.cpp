#include <fmt/format.h>

#include <algorithm>

#include "hunt/hunt_fixture.h"

namespace morph::test {
namespace {

class Resuming : public Hunt {
 protected:
  // The planted crash, with `signal` sent to the hunt at the compiler's nth run.
  std::string interrupting(int nth, const char* signal) const {
    return fmt::format("command=echo >>{0}; [ $(wc -l <{0}) != {1} ] || {{ kill -{2} $PPID; sleep 60; }}; {3}",
                       (scratch.path() / "runs").string(), nth, signal, planted("1").substr(8));
  }

  void expect_to_resume(const char* signal, const std::string& ending) const {
    const Arguments arguments = hunting(interrupting(8, signal), 5, {"--kind", "add_copy_memory"});
    EXPECT_EQ(morph(arguments).describe_end(), ending);
    ASSERT_EQ(results().findings.size(), 1U);
    EXPECT_FALSE(results().findings[0].shrunk);

    EXPECT_EQ(morph(arguments).exit_status, 2);
    ASSERT_EQ(results().findings.size(), 1U);
    EXPECT_TRUE(results().findings[0].shrunk);
    EXPECT_EQ(results().tallies.variants(), 5U);
    EXPECT_FALSE(std::filesystem::exists(folder / "unshrunk"));
  }

  void expect_refusal(const Arguments& arguments, const std::string& cause) const {
    const auto run = morph(arguments);
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_TRUE(contains(run.err, cause)) << run.err;
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  }
};

TEST_F(Resuming, AfterSigkillWhileShrinking) { expect_to_resume("KILL", "SIGKILL"); }

TEST_F(Resuming, AfterCtrlCWhileShrinking) { expect_to_resume("INT", "exit status 130"); }

TEST_F(Resuming, GoesOnFromTheSeedThatItReached) {
  hunt(planted("0"), 3);
  hunt(planted("0"), 7, {"--jobs", "2"});
  const hunt::Tallies in_two_runs = results().tallies;
  folder = scratch.path() / "at once";
  hunt(planted("0"), 7);
  EXPECT_EQ(in_two_runs.variants(), 7U);
  EXPECT_EQ(in_two_runs.steps_by_kind, results().tallies.steps_by_kind);
}

TEST_F(Resuming, ShardsSplitTheSeeds) {
  hunt(planted("0"), 6);
  const hunt::Tallies whole = results().tallies;
  Arguments report = {"report", "-o", scratch.path() / "merged"};
  for (const char* shard : {"1", "2"}) {
    folder = report.emplace_back(scratch.path() / shard);
    hunt(planted("0"), 3, {"--shard", fmt::format("{}/2", shard)});
  }
  EXPECT_EQ(morph(report).exit_status, 0);
  EXPECT_EQ(hunt::read_results(scratch.path() / "merged").tallies.steps_by_kind, whole.steps_by_kind);
}

TEST_F(Resuming, MergingRegroupsFindings) {
  const Path merged = scratch.path() / "merged";
  Arguments report = {"report", "-o", merged};
  for (const char* seed : {"1", "2"}) {
    folder = report.emplace_back(scratch.path() / seed);
    hunt(planted("1"), 3, {"--seed", seed, "--kind", "add_copy_memory"});
  }
  EXPECT_EQ(morph(report).exit_status, 2);
  report.push_back(merged);
  EXPECT_EQ(morph(report).exit_status, 2);
  expect_refusal({"report", merged, "-o", folder}, "holds a hunt");
  folder = merged;
  ASSERT_EQ(results().findings.size(), 1U);
  EXPECT_EQ(results().times_seen(results().findings[0]), 6U);
  EXPECT_EQ(morph({"recheck", merged}).exit_status, 2);
}

TEST_F(Resuming, RefusesAnotherHuntsFolder) {
  hunt(planted("0"), 1);
  expect_refusal(hunting(planted("0"), 1, {"--seed", "2"}), "--seed 1");
  expect_refusal(hunting(planted("0"), 1, {"--shard", "1/2"}), "--shard");
  expect_refusal(hunting(planted("1"), 1), "a hunt on command=");
  const hunt::ResultsLock lock(folder);
  expect_refusal(hunting(planted("0"), 1), "another hunt is using it");
}

TEST_F(Resuming, RefusesANewerFormat) {
  hunt(planted("0"), 1);
  // SQLite keeps user_version in bytes 60 to 63.
  std::string store = read_file(folder / hunt::kStoreName, kMaxTextBytes);
  ++store[63];
  write_file(folder / hunt::kStoreName, store);
  expect_refusal(hunting(planted("0"), 1), "newer than this release");
}

TEST_F(Resuming, BadArgumentsGetOneLineAndNoFolder) {
  expect_refusal(hunting("gcc", 1), "'gcc' is not a target");
  expect_refusal(hunting("command=true", 1), "needs {in}");
  expect_refusal(hunting("spirv-opt=/no/such", 1), "/no/such");
  expect_refusal(hunting(planted("0"), 1, {"/no/such.spv"}), "/no/such.spv");
  expect_refusal(hunting(planted("0"), 1, {"--time", "10 minutes"}), "--time");
  expect_refusal(hunting(planted("0"), 1, {"--shard", "3/2"}), "--shard");
  expect_refusal(hunting(planted("0"), 1, {"--jobs", "0"}), "--jobs");
  expect_refusal(hunting(planted("0"), 1, {"--junit", "/no/such/junit.xml"}), "/no/such");
  const Path config = scratch.path() / "config.json";
  write_file(config, R"({"targets": [{"target": "spirv-opt", "timout": 3}]})");
  expect_refusal(hunting(planted("0"), 1, {"--config", config}), "unknown key \"timout\"");
  write_file(config, R"({"targets": [{"target": "spirv-opt", "name": "../up"}]})");
  expect_refusal(hunting(planted("0"), 1, {"--config", config}), "'../up'");
  expect_refusal({"recheck", folder}, "not a hunt's results");
  EXPECT_FALSE(std::filesystem::exists(folder));
}

}  // namespace
}  // namespace morph::test
