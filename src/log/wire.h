#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstdint>

// The tags of protobuf's wire format, as its guide to the encoding defines them.
namespace morph {

enum class WireType : uint8_t { Varint, Fixed64, Delimited, StartGroup, EndGroup, Fixed32 };

inline int field_number_of(uint32_t tag) { return static_cast<int>(tag >> 3); }
inline WireType wire_type_of(uint32_t tag) { return static_cast<WireType>(tag & 7); }

// Passes over the value after a tag. False at the end of the input, or where it is damaged.
inline bool skip_value(google::protobuf::io::CodedInputStream& in, uint32_t tag) {
  for (int64_t open_groups = 0; field_number_of(tag) != 0; tag = in.ReadTag()) {
    uint64_t number = 0;
    int length = 0;
    switch (wire_type_of(tag)) {
      case WireType::Varint:
        if (!in.ReadVarint64(&number)) return false;
        break;
      case WireType::Fixed64:
        length = sizeof(uint64_t);
        break;
      case WireType::Fixed32:
        length = sizeof(uint32_t);
        break;
      case WireType::Delimited:
        if (!in.ReadVarintSizeAsInt(&length)) return false;
        break;
      case WireType::StartGroup:
        ++open_groups;
        break;
      case WireType::EndGroup:
        --open_groups;
        break;
      default:
        return false;
    }
    if (open_groups < 0 || !in.Skip(length)) return false;
    if (open_groups == 0) return true;
  }
  return false;
}

}  // namespace morph
