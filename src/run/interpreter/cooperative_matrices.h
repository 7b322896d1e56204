#pragma once

#include "run/interpreter/decoder.h"

// Each invocation holds the whole of a cooperative matrix, row after row. The oldest headers that we build with lack
// SPV_KHR_cooperative_matrix.
namespace morph::run::interpreter {

constexpr spv::Op kMatrixType = to_opcode(4456);
constexpr spv::Op kMatrixLoad = to_opcode(4457);
constexpr spv::Op kMatrixStore = to_opcode(4458);
constexpr spv::Op kMatrixMulAdd = to_opcode(4459);
constexpr spv::Op kMatrixLength = to_opcode(4460);

}  // namespace morph::run::interpreter
