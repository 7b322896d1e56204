#include "facts/fixed_values.h"

#include "ir/constants.h"

namespace morph {

Words words_of_fixed(Type scalar, uint64_t bits) {
  return scalar.is_bool() ? Words{bits != 0 ? 1U : 0U} : constant_words(scalar, bits);
}

uint64_t bits_of_fixed(const Words& words) { return words.empty() ? 0 : words.front() | uint64_t{words.back()} << 32; }

std::optional<uint64_t> fixed_bits(const Facts& facts, Inst value) {
  const auto found = facts.fixed_values.find(value.id());
  if (found == facts.fixed_values.end()) return std::nullopt;
  return bits_of_fixed(found->second) & width_mask(value.type().is_bool() ? 1 : value.type().width());
}

}  // namespace morph
