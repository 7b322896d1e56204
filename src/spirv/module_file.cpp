#include "spirv/module_file.h"

#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/tools.h"

namespace morph {
namespace {

void check_framing(const Words& words, std::string_view name) {
  if (words.size() <= kHeaderWords) fail("{}: cut off or empty: it holds no instruction", name);
  if (words[3] > kMaxIdBound) fail("{}: its id bound {} is above the limit of {}", name, words[3], kMaxIdBound);
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const size_t length = words[at] >> spv::WordCountShift;
    if (length == 0) fail("{}: damaged: the instruction at word {} has no length", name, at);
    if (at + length > words.size()) fail("{}: cut off inside the instruction at word {}", name, at);
  }
}

Words decode_binary(std::string_view bytes, std::string_view name) {
  if (bytes.size() % sizeof(Word) != 0) fail("{}: cut off: {} bytes is no whole number of words", name, bytes.size());
  Words words(bytes.size() / sizeof(Word));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber) {
    for (Word& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

Words decode_text(std::string_view bytes, std::string_view name, const std::string& target_env) {
  if (const std::string_view encoding = wide_encoding_of(bytes); !encoding.empty()) {
    fail("{}: no SPIR-V binary (no magic number), and perhaps text in {}; save assembly as UTF-8", name, encoding);
  }
  if (bytes.find('\0') != std::string_view::npos) {
    fail("{}: neither a SPIR-V binary (no magic number) nor assembly text in UTF-8", name);
  }
  return assemble(without_byte_order_mark(bytes), name, target_env);
}

}  // namespace

Words decode_module(std::string_view bytes, std::string_view name, const std::string& target_env) {
  if (bytes.empty()) fail("{}: the file is empty", name);
  const bool binary = bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
  Words words = binary ? decode_binary(bytes, name) : decode_text(bytes, name, target_env);
  check_framing(words, name);
  return words;
}

Words read_module_file(const Path& path, const std::string& target_env) {
  return decode_module(read_file(path, kMaxModuleBytes), path.string(), target_env);
}

FileContent module_file(const Path& path, std::span<const Word> module) {
  return {path, path.extension() == ".spvasm" ? disassemble(module) : std::string(bytes_of(module))};
}

void write_module_file(const Path& path, std::span<const Word> module) { write_files({module_file(path, module)}); }

}  // namespace morph
