#include "log/fields.h"

#include <algorithm>
#include <array>

namespace morph {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Calls `visit` with the owner, the field and the index of each value of that type, at any depth.
template <typename Visit>
void for_each_value(Message& message, FieldDescriptor::CppType type, const Visit& visit) {
  std::vector<Message*> pending = {&message};
  std::vector<const FieldDescriptor*> fields;
  while (!pending.empty()) {
    Message* owner = pending.back();
    pending.pop_back();
    const auto* access = owner->GetReflection();
    fields.clear();
    access->ListFields(*owner, &fields);
    for (const FieldDescriptor* field : fields) {
      const int end = field->is_repeated() ? access->FieldSize(*owner, field) : 0;
      for (int index = field->is_repeated() ? 0 : -1; index < end; ++index) {
        if (field->cpp_type() == type) visit(owner, field, index);
        if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
        pending.push_back(index < 0 ? access->MutableMessage(owner, field)
                                    : access->MutableRepeatedMessage(owner, field, index));
      }
    }
  }
}

}  // namespace

uint32_t NumberField::get() const {
  const auto* access = owner->GetReflection();
  return index < 0 ? access->GetUInt32(*owner, field) : access->GetRepeatedUInt32(*owner, field, index);
}

void NumberField::set(uint32_t value) const {
  const auto* access = owner->GetReflection();
  index < 0 ? access->SetUInt32(owner, field, value) : access->SetRepeatedUInt32(owner, field, index, value);
}

std::vector<NumberField> number_fields(Message& message) {
  std::vector<NumberField> numbers;
  for_each_value(message, FieldDescriptor::CPPTYPE_UINT32,
                 [&](Message* owner, const FieldDescriptor* field, int index) {
                   numbers.push_back({owner, field, index});
                 });
  return numbers;
}

std::vector<NumberField> id_fields(pb::Transformation& step) {
  constexpr std::array<std::string_view, 16> kLiteralEndings = {
      "opcode",      "index", "word",    "count",  "control", "mask",       "operand_type", "class",
      "permutation", "form",  "literal", "ignore", "builtin", "capability", "version",      "operation"};
  std::vector<NumberField> fields = number_fields(step);
  std::erase_if(fields, [&](const NumberField& number) {
    const std::string_view name = number.field->name();
    return std::ranges::any_of(kLiteralEndings, [&](std::string_view ending) { return name.ends_with(ending); });
  });
  return fields;
}

Ids mentioned_ids(pb::Transformation step) {
  Ids ids;
  for (const NumberField& field : id_fields(step)) ids.push_back(field.get());
  return ids;
}

std::vector<pb::InstructionDescriptor*> descriptor_fields(pb::Transformation& step) {
  std::vector<pb::InstructionDescriptor*> descriptors;
  for_each_value(step, FieldDescriptor::CPPTYPE_MESSAGE, [&](Message* owner, const FieldDescriptor* field, int index) {
    if (index >= 0 || field->message_type() != pb::InstructionDescriptor::descriptor()) return;
    descriptors.push_back(
        static_cast<pb::InstructionDescriptor*>(owner->GetReflection()->MutableMessage(owner, field)));
  });
  return descriptors;
}

}  // namespace morph
