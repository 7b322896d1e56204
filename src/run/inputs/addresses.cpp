#include "run/inputs/addresses.h"

#include "run/interface/layout.h"

namespace morph::run {
namespace {

constexpr uint32_t kAddressBytes = 8;

std::optional<AddressTarget> address_at(const Bytes& bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < kAddressBytes) return std::nullopt;
  return target_of(load_bits(bytes, offset, kAddressBytes));
}

void patch_addresses(Bytes& bytes, std::span<const uint64_t> starts) {
  for (uint64_t offset = 0; offset < bytes.size(); offset += sizeof(Word)) {
    const std::optional<AddressTarget> target = address_at(bytes, offset);
    if (!target || target->number >= starts.size()) continue;
    store_bits(bytes, offset, kAddressBytes, starts[target->number] + target->offset);
    offset += sizeof(Word);
  }
}

}  // namespace

std::optional<AddressTarget> target_of(uint64_t bits) {
  constexpr uint64_t kSpacing = made_up_address(1) - made_up_address(0);
  constexpr uint64_t kLongestMemory = uint64_t{1} << 26;
  const uint64_t distance = bits - made_up_address(0);
  if (distance / kSpacing >= kMaxAddressedMemories || distance % kSpacing > kLongestMemory) return std::nullopt;
  return AddressTarget{static_cast<uint32_t>(distance / kSpacing), static_cast<uint32_t>(distance % kSpacing)};
}

bool is_part_of_address(const Bytes& bytes, uint64_t offset) {
  const uint64_t word = offset - offset % sizeof(Word);
  return address_at(bytes, word) || address_at(bytes, word - sizeof(Word));
}

uint32_t addressed_count(const Inputs& inputs) {
  const auto end = inputs.buffers.lower_bound(addressed_slot(kMaxAddressedMemories));
  if (end == inputs.buffers.begin()) return 0;
  const Slot last = std::prev(end)->first;
  return last.set == kAddressedSet ? last.binding + 1 : 0;
}

Inputs with_addresses(Inputs inputs, std::span<const uint64_t> starts) {
  patch_addresses(inputs.push_constants, starts);
  for (auto& entry : inputs.buffers) patch_addresses(entry.second, starts);
  return inputs;
}

}  // namespace morph::run
