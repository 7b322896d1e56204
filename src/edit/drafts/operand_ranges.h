#pragma once

#include <vector>

#include "facts/facts.h"

// The operand values for which an instruction is defined, and whether an operand is sure to hold one.
namespace morph {

// Bit patterns, compared as unsigned numbers in each lane. Floats that are not negative are ordered in the same way.
// Every bit of `low` is set in `high`, so (x & high) | low is in the range, whatever x is.
struct OperandRange {
  uint32_t word;
  uint64_t low;
  uint64_t high;
};

// The instruction is defined when each of these operands is in its range. Access chains are not covered.
std::vector<OperandRange> operand_ranges(Inst inst, const Facts& facts);

// Whether the operand is a constant in the range, or masked into it by constants. Irrelevant ones do not count.
bool stays_in_range(Inst inst, const OperandRange& range, const Facts& facts);

}  // namespace morph
