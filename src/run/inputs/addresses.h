#pragma once

#include <optional>
#include <span>

#include "run/inputs/inputs.h"

// Device addresses among the inputs. A made-up address is a number that no other input has, so any eight bytes of a
// buffer or of the push constants that start at a multiple of four and hold one are an address.
namespace morph::run {

constexpr uint32_t kMaxAddressedMemories = 256;
// What a shader may assume of where each memory starts.
constexpr uint64_t kAddressAlignment = 256;

// Of the first byte of addressed_slot(number). No 32-bit index leads from one memory to another.
constexpr uint64_t made_up_address(uint32_t number) { return 0x1ad0'0037'2bc0'0000 + (uint64_t{number} << 42); }

struct AddressTarget {
  // As for addressed_slot.
  uint32_t number = 0;
  uint32_t offset = 0;
};

// Nothing unless the bits are a made-up address.
std::optional<AddressTarget> target_of(uint64_t bits);
bool is_part_of_address(const Bytes& bytes, uint64_t offset);

// One more than the highest number of an addressed memory.
uint32_t addressed_count(const Inputs& inputs);

// The same inputs for memories that start at these addresses, by number.
Inputs with_addresses(Inputs inputs, std::span<const uint64_t> starts);

}  // namespace morph::run
