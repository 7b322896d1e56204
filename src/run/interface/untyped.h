#pragma once

#include "ir/module.h"

// Typed and untyped pointers alike. The oldest headers that we build with lack SPV_KHR_untyped_pointers.
namespace morph::run {

constexpr spv::Op kUntypedPointerType = to_opcode(4417);
constexpr spv::Op kUntypedVariable = to_opcode(4418);
constexpr spv::Op kUntypedAccessChain = to_opcode(4419);
constexpr spv::Op kUntypedInBoundsAccessChain = to_opcode(4420);
constexpr spv::Op kUntypedPtrAccessChain = to_opcode(4423);
constexpr spv::Op kUntypedInBoundsPtrAccessChain = to_opcode(4424);
constexpr spv::Op kUntypedArrayLength = to_opcode(4425);

inline bool is_untyped_chain(Word opcode) {
  return opcode == kUntypedAccessChain || opcode == kUntypedInBoundsAccessChain || opcode == kUntypedPtrAccessChain ||
         opcode == kUntypedInBoundsPtrAccessChain;
}

inline bool is_any_variable(Inst inst) { return inst.is(spv::OpVariable, kUntypedVariable); }
// Nothing for an untyped variable that does not say.
inline Type data_type_of(Inst variable) {
  return variable.is(kUntypedVariable) ? Type(variable.def(1)) : variable.type().pointee();
}

// StorageClassMax unless the value is a pointer.
inline Word storage_class_of(Inst value) {
  const Inst type = value.module().def(value.type_id());
  return type.is(spv::OpTypePointer, kUntypedPointerType) ? type[0] : Word{spv::StorageClassMax};
}

}  // namespace morph::run
