#pragma once

#include <map>

#include "ir/module.h"

// Specialisation constants, for the lengths and sizes that depend on them.
namespace morph::run {

// By SpecId.
using Specialisations = std::map<uint32_t, uint64_t>;

// By SpecId.
std::map<uint32_t, Inst> specialisable_constants(const Module& module);

// The bits of a scalar constant, specialised or not. Throws Error for an operation that it lacks.
uint64_t specialised_value(Inst constant, const Specialisations& specialisations);

}  // namespace morph::run
