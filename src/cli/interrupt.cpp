#include "cli/interrupt.h"

#include <csignal>

namespace morph::cli {
namespace {

// A signal handler can reach nothing else.
std::atomic<bool> was_interrupted;
std::atomic<int> caught_signal;

void note_interrupt(int signal) {
  caught_signal = signal;
  was_interrupted = true;
}

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note_interrupt);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, note_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  return was_interrupted;
}

int interrupt_status() { return was_interrupted ? 128 + caught_signal : 0; }

}  // namespace morph::cli
