#include "kinds/arithmetic/identity.h"

namespace morph::kinds::add_shift_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

constexpr Term j = parameter('j', 1, w - 1);
constexpr Term half_or_more = parameter('h', w >> 1, w - 1);
constexpr Term power = 1 << k;
constexpr Term low_part = x & low_bits(k);
constexpr Term high_part = x & ~low_bits(w - k);
// A power of two that is positive as a signed number too.
constexpr Term m = parameter('m', 1, w - 2);
constexpr Term varying = y & (w - 1);
constexpr Term varying_rest = -y & (w - 1);

constexpr Term rotate(In t, In left, In right) { return (t << left) | (t >> right); }
constexpr Term spread_left(In t) { return t ^ (t << half_or_more); }
constexpr Term spread_right(In t) { return t ^ (t >> half_or_more); }

// clang-format off
constexpr Term kForms[] = {
    // There and back.
    /*  0 */ rotate(rotate(x, k, w - k), w - k, k),
    /*  1 */ (rotate(x, k, w - k) >> k) + (x >> (w - k) << (w - k)),
    /*  2 */ rotate(rotate(x, varying, varying_rest), varying_rest, varying),
    /*  3 */ spread_left(spread_left(x)),
    /*  4 */ spread_right(spread_right(x)),
    /*  5 */ sar(x << 0, 0) >> 0,
    // What a shift loses is put back.
    /*  6 */ (x >> k << k) | low_part,
    /*  7 */ (sar(x, k) << k) + low_part,
    /*  8 */ (x << k >> k) | high_part,
    /*  9 */ (sar(x << k, k) & low_bits(w - k)) ^ high_part,
    /* 10 */ (x >> k << k) ^ (x << (w - k) >> (w - k)),
    /* 11 */ (x >> varying << varying) | (x & low_bits(varying)),
    /* 12 */ (sar(x, varying) << varying) + (x & ~(-1 << varying)),
    // Two shifts in a row, which together may exceed the width.
    /* 13 */ (x >> k >> j << j << k) | (x & low_bits(k + j)),
    /* 14 */ (x << k << j >> j >> k) | (x & ~(low_bits(w) >> k >> j)),
    /* 15 */ (sar(sar(x, k), j) << k << j) | (x & low_bits(k + j)),
    /* 16 */ (x << k >> j << j >> k) | (x & ~(low_bits(w - k) << k >> j << j >> k)),
    // The sign, spread over the word.
    /* 17 */ x ^ sar(x, w - 1) ^ -(x >> (w - 1)),
    /* 18 */ (sar(x, k) ^ (x >> k) ^ (sar(x, w - 1) << (w - k))) + x,
    // Powers of two.
    /* 19 */ (x >> k) * power + low_part,
    /* 20 */ (x * power >> k) | high_part,
    /* 21 */ (x << k) - x * low_bits(k),
    /* 22 */ (udiv(x, power) << k) | umod(x, power),
    /* 23 */ (udiv(x, 1 << varying) << varying) + umod(x, 1 << varying),
    /* 24 */ (sdiv(x - low_part, power) << k) | low_part,
    /* 25 */ x ^ sdiv(x, 1 << m) ^ sar(x + (sar(x, w - 1) & low_bits(m)), m),
    /* 26 */ (sar(x, m) << m) | smod(x & (sign_bit - 1), 1 << m),
    /* 27 */ ((x + (a << k)) >> k << k) - (a << k) + low_part,
};
// clang-format on

using Frame = IdentityKind<pb::TransformationAddShiftSynonym, kForms>;

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Shifts or rotates an integer, or scales it by a power of two, and undoes that, as a synonym.",
    .why_safe = "Each shift is shorter than the width, and the bits that it loses are put back.",
    .sentence = "Makes a synonym of {%value_id} by shifts, in form {form}, with {%fresh_ids} before {insert_before}.",
    .weight = 6,
    .follow_ups = "replace_id_with_synonym replace_constant_with_uniform add_bit_field_synonym add_algebraic_synonym",
});

}  // namespace morph::kinds::add_shift_synonym
