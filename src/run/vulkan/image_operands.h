#pragma once

#include <bit>

#include "ir/module.h"

namespace morph::run {

inline bool is_gather(Inst inst) {
  return inst.is(spv::OpImageGather, spv::OpImageDrefGather, spv::OpImageSparseGather, spv::OpImageSparseDrefGather);
}

// The value of an image instruction's optional operand, up to ConstOffsets. Nothing if it lacks it.
inline Inst image_operand(Inst inst, spv::ImageOperandsMask which) {
  const bool takes_operands =
      (inst.opcode() >= spv::OpImageSampleImplicitLod && inst.opcode() <= spv::OpImageWrite) ||
      (inst.opcode() >= spv::OpImageSparseSampleImplicitLod && inst.opcode() <= spv::OpImageSparseDrefGather);
  if (!takes_operands) return {};
  uint32_t word = 0;
  while (word < inst.size() && inst.is_id(word)) ++word;
  const Word mask = inst[word];
  if ((mask & which) == 0) return {};
  const Word before = mask & (Word{which} - 1);
  // A gradient is two operands.
  return inst.def(word + 1 + static_cast<uint32_t>(std::popcount(before)) +
                  (before >> spv::ImageOperandsGradShift & 1));
}

}  // namespace morph::run
