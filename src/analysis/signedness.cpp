#include "analysis/signedness.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <span>

namespace morph {
namespace {

struct Twins {
  Word as_signed;
  Word as_unsigned;
  // The operands whose sign matters.
  uint32_t first_word;
  uint32_t count;
  // Front ends give it a result of its operands' type.
  bool has_like_result = false;
};

constexpr Twins kCoreTwins[] = {{spv::OpSDiv, spv::OpUDiv, 0, 2},
                                {spv::OpSMod, spv::OpUMod, 0, 2},
                                {spv::OpSRem, spv::OpUMod, 0, 2},
                                {spv::OpSMulExtended, spv::OpUMulExtended, 0, 2},
                                {spv::OpSLessThan, spv::OpULessThan, 0, 2},
                                {spv::OpSLessThanEqual, spv::OpULessThanEqual, 0, 2},
                                {spv::OpSGreaterThan, spv::OpUGreaterThan, 0, 2},
                                {spv::OpSGreaterThanEqual, spv::OpUGreaterThanEqual, 0, 2},
                                {spv::OpSConvert, spv::OpUConvert, 0, 1},
                                {spv::OpConvertSToF, spv::OpConvertUToF, 0, 1},
                                {spv::OpShiftRightArithmetic, spv::OpShiftRightLogical, 0, 1},
                                {spv::OpBitFieldSExtract, spv::OpBitFieldUExtract, 0, 1},
                                {spv::OpAtomicSMin, spv::OpAtomicUMin, 3, 1},
                                {spv::OpAtomicSMax, spv::OpAtomicUMax, 3, 1},
                                {spv::OpGroupNonUniformSMin, spv::OpGroupNonUniformUMin, 2, 1},
                                {spv::OpGroupNonUniformSMax, spv::OpGroupNonUniformUMax, 2, 1}};
constexpr Twins kGlslTwins[] = {{GLSLstd450SMin, GLSLstd450UMin, 2, 2, true},
                                {GLSLstd450SMax, GLSLstd450UMax, 2, 2, true},
                                {GLSLstd450SClamp, GLSLstd450UClamp, 2, 3, true},
                                {GLSLstd450FindSMsb, GLSLstd450FindUMsb, 2, 1}};

std::optional<Word> twin_among(std::span<const Twins> table, Word code, Inst inst) {
  for (const Twins& twins : table) {
    if (code != twins.as_signed && code != twins.as_unsigned) continue;
    const bool reads_signed = code == twins.as_signed;
    bool fits = !twins.has_like_result || inst.type().is_signed() == reads_signed;
    for (uint32_t word = twins.first_word; word < twins.first_word + twins.count; ++word) {
      fits &= inst.def(word).type().is_signed() == reads_signed;
    }
    if (!fits) return reads_signed ? twins.as_unsigned : twins.as_signed;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Word> twin_that_fits_type(Inst inst) {
  // A kernel's types have no sign.
  if (inst.module().has_capability(spv::CapabilityKernel)) return std::nullopt;
  if (!inst.is(spv::OpExtInst)) return twin_among(kCoreTwins, inst.opcode(), inst);
  const bool is_glsl = inst.module().instruction_set(inst[0]) == InstructionSet::Glsl;
  return is_glsl ? twin_among(kGlslTwins, inst[1], inst) : std::nullopt;
}

}  // namespace morph
