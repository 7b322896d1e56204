#pragma once

#include <atomic>

// Lets a hunt or a shrink end in good order at Ctrl-C, SIGTERM or SIGHUP.
namespace morph::cli {

// From now on those signals only set the flag.
const std::atomic<bool>& catch_interrupts();

// The shell's status for the signal that was caught, or 0 if there was none.
int interrupt_status();

}  // namespace morph::cli
