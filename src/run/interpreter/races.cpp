#include "run/interpreter/races.h"

#include <fmt/format.h>

#include "run/interpreter/machine.h"

namespace morph::run::interpreter {
namespace {

constexpr uint32_t kSeveralInvocations = ~uint32_t{0};

// Whether no barrier separates it from the present.
bool is_pending(const History::Entry& entry, const Clock& clock) {
  return entry.invocation != 0 && (entry.time == clock.now || entry.time < clock.workgroup_start);
}

bool is_concurrent(const History::Entry& entry, const Clock& clock, const Invocation& self) {
  return entry.invocation != self.serial && is_pending(entry, clock);
}

constexpr bool conflict(Access a, Access b) {
  const auto writes = [](Access access) { return access == Access::Write || access == Access::AtomicWrite; };
  return (writes(a) || writes(b)) && (a < Access::AtomicRead || b < Access::AtomicRead);
}

[[noreturn]] void report_race(const History::Entry& earlier, const Op& op, const Invocation& self) {
  const std::string other = self.machine.describe(earlier.origin);
  if (!self.may_have_acquired) self.undefined_behaviour(op, fmt::format("a data race with {}", other));
  self.machine.stop(Status::Inconclusive, fmt::format("only atomics or subgroups could prevent a race with {}", other),
                    op.origin);
}

}  // namespace

void record_access(History& history, Access access, const Clock& clock, const Op& op, const Invocation& self) {
  for (size_t other = 0; other < history.last.size(); ++other) {
    const History::Entry& entry = history.last[other];
    if (conflict(access, static_cast<Access>(other)) && is_concurrent(entry, clock, self)) report_race(entry, op, self);
  }
  History::Entry& own = history.last[static_cast<size_t>(access)];
  if (is_concurrent(own, clock, self)) {
    own.invocation = kSeveralInvocations;
  } else {
    own = {self.serial, clock.now, op.origin};
  }
}

bool record_atomic_write(History& history, spv::Op family, const Clock& clock, const Op& op, const Invocation& self) {
  const History::Entry& earlier = history.last[static_cast<size_t>(Access::AtomicWrite)];
  const bool is_contended = is_concurrent(earlier, clock, self);
  history.atomic_family = !is_pending(earlier, clock) || history.atomic_family == family ? family : spv::OpNop;
  record_access(history, Access::AtomicWrite, clock, op, self);
  return is_contended && history.atomic_family == spv::OpNop;
}

}  // namespace morph::run::interpreter
