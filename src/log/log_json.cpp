// Writes a log in protobuf's JSON mapping, one step to a line. protobuf's own printer takes longer than generating the
// steps does, and steps hold nothing but numbers, flags and messages, so their wire form is transcribed directly.

#include <google/protobuf/util/json_util.h>

#include <utility>

#include "base/error.h"
#include "log/log_file.h"
#include "log/wire.h"

namespace morph {
namespace {

class JsonTranscriber {
 public:
  explicit JsonTranscriber(std::string_view wire)
      : in_(reinterpret_cast<const uint8_t*>(wire.data()), static_cast<int>(wire.size())) {
    constexpr size_t kUsualGrowth = 8;
    text_.reserve(kUsualGrowth * wire.size());
  }

  // The steps come first on the wire, and this stops after them.
  std::string steps() {
    put("{\"transformation\": [");
    const auto is_step = [](uint32_t tag) {
      return field_number_of(tag) == Log::kTransformationFieldNumber && wire_type_of(tag) == WireType::Delimited;
    };
    for (bool first = true; is_step(in_.ReadTag()); first = false) {
      put(first ? "\n  " : ",\n  ");
      message(*pb::Transformation::descriptor());
    }
    put("\n]");
    return fmt::to_string(text_);
  }

 private:
  using Field = google::protobuf::FieldDescriptor;

  void put(char c) { text_.push_back(c); }
  void put(std::string_view text) {
    text_.resize(text_.size() + text.size());
    text.copy(text_.end() - text.size(), text.size());
  }

  // The schema is not recursive, so neither is this beyond its few levels.
  void message(const google::protobuf::Descriptor& type) {
    const auto outer = in_.ReadLengthAndPushLimit();
    put('{');
    const Field* open = nullptr;
    while (const uint32_t tag = in_.ReadTag()) {
      const Field* field = type.FindFieldByNumber(field_number_of(tag));
      const Field::Type sort = field != nullptr ? field->type() : Field::TYPE_GROUP;
      const bool delimited = field != nullptr && (field->is_repeated() || sort == Field::TYPE_MESSAGE);
      if (field == nullptr || wire_type_of(tag) != (delimited ? WireType::Delimited : WireType::Varint)) {
        skip_value(in_, tag);
        continue;
      }
      start_value(std::exchange(open, field), *field);
      if (sort == Field::TYPE_MESSAGE) {
        message(*field->message_type());
      } else {
        delimited ? packed_numbers() : scalar(*field);
      }
    }
    if (open != nullptr && open->is_repeated()) put(']');
    put('}');
    in_.PopLimit(outer);
  }

  void start_value(const Field* previous, const Field& field) {
    if (previous != nullptr && previous != &field && previous->is_repeated()) put(']');
    if (previous != nullptr) put(',');
    if (previous == &field) return;
    put('"');
    put(field.json_name());
    put(field.is_repeated() ? std::string_view("\":[") : std::string_view("\":"));
  }

  uint32_t varint() {
    uint32_t value = 0;
    in_.ReadVarint32(&value);
    return value;
  }

  void number(uint32_t value) {
    const fmt::format_int digits(value);
    put({digits.data(), digits.size()});
  }

  void packed_numbers() {
    const auto outer = in_.ReadLengthAndPushLimit();
    while (in_.BytesUntilLimit() > 0) {
      number(varint());
      if (in_.BytesUntilLimit() > 0) put(',');
    }
    in_.PopLimit(outer);
  }

  void scalar(const Field& field) {
    const uint32_t value = varint();
    if (field.type() == Field::TYPE_UINT32) return number(value);
    if (field.type() == Field::TYPE_BOOL) return put(value != 0 ? "true" : "false");
    const auto* named = field.enum_type()->FindValueByNumber(static_cast<int>(value));
    put(named != nullptr ? '"' + named->name() + '"' : std::to_string(static_cast<int>(value)));
  }

  google::protobuf::io::CodedInputStream in_;
  fmt::memory_buffer text_;
};

}  // namespace

std::string log_as_json(const Log& log, std::string_view wire) {
  std::string text = JsonTranscriber(wire).steps();
  if (log.has_provenance()) {
    std::string provenance;
    if (!google::protobuf::util::MessageToJsonString(log.provenance(), &provenance).ok())
      fail("cannot write a log as JSON");
    text += ",\n\"provenance\": " + provenance;
  }
  text += "}\n";
  return text;
}

}  // namespace morph
