#pragma once

#include <optional>
#include <span>

#include "ir/views.h"

namespace morph {

// A view of a type declaration. Two types are the same only if their ids are.
class Type : public Inst {
 public:
  Type() = default;
  // Nothing unless `inst` declares a type.
  explicit Type(Inst inst);

  bool is_void() const { return is(spv::OpTypeVoid); }
  bool is_bool() const { return is(spv::OpTypeBool); }
  bool is_int() const { return is(spv::OpTypeInt); }
  // IEEE 754 only: a float with an encoding operand, such as bfloat16, is opaque to us.
  bool is_float() const { return is(spv::OpTypeFloat) && size() == 1; }
  bool is_number() const { return is_int() || is_float(); }
  bool is_scalar() const { return is_bool() || is_number(); }
  bool is_vector() const { return is(spv::OpTypeVector); }
  bool is_matrix() const { return is(spv::OpTypeMatrix); }
  // With a length, known or specialised.
  bool is_array() const { return is(spv::OpTypeArray); }
  bool is_struct() const { return is(spv::OpTypeStruct); }
  bool is_composite() const { return is_vector() || is_matrix() || is_array() || is_struct(); }
  bool is_pointer() const { return is(spv::OpTypePointer); }

  // The component of a vector or a matrix; any other type gives itself.
  Type scalar() const;
  // Of scalar(): bits, or 0 if it is no number.
  uint32_t width() const { return scalar().is_number() ? scalar()[0] : 0; }
  bool is_signed() const { return scalar().is_int() && scalar()[1] != 0; }
  // A vector's length; 1 for any other type.
  uint32_t lanes() const { return is_vector() ? (*this)[1] : 1; }

  // How many parts a composite has. 0 if that is not known, as for a runtime or specialised array.
  uint32_t part_count() const;
  // A struct's member, or else the one part type of a vector, matrix or array of any sort, whatever `index` is.
  Type part(uint32_t index = 0) const;
  // Follows literal indices; nothing if one is not known to be in range.
  Type part_at(std::span<const Word> path) const;

  Type pointee() const { return is_pointer() ? Type(def(1)) : Type(); }
  spv::StorageClass storage_class() const;
};

}  // namespace morph
