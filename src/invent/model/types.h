#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "spirv/words.h"

namespace morph::invent {

enum class Kind : uint8_t { Bool, Int, Float };

// The type of one scalar.
struct Element {
  Kind kind = Kind::Bool;
  uint32_t width = 1;
  bool is_signed = false;

  uint64_t mask() const { return ~uint64_t{0} >> (64 - width); }
  int64_t signed_value(uint64_t bits) const { return static_cast<int64_t>(bits << (64 - width)) >> (64 - width); }
  bool operator==(const Element&) const = default;
};

constexpr Element kBoolean{};
constexpr Element kUint32{Kind::Int, 32};
constexpr Element kInt32{Kind::Int, 32, true};
constexpr Element kFloat32{Kind::Float, 32};

struct MemberPlace {
  uint32_t offset = 0;
  // 0 unless the member is a matrix or an array of them.
  uint32_t matrix_stride = 0;
  bool is_row_major = false;
};

struct Type {
  spv::Op opcode = spv::OpTypeVoid;
  // Each component, column, element or member; or what a pointer, an image or a function type refers to.
  std::vector<const Type*> parts;
  // Each scalar that a value of it holds, in order.
  std::vector<Element> elements;
  // Of a scalar, a vector or a matrix.
  uint32_t rows = 1;
  uint32_t columns = 1;
  // A pointer's storage class, or an image's operands.
  Words literals;

  // For a type with an explicit layout: the same one without.
  const Type* plain = nullptr;
  uint32_t stride = 0;
  std::vector<MemberPlace> members;
  std::optional<spv::Decoration> block;

  // Given when the module first mentions it, so that making a type has no effect on the module.
  mutable Id id = 0;

  Element element() const { return elements[0]; }
  uint32_t size() const { return static_cast<uint32_t>(elements.size()); }
  uint32_t part_count() const { return static_cast<uint32_t>(parts.size()); }
  bool is(spv::Op other) const { return opcode == other; }
  bool is_scalar() const { return parts.empty() && !elements.empty(); }
  bool is_scalar_or_vector() const { return is_scalar() || is(spv::OpTypeVector); }
  bool is_aggregate() const { return is(spv::OpTypeArray) || is(spv::OpTypeStruct); }
  bool holds(Kind kind) const;
  bool has_matrix() const;
  // Itself, or as a part at any depth.
  bool contains(const Type* other) const;
  // Where a part starts among its elements.
  uint32_t start_of(uint32_t part) const;
  const Type* without_layout() const { return plain != nullptr ? plain : this; }
};

class Types {
 public:
  // A scalar, a vector or a matrix.
  const Type* numeric(Element element, uint32_t rows = 1, uint32_t columns = 1);
  const Type* pointer(spv::StorageClass storage, const Type* pointee);
  // One type for each opcode, parts and literals.
  const Type* shared(spv::Op opcode, std::vector<const Type*> parts = {}, Words literals = {});
  // An array or a struct that is like no other.
  Type* distinct(spv::Op opcode, std::vector<const Type*> parts);

 private:
  std::deque<Type> all_;
  std::map<uint32_t, const Type*> numeric_;
  std::vector<const Type*> shared_;
};

}  // namespace morph::invent
