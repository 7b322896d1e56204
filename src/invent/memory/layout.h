#pragma once

#include "invent/program.h"

// Explicit layouts, with any padding that their rules allow.
namespace morph::invent {

enum class LayoutRule : uint8_t { Uniform, Storage, Scalar };

struct LaidOut {
  const Type* type = nullptr;
  uint32_t size = 0;
  uint32_t alignment = 0;
  // Of each scalar, in bytes.
  std::vector<uint32_t> offsets;
  // What the struct that holds it must say of its matrices.
  MemberPlace matrices;
};

// The type holds no boolean.
LaidOut lay_out(Program& program, const Type* type, LayoutRule rule);
// An array of `count`, or a runtime array that has as many.
LaidOut lay_out_array(Program& program, const LaidOut& element, uint32_t count, LayoutRule rule, spv::Op opcode,
                      const Type* plain = nullptr);
// Adds a member after `end`, which it moves on. Gives the member's offset.
uint32_t add_member(Program& program, Type& structure, const LaidOut& member, uint32_t& end);

// The same value in the same type with or without its layout.
Id with_type(Program& program, Id value, const Type* from, const Type* to);

}  // namespace morph::invent
