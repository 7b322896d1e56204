#pragma once

#include <functional>

#include "invent/program.h"

namespace morph::invent {

// Gives the number for one scalar of a value.
using NumberSource = std::function<Number(uint32_t index, Element element)>;

// A boundary value, a small one or any other.
Number draw_number(Program& program, Element element, const Range& range);
// An integer, or a float that the element's width holds.
Number number_of(Element element, double value);
uint64_t bits_of(const Number& number, Element element);

// In one of the forms that SPIR-V has for it: with nulls, or specialised in whole or in part.
Value* constant(Program& program, const Type* type, const NumberSource& source);
Value* draw_constant(Program& program, const Type* type, const Range& range = {});
// For where a specialisation constant may not go.
Value* fixed_constant(Program& program, const Type* type, const NumberSource& source);
// Every scalar has these bits, or this value.
Value* integer_constant(Program& program, const Type* type, uint64_t bits);
Value* float_constant(Program& program, const Type* type, double value);
// For a result whose numbers the inventor does not know. It has no id yet.
Value* unknown_value(Program& program, const Type* type);
Id undefined_value(Program& program, const Type* type);

}  // namespace morph::invent
