// The library that a hunt preloads into a compiler, so that a crash prints its stack even in a stripped build.

#include "run/process/crash_stack.h"

#include <array>

namespace {

std::array<char, morph::run::kSignalStackBytes> handler_stack;

[[gnu::constructor]] void install_handler() { morph::run::print_stack_on_crash(handler_stack); }

}  // namespace
