#include "run/interpreter/races.h"

#include <fmt/format.h>

#include "run/interpreter/machine.h"

namespace morph::run::interpreter {
namespace {

constexpr uint32_t kSeveralInvocations = ~uint32_t{0};
// By Domain.
constexpr std::array<Word, 3> kDomainSemantics = {spv::MemorySemanticsWorkgroupMemoryMask,
                                                  spv::MemorySemanticsUniformMemoryMask,
                                                  spv::MemorySemanticsImageMemoryMask};
constexpr Word kBothWays =
    Word{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsSequentiallyConsistentMask;

// Whether no barrier separates it from the present, as this access sees it.
bool is_pending(const History::Entry& entry, Touch touch, const Invocation& self) {
  const Machine& machine = self.machine;
  if (entry.invocation == 0) return false;
  if (entry.is_private != 0 || touch.sharing == Sharing::Private) return true;
  // GLSL's coherent reads need no fence of their own.
  uint32_t seen = machine.clock.now;
  if (machine.program.has_vulkan_memory_model && touch.domain != Domain::Output) {
    const Fences& fences = self.fences[static_cast<size_t>(touch.domain)];
    seen = touch.access == Access::Read && touch.sharing == Sharing::NonPrivate ? fences.refreshed : fences.acquired;
  }
  return entry.time >= seen || entry.time < machine.clock.workgroup_start;
}

bool is_concurrent(const History::Entry& entry, Touch touch, const Invocation& self) {
  return entry.invocation != self.serial && is_pending(entry, touch, self);
}

constexpr bool writes(Access access) { return access == Access::Write || access == Access::AtomicWrite; }

constexpr bool conflict(Access a, Access b) {
  return (writes(a) || writes(b)) && (a < Access::AtomicRead || b < Access::AtomicRead);
}

[[noreturn]] void report_race(const History::Entry& earlier, const Op& op, const Invocation& self) {
  const Cause cause = self.may_have_acquired ? Cause::PossibleRace : Cause::Race;
  self.machine.stop(cause, op.origin,
                    fmt::format("{} with {}", cause_words(cause), self.machine.describe(earlier.origin)));
}

void list_as_unreleased(History::Entry& entry, Touch touch, Invocation& self) {
  Machine& machine = self.machine;
  // GLSL's barrier() orders shared variables whatever its semantics say.
  const bool needs_no_fence =
      touch.domain == Domain::Output || (touch.domain == Domain::Workgroup && !machine.program.has_vulkan_memory_model);
  if (needs_no_fence || touch.sharing == Sharing::Private || !machine.program.has_barriers) return;
  Fences& fences = self.fences[static_cast<size_t>(touch.domain)];
  if (fences.epoch == 0) fences.epoch = ++machine.fence_epochs;
  if (std::exchange(entry.epoch, fences.epoch) == fences.epoch) return;
  fences.unreleased.push_back({&entry, touch.access == Access::Write && touch.sharing == Sharing::NonPrivate});
}

}  // namespace

void record_access(History& history, Touch touch, const Op& op, Invocation& self) {
  for (size_t other = 0; other < history.last.size(); ++other) {
    const History::Entry& entry = history.last[other];
    if (conflict(touch.access, static_cast<Access>(other)) && is_concurrent(entry, touch, self)) {
      report_race(entry, op, self);
    }
  }
  History::Entry& own = history.last[static_cast<size_t>(touch.access)];
  const Clock& clock = self.machine.clock;
  if (is_concurrent(own, touch, self)) {
    own.invocation = kSeveralInvocations;
    if (own.time >= clock.workgroup_start) own.time = clock.now;
  } else {
    own.invocation = self.serial;
    own.time = clock.now;
    own.origin = op.origin & INT32_MAX;
  }
  if (touch.sharing == Sharing::Private) own.is_private = 1;
  list_as_unreleased(own, touch, self);
}

void record_output_write(History& history, bool is_same_value, const Op& op, Invocation& self) {
  const Touch touch{Access::AtomicWrite, Domain::Output};
  if (!is_same_value && is_contended(history, touch, self)) report_race(history[Access::AtomicWrite], op, self);
  record_access(history, touch, op, self);
}

bool is_contended(const History& history, Touch touch, const Invocation& self) {
  return is_concurrent(history[Access::AtomicWrite], touch, self) ||
         (writes(touch.access) && is_concurrent(history[Access::AtomicRead], touch, self));
}

bool record_atomic_write(History& history, Domain domain, spv::Op family, const Op& op, Invocation& self) {
  const Touch touch{Access::AtomicWrite, domain};
  const History::Entry& earlier = history[Access::AtomicWrite];
  const bool has_rival = is_concurrent(earlier, touch, self);
  history.atomic_family = !is_pending(earlier, touch, self) || history.atomic_family == family ? family : spv::OpNop;
  record_access(history, touch, op, self);
  return has_rival && history.atomic_family == spv::OpNop;
}

void release(Invocation& self, Word semantics) {
  const bool is_legacy = !self.machine.program.has_vulkan_memory_model;
  if (!is_legacy && (semantics & (kBothWays | spv::MemorySemanticsReleaseMask)) == 0) return;
  const bool flushes = (semantics & spv::MemorySemanticsMakeAvailableMask) != 0;
  for (size_t domain = 0; domain < self.fences.size(); ++domain) {
    if ((semantics & kDomainSemantics[domain]) == 0) continue;
    Fences& fences = self.fences[domain];
    std::erase_if(fences.unreleased, [&](const Fences::Unreleased& access) { return flushes || !access.needs_flush; });
    fences.epoch = 0;
  }
}

void acquire(Invocation& self, Word semantics) {
  if ((semantics & (kBothWays | spv::MemorySemanticsAcquireMask)) == 0) return;
  for (size_t domain = 0; domain < self.fences.size(); ++domain) {
    if ((semantics & kDomainSemantics[domain]) == 0) continue;
    Fences& fences = self.fences[domain];
    fences.acquired = self.machine.clock.now;
    if ((semantics & spv::MemorySemanticsMakeVisibleMask) != 0) fences.refreshed = fences.acquired;
  }
}

// An access that has not been released counts as made after the barrier.
void meet_at_barrier(std::span<Invocation* const> workgroup) {
  Machine& machine = workgroup[0]->machine;
  ++machine.clock.now;
  for (const Invocation* invocation : workgroup) {
    for (const Fences& fences : invocation->fences) {
      machine.fuel -= static_cast<int64_t>(fences.unreleased.size() / 8);
      for (const Fences::Unreleased& access : fences.unreleased) {
        if (access.entry->time >= machine.clock.workgroup_start) access.entry->time = machine.clock.now;
      }
    }
  }
}

}  // namespace morph::run::interpreter
