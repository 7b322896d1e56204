#pragma once

#include "run/interpreter/decoder.h"
#include "run/interpreter/real.h"

// Emits operations that apply a function of Reals to each lane.
namespace morph::run::interpreter {

inline Real real_at(const Op& op, const Cell& cell) { return {cell, op.operand_width, op.is_relaxed}; }

inline Cell result_cell(const Real& real, const Op& op) { return real.cell(op.origin); }
inline Cell result_cell(const Cell& cell, const Op& /*op*/) { return cell; }

// `Function` maps one, two or three Reals to a Real or a Cell.
template <typename Function>
bool emit_float(Decoder& decoder, Function /*function*/) {
  constexpr uint32_t kArity = std::is_invocable_v<Function, Real>         ? 1
                              : std::is_invocable_v<Function, Real, Real> ? 2
                                                                          : 3;
  const Handler handler = [](const Op& op, Invocation& self) {
    for (uint32_t lane = 0; lane < op.count; ++lane) {
      const auto at = [&](uint32_t first) { return real_at(op, self.cells[first + lane]); };
      if constexpr (kArity == 1) {
        self.cells[op.result + lane] = result_cell(Function()(at(op.a)), op);
      } else if constexpr (kArity == 2) {
        self.cells[op.result + lane] = result_cell(Function()(at(op.a), at(op.b)), op);
      } else {
        self.cells[op.result + lane] = result_cell(Function()(at(op.a), at(op.b), at(op.c)), op);
      }
    }
    return &op + 1;
  };
  decoder.emit(handler, kArity);
  return true;
}

Real square_root(const Real& a);
// For what Vulkan gives no precision for: `estimate` holds only if the interpreter stands for the device.
Real on_our_device(const Real& estimate, Machine& machine);

}  // namespace morph::run::interpreter
