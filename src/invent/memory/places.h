#pragma once

#include <functional>

#include "invent/program.h"

// Pointers into variables, and what lies behind them at each point.
namespace morph::invent {

struct Place {
  struct Step {
    Value* index = nullptr;
    // In scalars.
    uint32_t stride = 0;
  };

  Variable* variable = nullptr;
  Id pointer = 0;
  // With its explicit layout, if it has one.
  const Type* type = nullptr;
  // Its first scalar is this one, plus each index times its stride.
  uint32_t start = 0;
  std::vector<Step> steps;

  const Type* value_type() const { return type->without_layout(); }
  Trust trust() const { return variable->contents->held.trust; }
};

Place whole_of(Program& program, Variable* variable);
// A part that has the wanted type, which the variable contains. If that is null, any part or the whole.
Place draw_place(Program& program, Variable* variable, const Type* wanted);

// Of those in scope. Null if none fits.
Variable* draw_variable(Program& program, const std::function<bool(const Variable&)>& fits);
bool may_write(const Program& program, const Variable& variable);
// The worst that may be stored in it.
Trust trust_taken_by(const Variable& variable);

// These two emit nothing. The value has no id yet.
Value* content_of(Program& program, const Place& place);
void set_content(Program& program, const Place& place, const Value* value);

Value* load(Program& program, const Place& place);
void store(Program& program, const Place& place, const Value* value);

// The value's numbers in memory of the current frame.
Value* held_copy(Program& program, const Value* value);

}  // namespace morph::invent
