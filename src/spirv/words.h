#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace morph {

using Word = uint32_t;
using Words = std::vector<Word>;
// A result id. 0 means none.
using Id = uint32_t;
using Ids = std::vector<Id>;

constexpr uint32_t kHeaderWords = 5;
constexpr uint32_t kMaxInstructionWords = 0xffff;

constexpr Word spirv_version(Word major, Word minor) { return major << 16 | minor << 8; }

// Any number is safe: one that no opcode could have gives OpNop.
constexpr spv::Op to_opcode(Word number) { return number <= 0xffff ? static_cast<spv::Op>(number) : spv::OpNop; }

inline std::string_view bytes_of(std::span<const Word> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

Words encode_string(std::string_view text);
std::string decode_string(std::span<const Word> words);

// 64-bit FNV-1a over the words. Logs store it, so it never changes.
uint64_t hash_words(std::span<const Word> words);

}  // namespace morph
