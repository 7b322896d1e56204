#include "base/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <system_error>

#include "base/error.h"
#include "base/limits.h"

namespace morph {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

// Content that waits beside its destination, and is removed unless it is put in place.
class StagedFile {
 public:
  StagedFile(Path path, size_t number) : path_(std::move(path)) {
    std::error_code missing;
    // A device such as /dev/null must not be replaced by a file.
    if (std::filesystem::is_other(std::filesystem::status(path_, missing))) return;
    if (std::filesystem::is_directory(path_, missing)) fail("{}: cannot write: it is a folder", path_.string());
    partial_ = path_.parent_path() / fmt::format(".spirv-morph-{}-{}.partial", gettid(), number);
  }
  ~StagedFile() {
    if (!partial_.empty()) unlink(partial_.c_str());
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  void write(std::string_view bytes) const {
    std::ofstream out(partial_.empty() ? path_ : partial_, std::ios::binary);
    out.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    out.close();
    if (!out) fail("{}: cannot write: {}", path_.string(), last_system_error());
  }

  void put_in_place() {
    if (!partial_.empty() && std::rename(partial_.c_str(), path_.c_str()) != 0) {
      fail("{}: cannot write: {}", path_.string(), last_system_error());
    }
    partial_.clear();
  }

 private:
  Path path_;
  Path partial_;
};

}  // namespace

std::string read_file(const Path& path, size_t max_bytes) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) fail("{}: cannot read: {}", path.string(), error.message());
  if (size > max_bytes) fail("{}: larger than the limit of {} MiB", path.string(), max_bytes / kMebibyte);
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    fail("{}: cannot read: {}", path.string(), last_system_error());
  }
  return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view wide_encoding_of(std::string_view bytes) {
  // With or without its mark, such text starts with characters that have zero bytes in these places.
  std::string zeros;
  for (const char byte : bytes.substr(0, 4)) zeros += byte == '\0' ? '0' : 'x';
  const bool is_marked = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (zeros == "x000" || zeros == "000x" || (zeros == "xx00" && is_marked) || (zeros == "00xx" && bytes[2] == '\xFE'))
    return "UTF-32";
  // A binary log of empty steps alternates between a line feed and a zero.
  return is_marked || (zeros == "x0x0" && bytes[0] != '\n') || zeros == "0x0x" ? "UTF-16" : "";
}

void write_file(const Path& path, std::string_view bytes) {
  StagedFile file(path, 0);
  file.write(bytes);
  file.put_in_place();
}

void write_files(const std::vector<FileContent>& files) {
  std::deque<StagedFile> staged;
  for (const FileContent& file : files) staged.emplace_back(file.path, staged.size()).write(file.bytes);
  for (StagedFile& file : staged) file.put_in_place();
}

void check_writable(const Path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) fail("{}: cannot write: it is a folder", path.string());
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!std::filesystem::is_directory(folder, error)) {
    fail("{}: cannot write: the folder {} does not exist", path.string(), folder.string());
  }
  if (access(folder.c_str(), W_OK) != 0) fail("{}: cannot write: {}", path.string(), last_system_error());
}

Path data_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share" / "spirv-morph";
}

ScratchFolder::ScratchFolder(const Path& parent) {
  std::string name = (parent / "spirv-morph-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail("{}: cannot make a folder: {}", parent.string(), last_system_error());
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace morph
