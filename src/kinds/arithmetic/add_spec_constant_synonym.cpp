#include "kinds/arithmetic/identity.h"

namespace morph::kinds::add_spec_constant_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

// In these forms the subject stands for a new specialisation constant with its value. This one is of any sort.
constexpr Term any({Is::Subject, 0, -1});
// An integer subject's value, as a known number.
constexpr Term value({Is::SubjectBits, 0, bit_of(Sort::Unsigned) | bit_of(Sort::Signed)});

constexpr Term spec(In known) { return Term({Is::Specialised}, known); }
constexpr Term backwards(In vector) { return core(spv::OpVectorShuffle, vector, vector); }
constexpr Term with_first_lane(In vector, In scalar) { return core(spv::OpCompositeInsert, scalar, vector); }

constexpr Term magnitude_bits = spec(value & (sign_bit - 1));

// clang-format off
constexpr Term kForms[] = {
    /*  0 */ any,
    // Sums, products and bits.
    /*  1 */ spec(value - a) + spec(a),
    /*  2 */ spec(value + a) - a,
    /*  3 */ a - spec(a - value),
    /*  4 */ -spec(-value),
    /*  5 */ ~spec(~value),
    /*  6 */ spec(value * odd) * odd_inverse,
    /*  7 */ spec(value ^ a) ^ spec(a),
    /*  8 */ spec(value & a) | (x & ~a),
    // Shifts and divisions.
    /*  9 */ (x >> k << spec(k)) | (value & low_bits(k)),
    /* 10 */ (sar(x, spec(k)) << k) + (value & low_bits(k)),
    /* 11 */ (x << k >> k) | spec(value & ~low_bits(w - k)),
    /* 12 */ udiv(x, d) * d + umod(x, spec(d)),
    /* 13 */ (sdiv(magnitude_bits, e) * e + srem(magnitude_bits, e)) | (value & sign_bit),
    /* 14 */ (sdiv(magnitude_bits, -e) * -e + smod(magnitude_bits, spec(e))) | (value & sign_bit),
    /* 15 */ x + (sdiv(x, e) + sdiv(x, -e)),
    // Other widths.
    /* 16 */ sext(sext(x, w + w), w),
    /* 17 */ (sext(sext(x, w >> 1), w) & low_bits(w >> 1)) | (value & ~low_bits(w >> 1)),
    // Choices and comparisons.
    /* 18 */ choose(eq(spec(a), a), any, 0),
    /* 19 */ choose(ult(spec(d), d - 1), 0, any),
    /* 20 */ choose(slt(x, 0), x | sign_bit, x & ~sign_bit),
    /* 21 */ !!b,
    /* 22 */ differ(agree(b, 0), 1),
    /* 23 */ either(both(b, 1), 0),
    /* 24 */ sge(choose(b, e, -e), 0),
    /* 25 */ ne(choose(b, spec(d), 0), 0),
    // Vectors.
    /* 26 */ lane(pair(0, any), 1),
    /* 27 */ backwards(backwards(any)),
    /* 28 */ with_first_lane(with_first_lane(any, lane(any, 1)), lane(any, 0)),
};
// clang-format on

using Frame = IdentityKind<pb::TransformationAddSpecConstantSynonym, kForms>;

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Declares a specialisation constant, or an expression over some, as a synonym of a constant.",
    .why_safe = "They have no SpecId, so nothing can give them other values than their defaults.",
    .sentence =
        "Declares {%fresh_ids}, specialisation constants that end in a synonym of {%constant_id}, in form {form}.",
    .weight = 5,
    .follow_ups = "replace_id_with_synonym add_spec_constant_op add_algebraic_synonym",
});

}  // namespace morph::kinds::add_spec_constant_synonym
