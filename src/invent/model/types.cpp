#include "invent/model/types.h"

#include <algorithm>

namespace morph::invent {

bool Type::holds(Kind kind) const { return std::ranges::find(elements, kind, &Element::kind) != elements.end(); }

bool Type::has_matrix() const { return columns > 1 || std::ranges::any_of(parts, &Type::has_matrix); }

bool Type::contains(const Type* other) const {
  if (without_layout() == other) return true;
  if (!is(spv::OpTypeStruct)) return !parts.empty() && parts[0]->contains(other);
  return std::ranges::any_of(parts, [&](const Type* part) { return part->contains(other); });
}

uint32_t Type::start_of(uint32_t part) const {
  uint32_t start = 0;
  for (uint32_t earlier = 0; earlier < part; ++earlier) start += parts[earlier]->size();
  return start;
}

const Type* Types::numeric(Element element, uint32_t rows, uint32_t columns) {
  const uint32_t key = static_cast<uint32_t>(element.kind) << 20 | (element.is_signed ? 1U << 16 : 0) |
                       element.width << 8 | rows << 4 | columns;
  if (const auto known = numeric_.find(key); known != numeric_.end()) return known->second;
  Type* type = nullptr;
  if (columns > 1) {
    type = distinct(spv::OpTypeMatrix, std::vector(columns, numeric(element, rows)));
  } else if (rows > 1) {
    type = distinct(spv::OpTypeVector, std::vector(rows, numeric(element)));
  } else {
    constexpr std::array kOpcodes = {spv::OpTypeBool, spv::OpTypeInt, spv::OpTypeFloat};
    type = distinct(kOpcodes[static_cast<size_t>(element.kind)], {});
    type->elements = {element};
  }
  type->rows = rows;
  type->columns = columns;
  return numeric_[key] = type;
}

const Type* Types::pointer(spv::StorageClass storage, const Type* pointee) {
  return shared(spv::OpTypePointer, {pointee}, {static_cast<Word>(storage)});
}

const Type* Types::shared(spv::Op opcode, std::vector<const Type*> parts, Words literals) {
  for (const Type* type : shared_) {
    if (type->opcode == opcode && type->parts == parts && type->literals == literals) return type;
  }
  Type* type = distinct(opcode, std::move(parts));
  type->literals = std::move(literals);
  return shared_.emplace_back(type);
}

Type* Types::distinct(spv::Op opcode, std::vector<const Type*> parts) {
  Type& type = all_.emplace_back(Type{opcode, std::move(parts)});
  if (type.is_aggregate() || type.is(spv::OpTypeVector) || type.is(spv::OpTypeMatrix)) {
    for (const Type* part : type.parts) {
      type.elements.insert(type.elements.end(), part->elements.begin(), part->elements.end());
    }
  }
  return &type;
}

}  // namespace morph::invent
