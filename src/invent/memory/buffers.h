#pragma once

#include "invent/memory/layout.h"

// Buffers grow a member for each input and output, so their types and variables are declared last.
namespace morph::invent {

struct Buffer {
  spv::StorageClass storage = spv::StorageClassUniform;
  LayoutRule rule = LayoutRule::Storage;
  bool is_writable = false;
  // Null until it has a member.
  Type* block = nullptr;
  // Several if they alias.
  Ids variables;
  uint32_t binding = 0;
  run::Bytes bytes;
};

struct Buffers {
  struct Written {
    const Contents* contents = nullptr;
    uint32_t binding = 0;
    std::vector<uint32_t> offsets;
  };

  explicit Buffers(Program& program);

  Buffer uniforms;
  Buffer push_constants;
  Buffer inputs;
  Buffer outputs;
  uint32_t runtime_arrays = 0;
  std::vector<Written> written;
};

bool fits_in_buffer(const Program& program, const Type* type);

// `held` is in the uniform frame, or has a row for each invocation. Its type fits in a buffer.
Variable* add_buffer_input(Program& program, const Value& held);
Variable* add_buffer_output(Program& program, const Value& held);
// A buffer of its own with a row for each invocation, and perhaps more. Null if there are enough such buffers.
Variable* add_runtime_array(Program& program, const Value& held, uint32_t& length);
// The same memory through another variable at the same binding. Null if the policy has no aliasing.
Variable* alias_of_output(Program& program, const Variable& variable);

Word add_binding(Program& program, Id variable);
void finish_buffers(Program& program);

}  // namespace morph::invent
