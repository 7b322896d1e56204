#pragma once

#include <vector>

#include "ir/module.h"

namespace morph {

// What a type holds, at any depth. Pointers are not followed.
struct TypeTraits {
  // Void, a function, an image, or any other type that is not data that we know.
  bool opaque = false;
  bool pointer = false;
  bool runtime_sized = false;
  // An array whose length is a specialisation constant.
  bool specialised = false;
  // A Block, BufferBlock or built-in struct.
  bool interface = false;
  // Offset or ArrayStride.
  bool explicit_layout = false;
  // An 8- or 16-bit number that the module may load, store and convert, but not compute with.
  bool storage_only = false;
  bool has_float = false;
  bool has_bool = false;
  // Saturates.
  uint32_t scalars = 0;
  uint32_t depth = 0;

  bool operator==(const TypeTraits&) const = default;
  // A value of it can be loaded whole and copied.
  bool is_data() const { return !opaque && !pointer && !runtime_sized && !storage_only; }
  // It can also be spelt as a constant, and given to a new variable, parameter or member.
  bool is_material() const { return is_data() && !specialised && !interface && !explicit_layout; }
};

class TypeTraitsCache {
 public:
  TypeTraits of(Type type);

 private:
  // By instruction index. Depth 0 marks the ones not yet known. A step that changes traits resets the analyses.
  std::vector<TypeTraits> traits_;
};

// Whether the module's capabilities allow arithmetic on numbers of this width.
bool computes_with_int(const Module& module, uint32_t width);
bool computes_with_float(const Module& module, uint32_t width);

}  // namespace morph
