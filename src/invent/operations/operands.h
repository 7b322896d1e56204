#pragma once

#include <functional>

#include "invent/program.h"

// Finding a value for an operand. Every value's numbers are known, so an operand is chosen to lie in its domain and
// needs no guard.
namespace morph::invent {

struct Wish {
  const Type* type = nullptr;
  Range range;
  // The worst that will do. A range needs Known.
  Trust trust = Trust::Known;
  // Whether the type with the other signedness will do too.
  bool takes_either_sign = false;
};

// A constant, a recent value, a new one or an input.
Value* operand(Program& program, const Wish& wish);
// A value from the pool, ready to use: one that lives in a variable is loaded.
Value* taken(Program& program, Value* value);
// Searches the newest values, and favours those that nothing has used. Null if it takes none.
Value* recent(Program& program, const std::function<bool(const Value&)>& fits);
bool satisfies(const Program& program, const Value* value, const Wish& wish);
// The value, if it lies in the range. Else what an ordinary operation or two make of it, or an input.
Value* fitted(Program& program, Value* value, const Wish& wish);
// Whether a scalar differs between active points.
bool varies(const Program& program, const Value* value);
// Whether the flow is uniform, and would stay so after a branch on this scalar.
bool keeps_in_step(const Program& program, const Value* value);
// A Known boolean, which is usually true at some active points and false at others.
Value* condition(Program& program);
// A Known integer below `count`.
Value* index_below(Program& program, uint32_t count);

// Types, as the policy favours them.
uint32_t draw_vector_lanes(Program& program);
Element draw_element(Program& program, Kind kind);
const Type* draw_scalar_or_vector(Program& program);
const Type* draw_aggregate(Program& program);
// Of any shape, and often that of a recent value.
const Type* draw_type(Program& program);

}  // namespace morph::invent
