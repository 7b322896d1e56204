#include "base/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/error.h"
#include "base/limits.h"

namespace morph {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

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

void write_file(const Path& path, std::string_view bytes) {
  std::error_code error;
  // A device such as /dev/null must not be replaced by a file.
  const bool in_place = std::filesystem::is_other(std::filesystem::status(path, error));
  const Path partial = in_place ? path : path.parent_path() / fmt::format(".spirv-morph-{}.partial", gettid());
  std::ofstream out(partial, std::ios::binary);
  out.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  out.close();
  if (out && (in_place || std::rename(partial.c_str(), path.c_str()) == 0)) return;
  const std::string cause = last_system_error();
  if (!in_place) std::filesystem::remove(partial, error);
  fail("{}: cannot write: {}", path.string(), cause);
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
