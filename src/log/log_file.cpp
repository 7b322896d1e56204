#include "log/log_file.h"

#include <google/protobuf/util/json_util.h>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/limits.h"
#include "log/wire.h"

namespace morph {
namespace {

void parse_json(std::string_view text, google::protobuf::Message& message, std::string_view name, const char* what) {
  try {
    check_json_shape(text, kMaxSteps);
    check_json_has_no_null(text);
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
  const auto status = google::protobuf::util::JsonStringToMessage(std::string(without_byte_order_mark(text)), &message);
  if (status.ok()) return;
  const std::string cause(status.message());
  fail("{}: not {} in JSON: {}", name, what, cause.substr(0, cause.find('\n')));
}

bool starts_like_json(std::string_view bytes) {
  bytes = without_byte_order_mark(bytes);
  const size_t first = bytes.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && bytes[first] == '{';
}

// A step can be two bytes in a file and forty in memory, so they are counted before any is read.
bool has_too_many_steps(std::string_view wire) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(wire.data()),
                                            static_cast<int>(wire.size()));
  uint32_t steps = 0;
  for (uint32_t tag = in.ReadTag(); steps <= kMaxSteps && skip_value(in, tag); tag = in.ReadTag()) {
    if (field_number_of(tag) == Log::kTransformationFieldNumber) ++steps;
  }
  return steps > kMaxSteps;
}

}  // namespace

Log decode_log(std::string_view bytes, std::string_view name) {
  if (bytes.empty()) fail("{}: the file is empty", name);
  if (has_too_many_steps(bytes)) fail("{}: it lists more than the limit of {} steps", name, kMaxSteps);
  Log log;
  // A binary log starts with a line feed and a length, which can be the code of '{', so that form is tried first.
  const google::protobuf::LogSilencer quiet;
  const bool is_binary = log.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
                         (log.has_provenance() || log.transformation_size() > 0);
  if (!is_binary) {
    if (!starts_like_json(bytes) && wide_encoding_of(bytes).empty())
      fail("{}: not a log of steps, or cut off; in JSON a log starts with a brace", name);
    log.Clear();
    parse_json(bytes, log, name, "a log of steps");
  }
  if (log.provenance().format_version() > kLogFormatVersion) {
    fail("{}: written by spirv-morph {} in log format {}; this release reads formats up to {}", name,
         log.provenance().tool_version(), log.provenance().format_version(), kLogFormatVersion);
  }
  return log;
}

Log read_log(const Path& path) { return decode_log(read_file(path, kMaxLogBytes), path.string()); }

Path log_path_for(Path module_path) { return module_path.replace_extension(".transformations"); }

std::vector<FileContent> log_files(const Path& module_path, const Log& log) {
  const Path path = log_path_for(module_path);
  const std::string wire = log.SerializeAsString();
  return {{path, wire}, {path.string() + "_json", log_as_json(log, wire)}};
}

pb::FactSequence read_facts(const Path& path) {
  const std::string text = read_file(path, kMaxTextBytes);
  if (text.empty()) fail("{}: the file is empty; for no facts write {{}}", path.string());
  pb::FactSequence facts;
  parse_json(text, facts, path.string(), "a list of facts");
  return facts;
}

Path facts_path_for(Path module_path) { return module_path.replace_extension(".facts"); }

}  // namespace morph
