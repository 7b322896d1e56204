#include "mutations.h"

namespace morph::fuzz {
namespace {

using Field = google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Of a oneof, nearly always the member that is set, since choosing another discards it.
const Field& some_field(const Message& message, Random& random) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const Field* field = type.field(static_cast<int>(random.below(static_cast<uint64_t>(type.field_count()))));
  if (field->containing_oneof() == nullptr || random.percent(3)) return *field;
  const Field* set = message.GetReflection()->GetOneofFieldDescriptor(message, field->containing_oneof());
  return set != nullptr ? *set : *field;
}

Word number_for(Word old, const Ids& ids, Random& random) {
  return !ids.empty() && random.percent(60) ? random.pick(ids) : mutated_number(old, random);
}

void mutate_list(Message& message, const Field* field, const Ids& ids, Random& random) {
  const auto* access = message.GetReflection();
  const int size = access->FieldSize(message, field);
  const auto some_index = [&] { return static_cast<int>(random.below(static_cast<uint64_t>(size))); };
  const int at = some_index();
  const bool of_numbers = field->cpp_type() == Field::CPPTYPE_UINT32;
  const uint32_t choice = size == 0 ? 0 : random.below(8);
  if (choice == 0 && of_numbers) {
    access->AddUInt32(&message, field, number_for(0, ids, random));
  } else if (choice == 0) {
    Message& added = *access->AddMessage(&message, field);
    if (size > 0) added.CopyFrom(access->GetRepeatedMessage(message, field, at));
    mutate_message(added, ids, random);
  } else if (choice == 1) {
    for (int index = at; index + 1 < size; ++index) access->SwapElements(&message, field, index, index + 1);
    access->RemoveLast(&message, field);
  } else if (choice == 2) {
    access->SwapElements(&message, field, at, some_index());
  } else if (of_numbers) {
    access->SetRepeatedUInt32(&message, field, at,
                              number_for(access->GetRepeatedUInt32(message, field, at), ids, random));
  } else {
    mutate_message(*access->MutableRepeatedMessage(&message, field, at), ids, random);
  }
}

}  // namespace

void mutate_message(Message& message, const Ids& ids, Random& random) {
  if (message.GetDescriptor()->field_count() == 0) return;
  const Field* field = &some_field(message, random);
  const auto* access = message.GetReflection();
  if (field->is_repeated()) return mutate_list(message, field, ids, random);
  switch (field->cpp_type()) {
    case Field::CPPTYPE_UINT32:
      return access->SetUInt32(&message, field, number_for(access->GetUInt32(message, field), ids, random));
    case Field::CPPTYPE_BOOL:
      return access->SetBool(&message, field, !access->GetBool(message, field));
    case Field::CPPTYPE_ENUM:
      return access->SetEnumValue(&message, field, static_cast<int>(mutated_number(0, random)));
    case Field::CPPTYPE_MESSAGE:
      return mutate_message(*access->MutableMessage(&message, field), ids, random);
    default:
      return access->ClearField(&message, field);
  }
}

}  // namespace morph::fuzz
