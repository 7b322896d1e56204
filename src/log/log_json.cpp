// Writes a log in protobuf's JSON mapping, one step to a line. protobuf's own printer takes longer than generating the
// steps does, and steps hold nothing but numbers, flags and messages, so their wire form is transcribed directly.

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wire_format_lite.h>

#include "base/error.h"
#include "log/log_file.h"

namespace morph {
namespace {

class JsonTranscriber {
 public:
  JsonTranscriber(std::string_view wire, std::string& text)
      : in_(reinterpret_cast<const uint8_t*>(wire.data()), static_cast<int>(wire.size())), text_(text) {}

  // The schema is not recursive, so neither is this beyond its few levels.
  void message(const google::protobuf::Descriptor& type) {
    text_ += '{';
    const Field* open = nullptr;
    while (const uint32_t tag = in_.ReadTag()) {
      const Field* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
      if (field == nullptr || Wire::GetTagWireType(tag) != wire_type(*field)) {
        Wire::SkipField(&in_, tag);
        continue;
      }
      if (open != nullptr) text_ += open != field && open->is_repeated() ? "]," : ",";
      if (std::exchange(open, field) != field) {
        text_.append(1, '"').append(field->json_name()).append(field->is_repeated() ? "\":[" : "\":");
      }
      wire_type(*field) == Wire::WIRETYPE_VARINT ? scalar(*field) : delimited(*field);
    }
    text_ += open != nullptr && open->is_repeated() ? "]}" : "}";
  }

 private:
  using Field = google::protobuf::FieldDescriptor;
  using Wire = google::protobuf::internal::WireFormatLite;

  static Wire::WireType wire_type(const Field& field) {
    return field.is_repeated() || field.type() == Field::TYPE_MESSAGE ? Wire::WIRETYPE_LENGTH_DELIMITED
                                                                      : Wire::WIRETYPE_VARINT;
  }

  void delimited(const Field& field) {
    const auto outer = in_.ReadLengthAndPushLimit();
    if (field.type() == Field::TYPE_MESSAGE) message(*field.message_type());
    while (in_.BytesUntilLimit() > 0) {
      scalar(field);
      if (in_.BytesUntilLimit() > 0) text_ += ',';
    }
    in_.PopLimit(outer);
  }

  void scalar(const Field& field) {
    uint32_t value = 0;
    in_.ReadVarint32(&value);
    if (field.type() == Field::TYPE_UINT32) {
      const fmt::format_int digits(value);
      text_.append(digits.data(), digits.size());
    } else if (field.type() == Field::TYPE_BOOL) {
      text_ += value != 0 ? "true" : "false";
    } else {
      const auto* named = field.enum_type()->FindValueByNumber(static_cast<int>(value));
      text_ += named != nullptr ? '"' + named->name() + '"' : std::to_string(static_cast<int>(value));
    }
  }

  google::protobuf::io::CodedInputStream in_;
  std::string& text_;
};

}  // namespace

std::string log_as_json(const Log& log) {
  std::string text = "{\"transformation\": [";
  std::string wire;
  for (const pb::Transformation& step : log.transformation()) {
    text += text.back() == '[' ? "\n  " : ",\n  ";
    step.SerializeToString(&wire);
    JsonTranscriber(wire, text).message(*pb::Transformation::descriptor());
  }
  text += "\n]";
  if (log.has_provenance()) {
    std::string provenance;
    if (!google::protobuf::util::MessageToJsonString(log.provenance(), &provenance).ok())
      fail("cannot write a log as JSON");
    text += ",\n\"provenance\": " + provenance;
  }
  return text += "}\n";
}

}  // namespace morph
