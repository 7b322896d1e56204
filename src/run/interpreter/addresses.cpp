#include "run/interpreter/addresses.h"

#include <cstring>

#include "base/random.h"
#include "run/comparison/compare.h"
#include "run/inputs/addresses.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/written.h"

namespace morph::run::interpreter {
namespace {

// An address below it is a member of what a null points at.
constexpr uint64_t kNearNull = 1 << 16;

// d is the alignment.
Cell pointer_at_address(const Op& op, const Invocation& self, const Cell& address) {
  Machine& machine = self.machine;
  if (is_undefined(address.mark)) return address;
  if (machine.address_starts.empty())
    machine.stop(Cause::NotSupplied, op.origin, "the inputs lack the memory that is used");
  for (uint64_t number = 0; number < machine.address_starts.size(); ++number) {
    const uint64_t offset = address.bits - machine.address_starts[number];
    if (offset >= machine.memories[number].contents.bytes.size()) continue;
    if (offset % op.d != 0) return {0, 0, self.fault(op, Cause::Index, "a misaligned address")};
    const Extent whole{number * kMemoryStride, (number + 1) * kMemoryStride};
    const Mark mark = is_inexact(address.mark) ? pointer_within(machine, whole, cause_of(merged(address.mark))) : 0;
    return {whole.begin + offset, 0, mark};
  }
  if (address.bits < kNearNull) return {0, 0, self.fault(op, Cause::NullPointer, "a null address is used")};
  return {0, 0, self.fault(op, Cause::BufferEnd, "an address outside all memory")};
}

const Op* look_up_address(const Op& op, Invocation& self) {
  self.cells[op.result] = pointer_at_address(op, self, self.cells[op.a]);
  return &op + 1;
}

void open_changed_words(Output& output, const Output* moved) {
  bool has_changed = false;
  for (size_t start = 0; start < output.bytes.size(); start += sizeof(Word)) {
    const size_t size = std::min(sizeof(Word), output.bytes.size() - start);
    if (moved != nullptr && std::memcmp(&output.bytes[start], &moved->bytes[start], size) == 0 &&
        moved->certainty[start] <= output.certainty[start]) {
      continue;
    }
    loosen(output, {start, start + size}, Cause::Address);
    has_changed = true;
  }
  if (!has_changed) return;
  std::erase_if(output.ranges, [&](const Range& range) { return output.causes[range.first_byte()] >= Cause::Address; });
}

}  // namespace

bool is_device_address(const Decoder& decoder, Id pointer) {
  return decoder.module.def(decoder.type_of(pointer))[0] == spv::StorageClassPhysicalStorageBuffer;
}

uint32_t cell_of_target(Decoder& decoder, Id pointer, uint32_t alignment) {
  const uint32_t address = decoder.cell_of(pointer);
  if (!is_device_address(decoder, pointer)) return address;
  const uint32_t target = decoder.allocate(1);
  decoder.program.ops.push_back({.run = look_up_address,
                                 .result = target,
                                 .a = address,
                                 .d = std::max(alignment, 1U),
                                 .origin = decoder.source.origin});
  return target;
}

std::vector<uint64_t> made_up_starts(const Inputs& inputs) {
  std::vector<uint64_t> starts(addressed_count(inputs));
  for (uint32_t number = 0; number < starts.size(); ++number) starts[number] = made_up_address(number);
  return starts;
}

void distrust_addresses(Outcome& outcome, const Inputs& inputs, const RunAtAddresses& run) {
  // The first move flips every bit that can differ, and so reverses the order of the memories.
  for (const bool is_random : {false, true}) {
    std::vector<uint64_t> starts = made_up_starts(inputs);
    for (uint64_t& start : starts) start = (is_random ? Random(start).next() : ~start) & ~(kAddressAlignment - 1);
    const Outcome moved = run(with_addresses(inputs, starts), starts);
    if (moved.status != Status::Result) {
      outcome = {Status::Inconclusive,
                 "with its memory at other addresses: " + moved.reason,
                 {},
                 Cause::Address,
                 outcome.trace};
      return;
    }
    for (Output& output : outcome.outputs) open_changed_words(output, output_at(moved, output.sort, output.slot));
  }
}

}  // namespace morph::run::interpreter
