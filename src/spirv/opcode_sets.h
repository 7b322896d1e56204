#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <array>
#include <initializer_list>

#include "spirv/words.h"

// Families of core opcodes. They decide which steps apply, so stored logs depend on their exact members, and the
// grammar's classes, which grow with each extension, cannot stand in for them.
namespace morph {

class OpcodeSet {
 public:
  // Extensions number theirs above this. To name one in a set does not compile.
  static constexpr Word kLimit = 512;

  constexpr OpcodeSet(std::initializer_list<Word> opcodes) {
    for (const Word opcode : opcodes) bits_.at(opcode / 64) |= uint64_t{1} << opcode % 64;
  }

  constexpr bool has(Word opcode) const { return opcode < kLimit && (bits_[opcode / 64] >> opcode % 64 & 1) != 0; }

  constexpr OpcodeSet operator|(OpcodeSet other) const {
    for (size_t i = 0; i < bits_.size(); ++i) other.bits_[i] |= bits_[i];
    return other;
  }

  // In rising order.
  Words members() const {
    Words found;
    for (Word opcode = 0; opcode < kLimit; ++opcode) {
      if (has(opcode)) found.push_back(opcode);
    }
    return found;
  }

 private:
  std::array<uint64_t, kLimit / 64> bits_{};
};

namespace ops {

inline constexpr OpcodeSet kLaneSelections = {spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic,
                                              spv::OpVectorShuffle};
inline constexpr OpcodeSet kCompositeOps =
    kLaneSelections | OpcodeSet{spv::OpCompositeConstruct, spv::OpCompositeExtract, spv::OpCompositeInsert,
                                spv::OpCopyObject, spv::OpTranspose};

inline constexpr OpcodeSet kNumberConversions = {spv::OpConvertFToU, spv::OpConvertFToS, spv::OpConvertSToF,
                                                 spv::OpConvertUToF, spv::OpUConvert,    spv::OpSConvert,
                                                 spv::OpFConvert};
inline constexpr OpcodeSet kPointerConversions = {spv::OpConvertPtrToU, spv::OpConvertUToPtr, spv::OpPtrCastToGeneric,
                                                  spv::OpGenericCastToPtr, spv::OpGenericCastToPtrExplicit};
inline constexpr OpcodeSet kConversions =
    kNumberConversions | kPointerConversions |
    OpcodeSet{spv::OpQuantizeToF16, spv::OpSatConvertSToU, spv::OpSatConvertUToS, spv::OpBitcast};

inline constexpr OpcodeSet kSumsAndProducts = {spv::OpSNegate, spv::OpFNegate, spv::OpIAdd, spv::OpFAdd,
                                               spv::OpISub,    spv::OpFSub,    spv::OpIMul, spv::OpFMul};
inline constexpr OpcodeSet kDivisions = {spv::OpUDiv, spv::OpSDiv, spv::OpFDiv, spv::OpUMod,
                                         spv::OpSRem, spv::OpSMod, spv::OpFRem, spv::OpFMod};
inline constexpr OpcodeSet kLinearProducts = {spv::OpVectorTimesScalar,
                                              spv::OpMatrixTimesScalar,
                                              spv::OpVectorTimesMatrix,
                                              spv::OpMatrixTimesVector,
                                              spv::OpMatrixTimesMatrix,
                                              spv::OpOuterProduct,
                                              spv::OpDot};
inline constexpr OpcodeSet kExtendedArithmetic = {spv::OpIAddCarry, spv::OpISubBorrow, spv::OpUMulExtended,
                                                  spv::OpSMulExtended};
inline constexpr OpcodeSet kArithmetic = kSumsAndProducts | kDivisions | kLinearProducts | kExtendedArithmetic;

inline constexpr OpcodeSet kFloatTests = {spv::OpIsNan,      spv::OpIsInf,         spv::OpIsFinite, spv::OpIsNormal,
                                          spv::OpSignBitSet, spv::OpLessOrGreater, spv::OpOrdered,  spv::OpUnordered};
inline constexpr OpcodeSet kBooleanOps = {spv::OpLogicalEqual, spv::OpLogicalNotEqual, spv::OpLogicalOr,
                                          spv::OpLogicalAnd, spv::OpLogicalNot};
inline constexpr OpcodeSet kIntegerComparisons = {
    spv::OpIEqual,           spv::OpINotEqual,      spv::OpULessThan,
    spv::OpSLessThan,        spv::OpUGreaterThan,   spv::OpSGreaterThan,
    spv::OpULessThanEqual,   spv::OpSLessThanEqual, spv::OpUGreaterThanEqual,
    spv::OpSGreaterThanEqual};
inline constexpr OpcodeSet kFloatComparisons = {
    spv::OpFOrdEqual,         spv::OpFUnordEqual,         spv::OpFOrdNotEqual,         spv::OpFUnordNotEqual,
    spv::OpFOrdLessThan,      spv::OpFUnordLessThan,      spv::OpFOrdGreaterThan,      spv::OpFUnordGreaterThan,
    spv::OpFOrdLessThanEqual, spv::OpFUnordLessThanEqual, spv::OpFOrdGreaterThanEqual, spv::OpFUnordGreaterThanEqual};
inline constexpr OpcodeSet kRelationalOps = kFloatTests | kBooleanOps | kIntegerComparisons | kFloatComparisons |
                                            OpcodeSet{spv::OpAny, spv::OpAll, spv::OpSelect};

inline constexpr OpcodeSet kShifts = {spv::OpShiftRightLogical, spv::OpShiftRightArithmetic, spv::OpShiftLeftLogical};
inline constexpr OpcodeSet kBitwiseOps = {spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd, spv::OpNot};
// Kernels lack these.
inline constexpr OpcodeSet kBitFieldOps = {spv::OpBitFieldInsert, spv::OpBitFieldSExtract, spv::OpBitFieldUExtract,
                                           spv::OpBitReverse};
inline constexpr OpcodeSet kBitOps = kShifts | kBitwiseOps | kBitFieldOps | OpcodeSet{spv::OpBitCount};

inline constexpr OpcodeSet kComputations = kConversions | kArithmetic | kRelationalOps | kBitOps;

inline constexpr OpcodeSet kImageSamples = {
    spv::OpImageSampleImplicitLod,         spv::OpImageSampleExplicitLod,        spv::OpImageSampleDrefImplicitLod,
    spv::OpImageSampleDrefExplicitLod,     spv::OpImageSampleProjImplicitLod,    spv::OpImageSampleProjExplicitLod,
    spv::OpImageSampleProjDrefImplicitLod, spv::OpImageSampleProjDrefExplicitLod};
inline constexpr OpcodeSet kImageLookups =
    kImageSamples | OpcodeSet{spv::OpImageFetch, spv::OpImageGather, spv::OpImageDrefGather};
inline constexpr OpcodeSet kImageOps =
    kImageLookups |
    OpcodeSet{spv::OpSampledImage,     spv::OpImageRead,        spv::OpImageWrite,        spv::OpImage,
              spv::OpImageQueryFormat, spv::OpImageQueryOrder,  spv::OpImageQuerySizeLod, spv::OpImageQuerySize,
              spv::OpImageQueryLod,    spv::OpImageQueryLevels, spv::OpImageQuerySamples};
inline constexpr OpcodeSet kSparseImageSamples = {
    spv::OpImageSparseSampleImplicitLod,         spv::OpImageSparseSampleExplicitLod,
    spv::OpImageSparseSampleDrefImplicitLod,     spv::OpImageSparseSampleDrefExplicitLod,
    spv::OpImageSparseSampleProjImplicitLod,     spv::OpImageSparseSampleProjExplicitLod,
    spv::OpImageSparseSampleProjDrefImplicitLod, spv::OpImageSparseSampleProjDrefExplicitLod};
inline constexpr OpcodeSet kSparseImageReads =
    kSparseImageSamples |
    OpcodeSet{spv::OpImageSparseFetch, spv::OpImageSparseGather, spv::OpImageSparseDrefGather, spv::OpImageSparseRead};

inline constexpr OpcodeSet kDerivatives = {spv::OpDPdx,       spv::OpDPdy,       spv::OpFwidth,
                                           spv::OpDPdxFine,   spv::OpDPdyFine,   spv::OpFwidthFine,
                                           spv::OpDPdxCoarse, spv::OpDPdyCoarse, spv::OpFwidthCoarse};

inline constexpr OpcodeSet kAtomicUpdates = {spv::OpAtomicExchange,
                                             spv::OpAtomicCompareExchange,
                                             spv::OpAtomicCompareExchangeWeak,
                                             spv::OpAtomicIIncrement,
                                             spv::OpAtomicIDecrement,
                                             spv::OpAtomicIAdd,
                                             spv::OpAtomicISub,
                                             spv::OpAtomicSMin,
                                             spv::OpAtomicUMin,
                                             spv::OpAtomicSMax,
                                             spv::OpAtomicUMax,
                                             spv::OpAtomicAnd,
                                             spv::OpAtomicOr,
                                             spv::OpAtomicXor};
inline constexpr OpcodeSet kAtomics = kAtomicUpdates | OpcodeSet{spv::OpAtomicLoad, spv::OpAtomicStore};

inline constexpr OpcodeSet kSubgroupOps = {
    spv::OpGroupNonUniformElect,          spv::OpGroupNonUniformAll,           spv::OpGroupNonUniformAny,
    spv::OpGroupNonUniformAllEqual,       spv::OpGroupNonUniformBroadcast,     spv::OpGroupNonUniformBroadcastFirst,
    spv::OpGroupNonUniformBallot,         spv::OpGroupNonUniformInverseBallot, spv::OpGroupNonUniformBallotBitExtract,
    spv::OpGroupNonUniformBallotBitCount, spv::OpGroupNonUniformBallotFindLSB, spv::OpGroupNonUniformBallotFindMSB,
    spv::OpGroupNonUniformShuffle,        spv::OpGroupNonUniformShuffleXor,    spv::OpGroupNonUniformShuffleUp,
    spv::OpGroupNonUniformShuffleDown,    spv::OpGroupNonUniformIAdd,          spv::OpGroupNonUniformFAdd,
    spv::OpGroupNonUniformIMul,           spv::OpGroupNonUniformFMul,          spv::OpGroupNonUniformSMin,
    spv::OpGroupNonUniformUMin,           spv::OpGroupNonUniformFMin,          spv::OpGroupNonUniformSMax,
    spv::OpGroupNonUniformUMax,           spv::OpGroupNonUniformFMax,          spv::OpGroupNonUniformBitwiseAnd,
    spv::OpGroupNonUniformBitwiseOr,      spv::OpGroupNonUniformBitwiseXor,    spv::OpGroupNonUniformLogicalAnd,
    spv::OpGroupNonUniformLogicalOr,      spv::OpGroupNonUniformLogicalXor,    spv::OpGroupNonUniformQuadBroadcast,
    spv::OpGroupNonUniformQuadSwap};

// The rest are instructions of GLSL.std.450. These take no 64-bit floats.
inline constexpr OpcodeSet kGlslElementaryFunctions = {
    GLSLstd450Radians, GLSLstd450Degrees, GLSLstd450Sin,   GLSLstd450Cos,   GLSLstd450Tan,
    GLSLstd450Asin,    GLSLstd450Acos,    GLSLstd450Atan,  GLSLstd450Sinh,  GLSLstd450Cosh,
    GLSLstd450Tanh,    GLSLstd450Asinh,   GLSLstd450Acosh, GLSLstd450Atanh, GLSLstd450Atan2,
    GLSLstd450Pow,     GLSLstd450Exp,     GLSLstd450Log,   GLSLstd450Exp2,  GLSLstd450Log2};
inline constexpr OpcodeSet kGlslBitSearches = {GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb};
inline constexpr OpcodeSet kGlslInterpolations = {GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtSample,
                                                  GLSLstd450InterpolateAtOffset};

}  // namespace ops
}  // namespace morph
