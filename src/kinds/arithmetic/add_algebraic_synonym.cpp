#include "kinds/arithmetic/identity.h"

namespace morph::kinds::add_algebraic_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

constexpr Term sign = sar(x, w - 1);
constexpr Term magnitude_bits = x & (sign_bit - 1);
// The remainder with the sign of x, which Vulkan's OpSRem does not give.
constexpr Term signed_rest = (umod((x ^ sign) - sign, e) ^ sign) - sign;
constexpr Term quotient = udiv(x, d);

constexpr Term as_number(In condition) { return choose(condition, 1, 0); }

// clang-format off
constexpr Term kForms[] = {
    // Sums and negations, which wrap around.
    /*  0 */ (x + a) + -a,
    /*  1 */ a - (a - x),
    /*  2 */ ((x + a) + c) - (a + c),
    /*  3 */ (a + c) + ((x - a) - c),
    /*  4 */ (c - (a - x)) + (a - c),
    /*  5 */ (c - a) - (c - (a + x)),
    /*  6 */ -(a - x) + a,
    /*  7 */ a - (-x + a),
    /*  8 */ -(-x - a) - a,
    /*  9 */ ~-x + 1,
    /* 10 */ -~x - 1,
    /* 11 */ ~(a - x) + (a + 1),
    /* 12 */ (x ^ a ^ c) ^ (a ^ c),  // NOLINT(misc-redundant-expression)
    /* 13 */ ~(x ^ a) ^ ~a,
    /* 14 */ (x + sign_bit) ^ sign_bit,
    /* 15 */ recast(recast(x, Sort::Signed, w) + a, Sort::Unsigned, w) - a,
    // Products. An odd number has an inverse.
    /* 16 */ x * odd * odd_inverse,
    /* 17 */ (odd * x + a) * odd_inverse - a * odd_inverse,
    /* 18 */ -(x * odd) * -odd_inverse,
    /* 19 */ -odd_inverse * (-x * odd),
    /* 20 */ x * a + x * (1 - a),
    /* 21 */ a * x - x * (a - 1),
    /* 22 */ (x + y) * a - y * a - x * (a - 1),
    /* 23 */ x * (y + 1) - y * x,
    // Quotients and remainders.
    /* 24 */ quotient * d + umod(x, d),
    /* 25 */ udiv(x, y | 1) * (y | 1) + umod(x, y | 1),
    /* 26 */ (udiv(quotient, e) * e + umod(quotient, e)) * d + umod(x, d),
    /* 27 */ udiv(quotient * d, d) * d + umod(umod(x, d), d),
    /* 28 */ sdiv(x, e) * e + signed_rest,
    /* 29 */ sdiv(x, -e) * -e + signed_rest,
    /* 30 */ x ^ sdiv(x, e) ^ -sdiv(x, -e),
    /* 31 */ (sdiv(magnitude_bits, e) * e + srem(magnitude_bits, e)) | (x & sign_bit),
    /* 32 */ (udiv(magnitude_bits, e) * e + smod(magnitude_bits, e)) ^ (x & sign_bit),
    /* 33 */ udiv(sdiv(x, 1), 1) + umod(x, 1),
    // Bits and sums together.
    /* 34 */ (x ^ y) ^ y,  // NOLINT(misc-redundant-expression)
    /* 35 */ (x | y) - (~x & y),
    /* 36 */ (x & y) + (x & ~y),
    /* 37 */ (x ^ y) + 2 * (x & y) - y,
    /* 38 */ (x | y) + (x & y) - y,
    /* 39 */ (x ^ y) - ((~x & y) << 1) + y,
    /* 40 */ x & (x | y),
    /* 41 */ x | (y & x),
    /* 42 */ ~(~x + y) + y,
    // Comparisons.
    /* 43 */ choose(eq(x, a), a, x),
    /* 44 */ choose(ne(x, y), x, y),
    /* 45 */ choose(slt(x, 0), x | sign_bit, magnitude_bits),
    /* 46 */ choose(uge(x, d), x | as_number(eq(x, 0)), umod(x, d)),
    /* 47 */ x + (as_number(ult(x + a, a)) - as_number(ult(~a, x))),
    /* 48 */ x ^ as_number(differ(slt(x, y), ult(x + sign_bit, y ^ sign_bit))),
    /* 49 */ x * as_number(both(uge(x, 0), sge(x, sign_bit))),
    // Booleans, by way of integers and of each other.
    /* 50 */ ne(as_number(b), 0),
    /* 51 */ eq(choose(b, a, ~a), a),
    /* 52 */ slt(choose(b, -e, e), 0),
    /* 53 */ ult(choose(b, d - 1, d), d),
    /* 54 */ ne(choose(b, odd, odd - 1) & 1, 0),
    /* 55 */ !sge(-as_number(b), 0),
    /* 56 */ eq(as_number(b) ^ as_number(y), choose(y, 0, 1)),
    /* 57 */ differ(differ(b, y), y),
    /* 58 */ agree(y, agree(b, y)),
    /* 59 */ either(both(b, y), both(b, !y)),
    /* 60 */ choose(b, either(b, y), both(y, b)),
    /* 61 */ differ(agree(b, 0), 1),
};
// clang-format on

using Frame = IdentityKind<pb::TransformationAddAlgebraicSynonym, kForms>;

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Computes an integer or a boolean again by a chain of operations that cancel, as a synonym.",
    .why_safe = "The identity holds for every value, with wrap-around, and no divisor is 0 or -1.",
    .sentence = "Makes a synonym of {%value_id} by algebra, in form {form}, with {%fresh_ids} before {insert_before}.",
    .weight = 12,
    .follow_ups = "replace_id_with_synonym replace_constant_with_uniform add_algebraic_synonym apply_de_morgan "
                  "replace_opselect_with_conditional_branch replace_add_sub_mul_with_carrying_extended",
});

}  // namespace morph::kinds::add_algebraic_synonym
