#pragma once

#include "invent/program.h"

// Products that have instructions of their own.
namespace morph::invent {

bool add_integer_dot_product(Program& program);
// Of cooperative matrices, between buffers of their own.
bool add_matrix_product(Program& program);

}  // namespace morph::invent
