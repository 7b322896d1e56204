#pragma once

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>
#include <string_view>

// Has a process print its own stack when it crashes. It is all inline, since crash-stack.so links nothing of ours.
namespace morph::run {

// On standard error, before the stack.
constexpr std::string_view kStackMarker = "\nspirv-morph worker stack:\n";
constexpr size_t kSignalStackBytes = 256 * 1024UL;

inline void print_stack_and_die(int signal) {
  constexpr int kHandlerFrames = 2;
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), frames.size());
  if (write(STDERR_FILENO, kStackMarker.data(), kStackMarker.size()) > 0 && count > kHandlerFrames) {
    backtrace_symbols_fd(frames.data() + kHandlerFrames, count - kHandlerFrames, STDERR_FILENO);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

// The handler has a stack of its own, for compilers that recurse without end.
inline void print_stack_on_crash(std::span<char> handler_stack) {
  // The first call loads the unwinder, which is not safe once the heap is damaged.
  void* frame = nullptr;
  backtrace(&frame, 1);
  const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = print_stack_and_die;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP}) sigaction(signal, &action, nullptr);
}

}  // namespace morph::run
