#include "run/process/fork_server.h"

#include <gtest/gtest.h>

#include <array>

namespace morph::run {
namespace {

// sed opens its input as a stream, after it has read its script from a file.
class Forking : public testing::Test {
 protected:
  ProcessResult run_on(const std::string& text, const std::vector<std::string>& argv,
                       const ProcessLimits& limits = {}) {
    write_file(input, text);
    return servers.run(argv, input, limits);
  }
  ProcessResult sed(const std::string& commands, const std::string& text, const ProcessLimits& limits = {}) {
    write_file(script, commands);
    return run_on(text, {"sed", "-f", script, input}, limits);
  }

  ScratchFolder scratch;
  Path input = scratch.path() / "the input";
  Path script = scratch.path() / "script";
  ForkServers servers;
};

TEST_F(Forking, AProgramStartsOnceAndEachRunHasItsOwnInputAndEnd) {
  EXPECT_EQ(sed("s/a/b/\n/quit/q 3", "a1\n").out, "b1\n");
  const ProcessResult second = sed("s/a/c/", "quit a\n");
  EXPECT_EQ(second.out, "quit b\n");
  EXPECT_EQ(second.describe_end(), "exit status 3");
  EXPECT_TRUE(sed("", "a\n").succeeded());
}

TEST_F(Forking, ARunPastItsLimitIsStoppedAndTheNextStartsAnew) {
  EXPECT_TRUE(sed(":again\n/loop/b again", "a\n").succeeded());
  EXPECT_EQ(sed("", "loop\n", {.cpu_seconds = 0.05}).end, ProcessResult::End::CpuLimit);
  EXPECT_EQ(sed("s/loop/new/", "loop\n").out, "new\n");
}

TEST_F(Forking, ManyJobsFitUnderALowLimitOnOpenFiles) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = 64;
  setrlimit(RLIMIT_NOFILE, &files);
  write_file(input, "a\n");
  std::array<ForkServers, 12> jobs;
  for (ForkServers& job : jobs) EXPECT_EQ(job.run({"sed", "", input}, input, {}).out, "a\n");
}

TEST_F(Forking, AWrapperSeesEveryInput) {
  const auto wrapper = shell_command(R"(read -r line <"$1"; [ "$line" != bad ] || exit 4; exec sed "" "$1")", {input});
  EXPECT_EQ(run_on("good\n", wrapper).out, "good\n");
  EXPECT_EQ(run_on("bad\n", wrapper).describe_end(), "exit status 4");
}

}  // namespace
}  // namespace morph::run
