#pragma once

#include <vector>

#include "log/schema.h"

namespace morph {

// One unsigned number somewhere inside a message.
struct NumberField {
  google::protobuf::Message* owner;
  const google::protobuf::FieldDescriptor* field;
  // -1 unless the field is repeated.
  int index;

  uint32_t get() const;
  void set(uint32_t value) const;
};

std::vector<NumberField> number_fields(google::protobuf::Message& message);

// The numbers in a step that may be ids, judging by the names of their fields.
std::vector<NumberField> id_fields(pb::Transformation& step);
Ids mentioned_ids(pb::Transformation step);

std::vector<pb::InstructionDescriptor*> descriptor_fields(pb::Transformation& step);

}  // namespace morph
