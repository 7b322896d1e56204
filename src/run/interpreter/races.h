#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "run/interpreter/program.h"

// Data races. Accesses by two invocations are ordered only if neither is private, the first was released before their
// workgroup met at a barrier, and the second was acquired after.
namespace morph::run::interpreter {

struct Clock {
  // Advances at each barrier and each workgroup.
  uint32_t now = 0;
  uint32_t workgroup_start = 0;

  void start_workgroup() { workgroup_start = ++now; }
};

enum class Access : uint8_t { Read, Write, AtomicRead, AtomicWrite };

// The memories that a fence can name, and the outputs that invocations share, which any barrier orders.
enum class Domain : uint8_t { Workgroup, Buffer, Image, Output };

struct Touch {
  Access access = Access::Read;
  Domain domain = Domain::Buffer;
  Sharing sharing = Sharing::Coherent;
};

// The accesses to one location that a later one could conflict with.
struct History {
  struct Entry {
    // 0 for none.
    uint32_t invocation = 0;
    uint32_t time = 0;
    uint32_t origin : 31 = 0;
    uint32_t is_private : 1 = 0;
    // The Fences::epoch that lists it.
    uint32_t epoch = 0;
  };

  // By Access.
  std::array<Entry, 4> last;
  // What the atomic writes that are not yet ordered have in common, or OpNop.
  uint32_t atomic_family = 0;

  const Entry& operator[](Access access) const { return last[static_cast<size_t>(access)]; }
};

// What one invocation has released and acquired in one Domain.
struct Fences {
  struct Unreleased {
    History::Entry* entry = nullptr;
    bool needs_flush = false;
  };

  std::vector<Unreleased> unreleased;
  // Unique in the run, and new after each release. 0 until it is needed.
  uint32_t epoch = 0;
  // The times of its last acquire, and of the last that also made writes visible.
  uint32_t acquired = 0;
  uint32_t refreshed = 0;
};

// Ends the run if the access races with an earlier one.
void record_access(History& history, Touch touch, const Op& op, Invocation& self);

// Invocations may write one shared output between two barriers, if they write the same value.
void record_output_write(History& history, bool is_same_value, const Op& op, Invocation& self);

// Whether another invocation's atomic access could have come in either order with this one, and one of them writes.
bool is_contended(const History& history, Touch touch, const Invocation& self);

// Records an atomic write. Gives whether the location's value now depends on the order of invocations. Writes of one
// family, other than OpNop, give the same value in any order.
bool record_atomic_write(History& history, Domain domain, spv::Op family, const Op& op, Invocation& self);

// The two halves of a fence with these memory semantics.
void release(Invocation& self, Word semantics);
void acquire(Invocation& self, Word semantics);
// For a whole workgroup, between the two.
void meet_at_barrier(std::span<Invocation* const> workgroup);

}  // namespace morph::run::interpreter
