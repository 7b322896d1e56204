// The library that makes a compiler start once for many inputs. See run/process/fork_server.h.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "run/process/fork_protocol.h"

namespace {

using namespace morph::run;

const char* awaited_path = nullptr;
const char* last_path = nullptr;
void* last_stream = nullptr;

// A wrapper may look at the input before it starts the real compiler, so only the first program is ever stopped.
[[gnu::constructor]] void take_awaited_path() {
  awaited_path = std::getenv(kForkAtVariable);
  unsetenv(kForkAtVariable);
}

int open_pipe_in(const char* variable, int mode) {
  const char* path = std::getenv(variable);
  return path != nullptr ? open(path, mode | O_CLOEXEC) : -1;
}

// Returns in each child.
void serve() {
  awaited_path = nullptr;
  last_path = std::getenv(kForkUntilVariable);
  const int requests = open_pipe_in(kForkRequestsVariable, O_RDONLY);
  const int replies = open_pipe_in(kForkRepliesVariable, O_WRONLY);
  // Whatever goes wrong, going on as the only child is an ordinary run.
  for (char request = 0; replies >= 0 && read(requests, &request, 1) == 1;) {
    const int child = fork();
    if (child <= 0) return;
    ForkEnd end;
    if (wait4(child, &end.status, 0, &end.usage) != child || write(replies, &end, sizeof end) != sizeof end) return;
  }
}

bool is_same(const char* path, const char* other) { return other != nullptr && std::strcmp(path, other) == 0; }

void* open_stream(const char* function, const char* path, const char* mode) {
  if (is_same(path, awaited_path)) serve();
  void* stream = reinterpret_cast<void* (*)(const char*, const char*)>(dlsym(RTLD_NEXT, function))(path, mode);
  if (is_same(path, last_path)) last_stream = stream;
  return stream;
}

}  // namespace

// C's and C++'s streams are opened and closed through these.
extern "C" {
[[gnu::visibility("default")]] void* stop_at_fopen(const char* path, const char* mode) asm("fopen");
[[gnu::visibility("default")]] void* stop_at_fopen64(const char* path, const char* mode) asm("fopen64");
[[gnu::visibility("default")]] int end_at_fclose(void* stream) asm("fclose");

void* stop_at_fopen(const char* path, const char* mode) { return open_stream("fopen", path, mode); }
void* stop_at_fopen64(const char* path, const char* mode) { return open_stream("fopen64", path, mode); }

int end_at_fclose(void* stream) {
  const int error = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "fclose"))(stream);
  if (stream == last_stream && error == 0) _exit(0);
  return error;
}
}
