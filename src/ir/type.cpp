#include "ir/type.h"

#include "ir/constants.h"
#include "ir/module.h"

namespace morph {

Type Type::scalar() const {
  const Type column = is_matrix() ? part() : *this;
  return column.is_vector() ? column.part() : column;
}

uint32_t Type::part_count() const {
  if (is_struct()) return size();
  if (is_vector() || is_matrix()) return (*this)[1];
  return is_array() ? index_value(def(1)).value_or(0) : 0;
}

Type Type::part(uint32_t index) const {
  if (is_struct()) return Type(def(index));
  return is_composite() || is(spv::OpTypeRuntimeArray) ? Type(def(0)) : Type();
}

Type Type::part_at(std::span<const Word> path) const {
  Type type = *this;
  for (const Word index : path) type = index < type.part_count() ? type.part(index) : Type();
  return type;
}

spv::StorageClass Type::storage_class() const {
  return is_pointer() ? static_cast<spv::StorageClass>((*this)[0] & spv::StorageClassMax) : spv::StorageClassMax;
}

}  // namespace morph
