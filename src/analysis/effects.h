#pragma once

#include "ir/module.h"

namespace morph {

// What an instruction may do besides computing its result. 0 means that it may run anywhere its operands are available.
using Effects = uint32_t;

namespace effect {
constexpr Effects kReads = 1 << 0;
constexpr Effects kWrites = 1 << 1;
// A barrier or an atomic: memory accesses do not move across it.
constexpr Effects kSynchronises = 1 << 2;
// Its result depends on which invocations reach it together.
constexpr Effects kConvergent = 1 << 3;
// Kills, terminates or demotes.
constexpr Effects kEndsInvocation = 1 << 4;
// Some operand values make it undefined behaviour, so a guard may be protecting it.
constexpr Effects kNeedsGuard = 1 << 5;
// Only some execution models or modes allow it.
constexpr Effects kStageBound = 1 << 6;
// We do not understand it. It has every other effect too.
constexpr Effects kUnknown = 1 << 7;
constexpr Effects kEvery = (1 << 8) - 1;
}  // namespace effect

// Of the instruction alone: a call has none here. Analyses::effects() looks into callees.
Effects own_effects(Inst inst);

}  // namespace morph
