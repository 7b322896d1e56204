#include "hunt/targets/symbols.h"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <fstream>

#include "base/files.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// Calls `visit` with each record of a table in the file, for as long as they can be read.
template <typename Record, typename Visit>
void for_each_record(std::ifstream& file, uint64_t start, uint64_t count, Visit visit) {
  file.seekg(static_cast<std::streamoff>(start));
  for (Record record{}; count-- > 0 && file.read(reinterpret_cast<char*>(&record), sizeof record);) visit(record);
}

// Such as "_ZL4foldi+0x1a".
std::string symbol_at(const Path& path, uint64_t address) {
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header{};
  for_each_record<ElfW(Ehdr)>(file, 0, 1, [&](const auto& first) { header = first; });
  if (header.e_shentsize != sizeof(ElfW(Shdr))) return "";
  std::vector<ElfW(Shdr)> sections;
  for_each_record<ElfW(Shdr)>(file, header.e_shoff, header.e_shnum, [&](const auto& one) { sections.push_back(one); });
  const auto table = std::ranges::find(sections, uint32_t{SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return "";

  // A frame is where a call returns to, which is past the function's end if the call never does.
  ElfW(Sym) found{};
  for_each_record<ElfW(Sym)>(file, table->sh_offset, table->sh_size / sizeof found, [&](const auto& symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && address - 1 - symbol.st_value < symbol.st_size) found = symbol;
  });
  std::string name;
  file.seekg(static_cast<std::streamoff>(sections[table->sh_link].sh_offset + found.st_name));
  if (found.st_size == 0 || !std::getline(file, name, '\0')) return "";
  // A compiler names its own copies of a function with a suffix such as ".cold" or ".isra.0".
  return fmt::format("{}+{:#x}", name.substr(0, name.find('.')), address - found.st_value);
}

// The standard library's frames are dropped later, but these may be a lambda of the compiler's own, inlined.
bool is_standard_template(const std::string& symbol) {
  return symbol.starts_with("_ZNSt") || symbol.starts_with("_ZNKSt") || symbol.starts_with("_ZSt");
}

}  // namespace

void name_private_frames(std::vector<std::string>& frames, const std::string& stack, FrameNames& names) {
  for (const std::string& line : lines_of(stack)) {
    const size_t open = line.rfind("(+0x");
    if (open == std::string::npos) continue;
    const Path path = line.substr(0, open);
    const std::string offset = line.substr(open + 1, line.find(')', open) - open - 1);
    const auto frame = std::ranges::find(frames, path.filename().string() + offset);
    std::error_code missing;
    if (frame == frames.end() || !std::filesystem::is_regular_file(path, missing)) continue;
    const auto [name, is_new] = names.try_emplace(line.substr(0, open + 1) + offset);
    if (is_new) name->second = symbol_at(path, std::strtoull(offset.c_str(), nullptr, 16));
    if (name->second.empty() || is_standard_template(name->second)) continue;
    *frame = frame == frames.begin() ? name->second : name->second.substr(0, name->second.find('+'));
  }
}

}  // namespace morph::hunt
