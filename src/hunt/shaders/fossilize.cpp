#include "hunt/shaders/fossilize.h"

#include <zlib.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/limits.h"

namespace morph::hunt {
namespace {

constexpr std::string_view kArchiveMagic(
    "\x81"
    "FOSSILIZEDB\0\0\0",
    15);
constexpr int kOldestArchive = 5;
constexpr int kNewestArchive = 6;
// An entry's name is 40 digits, which end with its tag and its hash.
constexpr size_t kNameDigits = 40;
constexpr size_t kHashDigits = 16;
constexpr std::string_view kTagOfModules = "0000000000000004";
constexpr size_t kEntryHeaderBytes = kNameDigits + 4 * sizeof(uint32_t);
constexpr uint32_t kStoredPlain = 1;
constexpr uint32_t kStoredDeflated = 2;
// A word takes up to five bytes.
constexpr size_t kLargestPayload = 2 * kMaxModuleBytes;

struct EntryHeader {
  std::string name;
  uint32_t stored_bytes = 0;
  uint32_t storage = 0;
  uint32_t checksum = 0;
  uint32_t payload_bytes = 0;
};

std::string read_bytes(std::ifstream& file, uint64_t offset, size_t count) {
  std::string bytes(count, '\0');
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(static_cast<size_t>(file.gcount()));
  return bytes;
}

std::optional<EntryHeader> read_entry_header(std::ifstream& file, uint64_t offset) {
  const std::string bytes = read_bytes(file, offset, kEntryHeaderBytes);
  if (bytes.size() < kEntryHeaderBytes) return std::nullopt;
  const auto field = [&](size_t index) {
    uint32_t value = 0;
    for (size_t byte = 4; byte-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[kNameDigits + 4 * index + byte]);
    return value;
  };
  return EntryHeader{bytes.substr(0, kNameDigits), field(0), field(1), field(2), field(3)};
}

std::string read_payload(std::ifstream& file, uint64_t offset) {
  const std::optional<EntryHeader> header = read_entry_header(file, offset);
  if (!header) fail("the archive has become shorter");
  if (std::max(header->stored_bytes, header->payload_bytes) > kLargestPayload) {
    fail("it is over the limit of {} MiB for a module", kMaxModuleBytes / kMebibyte);
  }
  std::string stored = read_bytes(file, offset + kEntryHeaderBytes, header->stored_bytes);
  const auto* bytes = reinterpret_cast<const Bytef*>(stored.data());
  if (header->checksum != 0 && header->checksum != crc32_z(0, bytes, stored.size())) fail("its checksum is wrong");
  if (header->storage == kStoredPlain) return stored;
  if (header->storage != kStoredDeflated) fail("it is compressed in an unknown way, {}", header->storage);
  std::string payload(header->payload_bytes, '\0');
  uLongf size = payload.size();
  if (uncompress(reinterpret_cast<Bytef*>(payload.data()), &size, bytes, stored.size()) != Z_OK ||
      size != payload.size()) {
    fail("it does not decompress");
  }
  return payload;
}

// Seven bits at a time, the lowest first.
Words words_of_varints(std::string_view bytes) {
  Words words;
  uint32_t shift = 0;
  for (const char byte : bytes) {
    if (shift >= 32) fail("a word of it is too long");
    if (shift == 0) words.push_back(0);
    words.back() |= static_cast<Word>(byte & 0x7f) << shift;
    shift = (byte & 0x80) != 0 ? shift + 7 : 0;
  }
  if (shift != 0) fail("its last word is cut short");
  return words;
}

// A record in JSON, a zero byte, and the words.
Words module_in(std::string_view payload) {
  const size_t end = std::min(payload.size(), payload.find('\0'));
  const std::string text(payload.substr(0, end));
  check_json_shape(text);
  const nlohmann::json record = nlohmann::json::parse(text);
  const nlohmann::json& modules = record.at("shaderModules");
  if (modules.size() != 1) fail("its entry holds {} modules", modules.size());
  const nlohmann::json& module = modules.front();
  const std::string_view rest = payload.substr(std::min(payload.size(), end + 1));
  Words words = words_of_varints(rest.substr(module.at("varintOffset"), module.at("varintSize")));
  if (words.size() * sizeof(Word) != module.at("codeSize")) fail("it is not as long as its record says");
  return words;
}

}  // namespace

std::vector<ArchivedModule> archived_modules(const Path& archive) {
  std::ifstream file(archive, std::ios::binary);
  if (!file) fail("{}: cannot read: {}", archive.string(), std::generic_category().message(errno));
  const std::string start = read_bytes(file, 0, kArchiveMagic.size() + 1);
  if (start.size() <= kArchiveMagic.size() || !start.starts_with(kArchiveMagic)) {
    fail("{}: not a Fossilize archive", archive.string());
  }
  if (const int version = static_cast<uint8_t>(start.back()); version < kOldestArchive || version > kNewestArchive) {
    fail("{}: version {} of Fossilize's format, where only {} and {} are known", archive.string(), version,
         kOldestArchive, kNewestArchive);
  }
  const uint64_t size = std::filesystem::file_size(archive);
  std::vector<ArchivedModule> modules;
  std::set<std::string> hashes;
  for (uint64_t offset = start.size(); const auto header = read_entry_header(file, offset);) {
    if (header->name.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
      fail("{}: the entry at byte {} is damaged", archive.string(), offset);
    }
    const uint64_t next = offset + kEntryHeaderBytes + header->stored_bytes;
    const std::string hash = header->name.substr(kNameDigits - kHashDigits);
    const bool is_module = header->name.substr(kNameDigits - 2 * kHashDigits, kHashDigits) == kTagOfModules;
    if (next <= size && is_module && hashes.insert(hash).second) modules.push_back({hash, offset});
    offset = next;
  }
  return modules;
}

Words read_archived_module(const Path& archive, const ArchivedModule& module) {
  std::ifstream file(archive, std::ios::binary);
  try {
    return module_in(read_payload(file, module.offset));
  } catch (const std::exception& error) {
    fail("{}: {}", (archive / module.hash).string(), error.what());
  }
}

}  // namespace morph::hunt
