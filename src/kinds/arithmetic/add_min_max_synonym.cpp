#include "kinds/arithmetic/identity.h"

namespace morph::kinds::add_min_max_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

constexpr Term umin(In s, In t) { return glsl(GLSLstd450UMin, s, t); }
constexpr Term umax(In s, In t) { return glsl(GLSLstd450UMax, s, t); }
constexpr Term smin(In s, In t) { return glsl(GLSLstd450SMin, s, t); }
constexpr Term smax(In s, In t) { return glsl(GLSLstd450SMax, s, t); }
constexpr Term uclamp(In t, In low, In high) { return glsl(GLSLstd450UClamp, t, low, high); }
constexpr Term sclamp(In t, In low, In high) { return glsl(GLSLstd450SClamp, t, low, high); }
constexpr Term magnitude(In t) { return glsl(GLSLstd450SAbs, t); }
constexpr Term sign(In t) { return glsl(GLSLstd450SSign, t); }

// Bounds in order. Flipping their top bits puts them in signed order.
constexpr Term high = parameter('h', a, -1);
constexpr Term signed_low = a ^ sign_bit;
constexpr Term signed_high = high ^ sign_bit;
constexpr Term shifted_limit = sign_bit >> k;

// clang-format off
constexpr Term kForms[] = {
    // Bounds that no value passes.
    /*  0 */ umin(x, -1),
    /*  1 */ umax(0, x),
    /*  2 */ smin(x, sign_bit - 1),
    /*  3 */ smax(x, sign_bit),
    /*  4 */ uclamp(x, 0, -1),
    /*  5 */ sclamp(x, sign_bit, sign_bit - 1),
    /*  6 */ umin(x & a, a) | (x & ~a),
    /*  7 */ (smax(x >> k, 0) << k) | (x & low_bits(k)),
    /*  8 */ (sclamp(sar(x, k), -shifted_limit, shifted_limit - 1) << k) | (x & low_bits(k)),
    // Bounds that depend on the value.
    /*  9 */ umin(x, umax(x, y)),
    /* 10 */ umax(umin(y, x), x),
    /* 11 */ smin(smax(x, y), x),
    /* 12 */ smax(x, smin(x, a)),
    /* 13 */ umax(x, umin(umin(x, a), c)),
    /* 14 */ smin(x, smax(c, smax(a, x))),
    /* 15 */ uclamp(x, umin(x, a), umax(x, c)),
    /* 16 */ sclamp(x, smin(x, y), smax(x, y)),
    /* 17 */ sclamp(y, x, x),
    /* 18 */ choose(ult(x, y), umin(x, y), umax(x, y)),
    /* 19 */ choose(sge(x, a), smax(x, a), smin(a, x)),
    // What a bound cuts off is put back.
    /* 20 */ smin(x, y) + smax(x, y) - y,
    /* 21 */ umin(x, a) ^ umax(x, a) ^ a,
    /* 22 */ smax(x, 0) + smin(x, 0),
    /* 23 */ ~smax(~x, ~a) + (smax(x, a) - a),
    /* 24 */ (smin(x ^ sign_bit, signed_low) ^ sign_bit) + (umax(x, a) - a),
    /* 25 */ uclamp(x, a, high) + (umax(x, high) - high) - (a - umin(x, a)),
    /* 26 */ sclamp(x, signed_low, signed_high) + smax(x, signed_high) + smin(x, signed_low) - (a + high),
    /* 27 */ smin(smax(x, signed_low), signed_high) + smax(x, signed_high) + smin(x, signed_low) - (a + high),
    // Sign and magnitude. The least number is its own negation.
    /* 28 */ sign(x) * magnitude(x),
    /* 29 */ choose(slt(x, 0), -magnitude(x), magnitude(x)),
    /* 30 */ magnitude(magnitude(-x)) * sign(sign(x)),
    /* 31 */ smax(x, -x) * sclamp(x, -1, 1),
};
// clang-format on

using Frame = IdentityKind<pb::TransformationAddMinMaxSynonym, kForms>;

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Passes an integer through minima, maxima, clamps or its sign and magnitude, as a synonym.",
    .why_safe = "The bounds are in order, and either leave the value alone or what they cut off is put back.",
    .sentence = "Makes a synonym of {%value_id} by minima and maxima, in form {form}, with {%fresh_ids} before "
                "{insert_before}.",
    .weight = 6,
    .follow_ups = "replace_id_with_synonym replace_constant_with_uniform add_min_max_synonym add_algebraic_synonym",
});

}  // namespace morph::kinds::add_min_max_synonym
