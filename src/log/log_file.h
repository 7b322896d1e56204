#pragma once

#include <string>

#include "base/files.h"
#include "log/schema.h"

namespace morph {

// Raised only when an older release could not replay a new log to the same variant.
constexpr uint32_t kLogFormatVersion = 1;

// The binary or the JSON form, told apart by content. Throws Error, naming `name`.
Log decode_log(std::string_view bytes, std::string_view name);
Log read_log(const Path& path);

// `wire` is the log's binary form.
std::string log_as_json(const Log& log, std::string_view wire);
inline std::string log_as_json(const Log& log) { return log_as_json(log, log.SerializeAsString()); }
// <stem>.transformations and <stem>.transformations_json, which go beside a module.
std::vector<FileContent> log_files(const Path& module_path, const Log& log);
inline void write_logs(const Path& module_path, const Log& log) { write_files(log_files(module_path, log)); }
Path log_path_for(Path module_path);

// A FactSequence as JSON. Throws Error.
pb::FactSequence read_facts(const Path& path);
Path facts_path_for(Path module_path);

}  // namespace morph
