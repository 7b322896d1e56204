#pragma once

#include "schema.pb.h"
#include "spirv/words.h"

namespace morph {

namespace pb = spvtools::fuzz::protobufs;

using Log = pb::TransformationSequence;
using RepeatedWords = google::protobuf::RepeatedField<uint32_t>;
using RepeatedPairs = google::protobuf::RepeatedPtrField<pb::UInt32Pair>;

// The values of InstructionOperand.operand_type that every release of spirv-fuzz reads alike.
constexpr uint32_t kIdOperandType = 1;
constexpr uint32_t kLiteralOperandType = 6;

inline Words to_words(const RepeatedWords& field) { return {field.begin(), field.end()}; }
inline void assign(RepeatedWords* field, const Words& words) { field->Assign(words.begin(), words.end()); }

inline void add_pair(RepeatedPairs* pairs, uint32_t first, uint32_t second) {
  pb::UInt32Pair* pair = pairs->Add();
  pair->set_first(first);
  pair->set_second(second);
}

}  // namespace morph
