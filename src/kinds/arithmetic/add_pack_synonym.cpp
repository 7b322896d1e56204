#include "kinds/arithmetic/identity.h"

namespace morph::kinds::add_pack_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

constexpr Term as_bits(In t, In width) { return recast(t, Sort::Unsigned, width); }
constexpr Term as_float(In t) { return recast(t, Sort::Float, w); }
constexpr Term packing(GLSLstd450 instruction, In t, Sort sort, In width, In count) {
  return Term({Is::Packing, static_cast<uint16_t>(instruction), static_cast<int32_t>(sort)}, t, width, count);
}
constexpr Term for_one_word(In form) { return only_if(eq(w, 32) & eq(lanes, 1), form); }

// Takes the bits under the mask from `t`, and the rest from x.
constexpr Term rejoin(In t, In mask) { return (t & mask) | (x & ~mask); }

// A device need not keep a NaN, an infinity, a denormal or the sign of a zero. So bits travel only in the fraction of a
// number from 1 to 2.
constexpr Term in_fraction(In bits) { return as_float((x & low_bits(bits)) | (low_bits(w - 2 - bits) << bits)); }
constexpr Term from_fraction(int32_t width, int32_t bits, In real) {
  return only_if(eq(w, width), rejoin(as_bits(real, w), low_bits(bits)));
}
constexpr Term resized(In real, In width) { return convert(spv::OpFConvert, real, Sort::Float, width); }
constexpr Term kHalfFractions = 0x03ff03ff;
constexpr Term kHalfOnes = 0x3c003c00;
constexpr Term kDoubleOne = 0x3ff00000;

constexpr Term repack(GLSLstd450 unpack, GLSLstd450 pack, int32_t channels, In word) {
  return packing(pack, packing(unpack, word, Sort::Float, 32, channels), Sort::Unsigned, 32, 1);
}
// Only 0 and 1 are the same in every implementation's normalised channels, so each carries one bit.
constexpr Term through_channels(GLSLstd450 unpack, GLSLstd450 pack, int32_t channels, int32_t one) {
  const Term lowest_bits = channels == 4 ? 0x01010101 : 0x00010001;
  return for_one_word(rejoin(repack(unpack, pack, channels, (x & lowest_bits) * one), lowest_bits));
}

// A float holds an integer of up to 24 bits exactly.
constexpr Term n = parameter('n', 1, 7 + 16 * ult(16, w));
constexpr Term through_real(spv::Op there, spv::Op back, Sort sort, In t) {
  return convert(back, convert(there, t, Sort::Float, 32), sort, w);
}

constexpr Term kForms[] = {
    // Bit casts between integers.
    /*  0 */ recast(as_bits(x, w), Sort::Signed, w),
    /*  1 */ as_bits(as_bits(x, 8), w),
    /*  2 */ as_bits(recast(x, Sort::Signed, 16), w),
    /*  3 */ as_bits(as_bits(x, 32), w),
    /*  4 */ as_bits(recast(x, Sort::Signed, 64), w),
    /*  5 */ ~as_bits(~as_bits(x, w >> 1), w),
    /*  6 */ lane(as_bits(as_bits(pair(y, x), w + w), w), 1),
    // A float by way of its bits.
    /*  7 */ as_float(recast(f, Sort::Signed, w) + a - a),
    /*  8 */ as_float((as_bits(f, w) & sign_bit) | (as_bits(f, w) & ~sign_bit)),
    /*  9 */ as_float(as_bits(f, w >> 1)),
    /* 10 */ as_float(as_bits(f, w + w)),
    // Bits by way of a float.
    /* 11 */ from_fraction(32, 23, in_fraction(23)),
    /* 12 */ from_fraction(32, 23, core(spv::OpFNegate, in_fraction(23))),
    /* 13 */ from_fraction(32, 23, core(spv::OpFMul, in_fraction(23), 0x40000000)),
    /* 14 */ from_fraction(32, 23, resized(resized(in_fraction(23), 64), 32)),
    /* 15 */ from_fraction(16, 10, resized(resized(in_fraction(10), 32), 16)),
    /* 16 */ from_fraction(64, 52, glsl(GLSLstd450FAbs, in_fraction(52))),
    /* 17 */ through_real(spv::OpConvertUToF, spv::OpConvertFToU, Sort::Unsigned, (x & low_bits(n))) |
        (x & ~low_bits(n)),
    /* 18 */ (through_real(spv::OpConvertSToF, spv::OpConvertFToS, Sort::Signed, sar(x, w - n)) << (w - n)) |
        (x & low_bits(w - n)),
    // Packing instructions.
    /* 19 */
    for_one_word(rejoin(repack(GLSLstd450UnpackHalf2x16, GLSLstd450PackHalf2x16, 2, (x & kHalfFractions) | kHalfOnes),
                        kHalfFractions)),
    /* 20 */ through_channels(GLSLstd450UnpackUnorm4x8, GLSLstd450PackUnorm4x8, 4, 0xff),
    /* 21 */ through_channels(GLSLstd450UnpackSnorm4x8, GLSLstd450PackSnorm4x8, 4, 0x7f),
    /* 22 */ through_channels(GLSLstd450UnpackUnorm2x16, GLSLstd450PackUnorm2x16, 2, 0xffff),
    /* 23 */ through_channels(GLSLstd450UnpackSnorm2x16, GLSLstd450PackSnorm2x16, 2, 0x7fff),
    /* 24 */
    for_one_word(lane(packing(GLSLstd450UnpackDouble2x32,
                              packing(GLSLstd450PackDouble2x32, pair(as_bits(x, 32), kDoubleOne), Sort::Float, 64, 1),
                              Sort::Unsigned, 32, 2),
                      0)),
};

using Frame = IdentityKind<pb::TransformationAddPackSynonym, kForms>;

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Casts, converts or packs a number into another type and back, as a synonym.",
    .why_safe = "Integer bits pass only through floats that every implementation holds exactly.",
    .sentence = "Makes a synonym of {%value_id} by packing or casting it, in form {form}, with {%fresh_ids} before "
                "{insert_before}.",
    .weight = 5,
    .follow_ups = "replace_id_with_synonym push_id_through_variable add_bit_field_synonym add_width_synonym",
});

}  // namespace morph::kinds::add_pack_synonym
