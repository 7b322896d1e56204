#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace morph {

using Path = std::filesystem::path;

// Throws Error if the file is missing, unreadable or larger than `max_bytes`.
std::string read_file(const Path& path, size_t max_bytes);

// Drops a UTF-8 byte-order mark.
std::string_view without_byte_order_mark(std::string_view text);

// "UTF-16" or "UTF-32" for text that starts as those do, so that a message can name the cause. Otherwise empty.
std::string_view wide_encoding_of(std::string_view bytes);

// Readers see the old content or the new, never a part.
void write_file(const Path& path, std::string_view bytes);

struct FileContent {
  Path path;
  std::string bytes;
};

// For files that belong together: if one cannot be written, none is replaced.
void write_files(const std::vector<FileContent>& files);

// Throws Error if write_file(path) could not succeed, so that a run fails before its work and not after.
void check_writable(const Path& path);

// The folder of files installed with the program.
Path data_folder();

// A new folder that is removed, with its content, at the end of the scope.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent = std::filesystem::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace morph
