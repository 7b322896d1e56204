#include "spirv/words.h"

#include <bit>
#include <cstring>

namespace morph {

static_assert(std::endian::native == std::endian::little, "words are viewed as bytes in place");

Words encode_string(std::string_view text) {
  Words words(text.size() / sizeof(Word) + 1);
  text.copy(reinterpret_cast<char*>(words.data()), text.size());
  return words;
}

std::string decode_string(std::span<const Word> words) {
  const std::string_view bytes = bytes_of(words);
  return std::string(bytes.substr(0, bytes.find('\0')));
}

uint64_t hash_words(std::span<const Word> words) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const Word word : words) hash = (hash ^ word) * 0x100000001b3;
  return hash;
}

}  // namespace morph
