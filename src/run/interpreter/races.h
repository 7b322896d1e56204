#pragma once

#include <array>
#include <cstdint>

#include "run/interpreter/program.h"

// Data races. Accesses by two invocations are ordered only if their workgroup met at a barrier in between.
namespace morph::run::interpreter {

struct Clock {
  // Advances at each barrier and each workgroup.
  uint32_t now = 0;
  uint32_t workgroup_start = 0;

  void start_workgroup() { workgroup_start = ++now; }
};

enum class Access : uint8_t { Read, Write, AtomicRead, AtomicWrite };

// The accesses to one location that a later one could conflict with.
struct History {
  struct Entry {
    // 0 for none.
    uint32_t invocation = 0;
    uint32_t time = 0;
    uint32_t origin = 0;
  };

  // By Access.
  std::array<Entry, 4> last;
  // What the atomic writes that are not yet ordered have in common, or OpNop.
  uint32_t atomic_family = 0;
};

// Ends the run if the access races with an earlier one.
void record_access(History& history, Access access, const Clock& clock, const Op& op, const Invocation& self);

// The same for an atomic write. Gives whether the location's value now depends on the order of invocations. Writes of
// one family, other than OpNop, give the same value in any order.
bool record_atomic_write(History& history, spv::Op family, const Clock& clock, const Op& op, const Invocation& self);

}  // namespace morph::run::interpreter
