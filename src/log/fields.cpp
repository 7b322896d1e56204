#include "log/fields.h"

#include <algorithm>
#include <array>

namespace morph {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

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
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) numbers.push_back({owner, field, index});
        if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
        pending.push_back(index < 0 ? access->MutableMessage(owner, field)
                                    : access->MutableRepeatedMessage(owner, field, index));
      }
    }
  }
  return numbers;
}

Ids mentioned_ids(pb::Transformation step) {
  constexpr std::array<std::string_view, 9> kLiteralEndings = {
      "opcode", "index", "word", "count", "control", "mask", "operand_type", "class", "permutation"};
  Ids ids;
  for (const NumberField& number : number_fields(step)) {
    const std::string_view name = number.field->name();
    if (std::ranges::none_of(kLiteralEndings, [&](std::string_view ending) { return name.ends_with(ending); })) {
      ids.push_back(number.get());
    }
  }
  return ids;
}

}  // namespace morph
