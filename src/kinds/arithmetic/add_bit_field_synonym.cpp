#include "kinds/arithmetic/identity.h"

namespace morph::kinds::add_bit_field_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

constexpr Term insert(In base, In bits, In offset, In count) {
  return core(spv::OpBitFieldInsert, base, bits, offset, count);
}
constexpr Term uextract(In base, In offset, In count) { return core(spv::OpBitFieldUExtract, base, offset, count); }
constexpr Term sextract(In base, In offset, In count) { return core(spv::OpBitFieldSExtract, base, offset, count); }
constexpr Term reverse(In t) { return core(spv::OpBitReverse, t); }
constexpr Term population(In t) { return core(spv::OpBitCount, t); }

// A field may be empty, or all of the word.
constexpr Term at = parameter('p', 0, w - 1, Token::kSameInEachLane);
constexpr Term size = parameter('n', 0, w - at, Token::kSameInEachLane);
constexpr Term field = low_bits(size) << at;
constexpr Term cut = parameter('u', 0, w, Token::kSameInEachLane);
constexpr Term varying_at = lane(y, 0) & 15;
constexpr Term varying_size = lane(y, 0) >> 28;
constexpr Term highest_bit = 1 << glsl(GLSLstd450FindUMsb, x | 1);
constexpr Term spare_sign_bits = 30 - glsl(GLSLstd450FindSMsb, x);

// clang-format off
constexpr Term kForms[] = {
    // Fields that go back where they came from.
    /*  0 */ insert(x, uextract(x, at, size), at, size),
    /*  1 */ insert(x, sextract(x, at, size), at, size),
    /*  2 */ insert(x & ~field, x >> at, at, size),
    /*  3 */ insert(insert(x, a, at, size), uextract(x, at, size), at, size),
    /*  4 */ (uextract(x, at, size) << at) | (x & ~field),
    /*  5 */ insert(x, 0, at, size) ^ (x & field),
    /*  6 */ insert(uextract(x, 0, cut), uextract(x, cut, w - cut), cut, w - cut),
    /*  7 */ (sextract(x, at, w - at) << at) + uextract(x, 0, at),
    /*  8 */ insert(x, uextract(insert(y, x >> at, at, size), at, size), at, size),
    /*  9 */
    insert(insert(x, y, varying_at, varying_size), sextract(x, varying_at, varying_size), varying_at, varying_size),
    // Whole and empty fields.
    /* 10 */ insert(y, x, 0, w),
    /* 11 */ insert(x, y, cut, 0),
    /* 12 */ uextract(x, 0, w),
    /* 13 */ sextract(x, 0, w),
    /* 14 */ x + sextract(y, cut, 0),
    // Reversing, counting and finding bits.
    /* 15 */ reverse(reverse(x)),
    /* 16 */ reverse(reverse(x) ^ a) ^ reverse(a),
    /* 17 */ (reverse(reverse(x) >> k) >> k) | (x & ~low_bits(w - k)),
    /* 18 */ x + (population(x) + population(~x) - w),
    /* 19 */ x ^ (population(x & y) + population(x | y) - population(x) - population(y)),
    /* 20 */ (x & (x - 1)) | (x & (1 << glsl(GLSLstd450FindILsb, x | sign_bit))),
    /* 21 */ (x & (highest_bit - 1)) | (x & highest_bit),
    /* 22 */ sar(x << spare_sign_bits, spare_sign_bits),
    // Masks that split and join.
    /* 23 */ (x & a) | (x & ~a),
    /* 24 */ (x & a) + (x & ~a),
    /* 25 */ (x | a) & (x | ~a),
    /* 26 */ (x & field) ^ (x & ~field),
    /* 27 */ ((((x ^ y) & a) ^ y) & a) | (x & ~a),
    /* 28 */ (x & a & c) | (x & ~(a & c)),
    /* 29 */ ((x | a | c) ^ (a | c)) | (x & (a | c)),
};
// clang-format on

using Frame = IdentityKind<pb::TransformationAddBitFieldSynonym, kForms>;

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Takes an integer apart into bit fields or masked parts and joins them again, as a synonym.",
    .why_safe = "Every bit returns to its place, and no field reaches past the end of the word.",
    .sentence =
        "Makes a synonym of {%value_id} from its bit fields, in form {form}, with {%fresh_ids} before {insert_before}.",
    .weight = 6,
    .follow_ups = "replace_id_with_synonym replace_constant_with_uniform add_shift_synonym apply_de_morgan",
});

}  // namespace morph::kinds::add_bit_field_synonym
