#pragma once

#include "invent/program.h"

// The tables of what a block may hold.
namespace morph::invent {

// One shader's chances for the rows of each table.
struct Tables {
  explicit Tables(Program& program);

  Weights operations;
  Weights producers;
  Weights statements;
  // The same without those that start a new block.
  Weights plain_statements;
  // Whether any statement needs the invocations to be in step.
  bool has_collectives = false;
};

// A new value from any sort of instruction that gives the type. Null if the one drawn found no way to.
Value* produce(Program& program, const Type* type, Trust trust);

// Until about `budget` more instructions are spent, or the shader has its size.
void add_statements(Program& program, uint32_t budget);
void add_plain_statements(Program& program, uint32_t budget);

}  // namespace morph::invent
