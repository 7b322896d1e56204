#include "run/interpreter/openness.h"

#include <algorithm>

namespace morph::run::interpreter {
namespace {

constexpr size_t kMostExtents = size_t{1} << 20;

void open_part(std::vector<Cause>& open, size_t size, Extent part, Cause cause) {
  open.resize(size);
  for (size_t at = part.begin; at < std::min<uint64_t>(part.end, size); ++at) open[at] = std::max(open[at], cause);
}

// Shared memory stays open, since the other write could also have come later.
void open_buffers(Machine& machine, Extent extent, Cause cause) {
  if (!machine.opened_buffers.insert(extent).second) return;
  const uint64_t end = std::min(extent.end, machine.memories.size() * kMemoryStride);
  for (uint64_t start = extent.begin - offset_of(extent.begin); start < end; start += kMemoryStride) {
    Memory& memory = machine.memory_at(start);
    if (!memory.is_writable) continue;
    open_part(memory.open, memory.contents.bytes.size(), {std::max(extent.begin, start) - start, end - start}, cause);
  }
}

void open_extent(Invocation& self, Space space, Extent extent, Cause cause) {
  Machine& machine = self.machine;
  if (space != Space::Buffer) machine.fuel -= static_cast<int64_t>((extent.end - extent.begin) / 8);
  // On the other path, an atomic there could have had a rival.
  if (const auto trusted = machine.trusted_atomics.lower_bound(extent.begin);
      space != Space::Own && trusted != machine.trusted_atomics.end() && *trusted < extent.end) {
    machine.hindsight.doubts_atomics = machine.hindsight.has_learnt = true;
  }
  if (space == Space::Own) {
    for (Cell& cell : std::span(self.cells + extent.begin, self.cells + extent.end)) {
      cell = depending_on(cell, inexact_mark(cause));
    }
  } else if (space == Space::Workgroup) {
    open_part(machine.open_workgroup_cells, machine.workgroup_cells.size(), extent, cause);
  } else if (!self.is_helper) {
    open_buffers(machine, extent, cause);
  }
}

}  // namespace

void taint_everything(Invocation& self, Cause cause) {
  self.taint = std::max(self.taint, cause);
  if (!self.is_helper) self.machine.taint = std::max(self.machine.taint, cause);
}

// A region holds all those that start inside it, so only the outermost counts.
void take_inexact_branch(const Op& op, Invocation& self, Cause cause) {
  self.machine.trace.has_open_flow = true;
  self.machine.trace.has_flow_on_bits |= cause == Cause::Bits;
  if (self.region != nullptr || self.is_tainted()) return;
  const Region& region = self.machine.regions->after(op.origin);
  if (region.is_boundless) return taint_everything(self, cause);
  self.region = &region;
  self.region_cause = cause;
  for (const Space space : {Space::Workgroup, Space::Buffer}) {
    for (const Extent extent : region.written[static_cast<size_t>(space)]) open_extent(self, space, extent, cause);
  }
}

void leave_region(Invocation& self) {
  const Region& region = *std::exchange(self.region, nullptr);
  for (const Extent extent : region.written[static_cast<size_t>(Space::Own)]) {
    open_extent(self, Space::Own, extent, self.region_cause);
  }
}

Mark pointer_within(Machine& machine, Extent extent, Cause cause) {
  if (machine.extents.size() >= kMostExtents) return inexact_mark(cause);
  const auto [entry, is_new] = machine.extent_numbers.emplace(extent, machine.extents.size());
  if (is_new) machine.extents.push_back(extent);
  return inexact_mark(cause) | entry->second << kPayloadShift;
}

void open_pointee(Invocation& self, Space space, Mark pointer) {
  self.machine.trace.has_open_flow = true;
  self.machine.trace.has_flow_on_bits |= cause_of(pointer) == Cause::Bits;
  if (payload_of(pointer) == 0) return taint_everything(self, cause_of(pointer));
  open_extent(self, space, self.machine.extents[payload_of(pointer)], cause_of(pointer));
}

}  // namespace morph::run::interpreter
