#include "run/process/process.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/error.h"

namespace morph::run {
namespace {

using ProcessEnd = ProcessResult::End;

TEST(Process, GivesStatusAndBothStreams) {
  const auto result =
      run_process(shell_command("echo \"$1 $GREETED\"; echo oops >&2; exit 3", {"a; $b"}), {}, {{"GREETED", "you"}});
  EXPECT_EQ(result.describe_end(), "exit status 3");
  EXPECT_EQ(result.out, "a; $b you\n");
  EXPECT_EQ(result.err, "oops\n");
  EXPECT_GT(result.peak_bytes, 0U);
}

TEST(Process, NamesTheSignal) { EXPECT_EQ(run_process(shell_command("kill -SEGV $$")).describe_end(), "SIGSEGV"); }

TEST(Process, ACommandThatCannotStartIsAnError) {
  EXPECT_THROW(run_process({"/no/such/program"}), Error);
  EXPECT_THROW(run_process({}), Error);
}

TEST(Process, LongOutputLosesItsMiddle) {
  const auto result = run_process({"seq", "100000"}, {.output_bytes = 14});
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.out, "1\n2\n3\n4100000\n");
}

TEST(Process, LimitsCoverDescendants) {
  EXPECT_EQ(run_process({"sleep", "600"}, {.wall_seconds = 0.05}).end, ProcessEnd::WallLimit);
  const auto busy = run_process(shell_command("(while :; do :; done) & wait"), {.cpu_seconds = 0.05});
  EXPECT_EQ(busy.end, ProcessEnd::CpuLimit);
  EXPECT_GT(busy.cpu_seconds, 0.05);
  const auto greedy =
      run_process(shell_command("(head -c 40000000 /dev/zero; sleep 600) | tail"), {.memory_bytes = 20 * kMebibyte});
  EXPECT_EQ(greedy.end, ProcessEnd::MemoryLimit);
  const std::atomic<bool> cancel = true;
  EXPECT_EQ(run_process({"sleep", "600"}, {.cancel = &cancel}).end, ProcessEnd::Cancelled);
}

// The grandchild holds a named pipe open, so the pipe hangs up when it dies.
TEST(Process, NothingOutlivesAKilledParent) {
  const ScratchFolder folder;
  const Path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const FileDescriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  EXPECT_EXIT(run_process(shell_command("exec >\"$1\"; sleep 600 & kill -KILL $PPID; wait", {pipe})),
              testing::KilledBySignal(SIGKILL), "");
  pollfd watched{reader.get(), POLLIN, 0};
  ASSERT_EQ(poll(&watched, 1, 60'000), 1);
  EXPECT_EQ(watched.revents, POLLHUP);
}

TEST(Process, ThreadsKeepTheirOutputsApart) {
  std::array<std::string, 8> outputs;
  std::vector<std::thread> threads;
  for (size_t index = 0; index < outputs.size(); ++index) {
    threads.emplace_back([&outputs, index] { outputs[index] = run_process({"echo", std::to_string(index)}).out; });
  }
  for (std::thread& thread : threads) thread.join();
  for (size_t index = 0; index < outputs.size(); ++index) EXPECT_EQ(outputs[index], fmt::format("{}\n", index));
}

TEST(Process, FindsProgramsOnPath) {
  EXPECT_EQ(find_program("sh").value_or("").filename(), "sh");
  EXPECT_FALSE(find_program("no-such-program"));
}

}  // namespace
}  // namespace morph::run
