#pragma once

#include <algorithm>
#include <array>

#include "spirv/words.h"

// The bits of a loop control mask. Parameters follow it in the order of their bits.
namespace morph::kinds::loop_controls {

constexpr Word kUnrolling = Word{spv::LoopControlUnrollMask} | spv::LoopControlDontUnrollMask;
constexpr Word kCounts = Word{spv::LoopControlPeelCountMask} | spv::LoopControlPartialCountMask;
// Each of these has one parameter.
constexpr std::array<Word, 4> kPromisedNumbers = {spv::LoopControlDependencyLengthMask,
                                                  spv::LoopControlMinIterationsMask, spv::LoopControlMaxIterationsMask,
                                                  spv::LoopControlIterationMultipleMask};
constexpr Word kCoreBits = (spv::LoopControlPartialCountMask << 1) - 1;
constexpr Word kPromises = kCoreBits & ~kUnrolling & ~kCounts;

inline uint32_t count_promised_numbers(Word mask) {
  return static_cast<uint32_t>(std::ranges::count_if(kPromisedNumbers, [&](Word bit) { return (mask & bit) != 0; }));
}

}  // namespace morph::kinds::loop_controls
