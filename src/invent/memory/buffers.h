#pragma once

#include "invent/memory/layout.h"

// Buffers grow a member for each input and output, so their types and variables are declared last.
namespace morph::invent {

// Of SPV_KHR_untyped_pointers, which the oldest headers that we build with lack.
constexpr spv::Op kUntypedPointerType = to_opcode(4417);

struct Buffer {
  spv::StorageClass storage = spv::StorageClassUniform;
  LayoutRule rule = LayoutRule::Storage;
  bool is_writable = false;
  // Null until it has a member.
  Type* block = nullptr;
  // Several if they alias.
  Ids variables;
  run::Slot slot;
  run::Bytes bytes;
};

struct Buffers {
  struct Written {
    const Contents* contents = nullptr;
    run::Slot slot;
    std::vector<uint32_t> offsets;
  };

  explicit Buffers(Program& program);

  Buffer uniforms;
  Buffer push_constants;
  Buffer shader_record;
  Buffer inputs;
  Buffer outputs;
  uint32_t runtime_arrays = 0;
  uint32_t addressed = 0;
  std::vector<Written> written;
};

bool fits_in_buffer(const Program& program, const Type* type);

// `held` is in the uniform frame, or has a row for each invocation. Its type fits in a buffer.
Variable* add_buffer_input(Program& program, const Value& held);
Variable* add_buffer_output(Program& program, const Value& held);
// A buffer of its own with a row for each invocation, and perhaps more. Null if there are enough such buffers.
Variable* add_runtime_array(Program& program, const Value& held, uint32_t& length);
// Memory behind a device address, with a row for each invocation. Null if there is enough such memory.
Variable* add_addressed_memory(Program& program, const Value& held);
// The same memory behind another address.
Variable* alias_of_addressed(Program& program, const Variable& variable);
// A buffer of its own for an array of words with no gaps, whose changes are not followed.
Variable* add_word_buffer(Program& program, const Value& held);
// A buffer of its own that only untyped pointers lead into, with a row for each invocation. Null as for a runtime
// array.
Variable* add_untyped_buffer(Program& program, const Value& held);
// The same memory through another variable at the same binding. Null if the policy has no aliasing.
Variable* alias_of_output(Program& program, const Variable& variable);

Word add_binding(Program& program, Id variable);
void finish_buffers(Program& program);

}  // namespace morph::invent
