#include "engine/donor_files.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <sstream>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/module_file.h"

namespace morph {
namespace {

bool is_module_name(const Path& path) { return path.extension() == ".spv" || path.extension() == ".spvasm"; }

std::vector<Path> paths_listed_in(const Path& list) {
  const std::string text = read_file(list, kMaxTextBytes);
  if (const std::string_view encoding = wide_encoding_of(text); !encoding.empty()) {
    fail("{}: it is text in {}; save it as UTF-8", list.string(), encoding);
  }
  if (text.find('\0') != std::string::npos) fail("{}: not a list of paths in UTF-8 text", list.string());
  std::vector<Path> paths;
  std::istringstream lines{std::string(without_byte_order_mark(text))};
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const Path path = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    std::error_code error;
    const Path beside_list = list.parent_path() / path;
    if (!std::filesystem::exists(path, error) && !std::filesystem::exists(beside_list, error)) {
      fail("{}: the donor {} does not exist", list.string(), path.string());
    }
    paths.push_back(std::filesystem::exists(path, error) ? path : beside_list);
  }
  return paths;
}

// Reads donors as they are drawn, on any thread. Of each it keeps only what spares it a second validation.
class DonorShelf {
 public:
  DonorShelf(const std::vector<Path>& paths, ValidatorSettings settings)
      : paths_(paths.begin(), paths.end()), settings_(std::move(settings)), records_(paths.size()) {}

  std::optional<Module> read(size_t index) {
    Record& record = records_[index];
    if (record.is_unfit) return std::nullopt;
    try {
      const Words words = read_module_file(paths_[index]);
      const uint64_t hash = hash_words(words);
      if (hash != record.valid_hash) validate_input(words, settings_, paths_[index]);
      record.valid_hash = hash;
      return Module(words);
    } catch (const Error& error) {
      // Hours of work should not end for one file in thousands. The message may quote it, so it is escaped.
      if (!record.is_unfit.exchange(true))
        fmt::print(stderr, "Warning: passing over a donor: {:?}\n", std::string_view(error.what()));
      return std::nullopt;
    }
  }

 private:
  struct Record {
    std::atomic<uint64_t> valid_hash = 0;
    std::atomic<bool> is_unfit = false;
  };

  std::vector<std::string> paths_;
  ValidatorSettings settings_;
  std::vector<Record> records_;
};

}  // namespace

std::vector<Path> modules_in(const Path& folder) {
  std::error_code error;
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, error)) {
    if (is_module_name(entry.path()) && !entry.is_directory()) paths.push_back(entry.path());
  }
  if (error) fail("{}: cannot read: {}", folder.string(), error.message());
  std::ranges::sort(paths);
  return paths;
}

Path bundled_shader_folder() { return data_folder() / "shaders"; }

Donors read_donors(const Path& source, const ValidatorSettings& settings) {
  std::error_code error;
  std::vector<Path> paths = {source};
  if (std::filesystem::is_directory(source, error)) {
    paths = modules_in(source);
    if (paths.empty()) fail("{}: the folder holds no .spv or .spvasm file", source.string());
  } else if (!is_module_name(source)) {
    paths = paths_listed_in(source);
  }
  // A donor's buffers and its client API stay behind, so neither is held against it.
  ValidatorSettings relaxed = settings;
  relaxed.target_env = "spv1.6";
  relaxed.skip_block_layout = true;
  Donors donors;
  if (paths.size() > kMostDonorsReadAtOnce) {
    donors.unread_count = paths.size();
    donors.read = [shelf = std::make_shared<DonorShelf>(paths, relaxed)](size_t index) { return shelf->read(index); };
    return donors;
  }
  for (const Path& path : paths) {
    const Words words = read_module_file(path);
    validate_input(words, relaxed, path.string());
    donors.all.push_back({path.string(), Module(words)});
  }
  return donors;
}

Donors bundled_donors() {
  // The project's tests validate these, so each run need not.
  Donors donors;
  for (const Path& path : modules_in(bundled_shader_folder())) {
    donors.all.push_back({path.filename().string(), Module(read_module_file(path))});
  }
  return donors;
}

}  // namespace morph
