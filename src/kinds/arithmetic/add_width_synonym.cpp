#include "kinds/arithmetic/identity.h"
#include "kinds/value_parts/capabilities.h"

namespace morph::kinds::add_width_synonym {
namespace {

using namespace arithmetic;
using namespace arithmetic::notation;

// The width of the step's type.
constexpr Term v({Is::OtherWidth});

constexpr Term widening(In form) { return only_if(ult(w, v), form); }
constexpr Term narrowing(In form) { return only_if(ult(v, w), form); }
constexpr Term halving(In form) { return only_if(eq(v + v, w), form); }

constexpr Term up = parameter('u', 1, v - w);
constexpr Term at = parameter('p', 0, w - v);
constexpr Term high_part = x & ~low_bits(v);

constexpr Term kForms[] = {
    // A wider type, which is at least twice as wide, holds shifts and products without loss.
    /*  0 */ widening(zext(zext(x, v), w)),
    /*  1 */ widening(sext(sext(x, v), w)),
    /*  2 */ widening(zext(sext(x, v), w)),
    /*  3 */ widening(sext(zext(x, v), w)),
    /*  4 */ widening(zext(zext(x, v) << up >> up, w)),
    /*  5 */ widening(sext(sar(sext(x, v) << up, up), w)),
    /*  6 */ widening(sext(sext(x, v) + a, w) - a),
    /*  7 */ widening(zext(zext(x, v) * odd, w) * odd_inverse),
    /*  8 */ widening(zext(udiv(zext(x, v) * d, d), w)),
    /*  9 */ widening(sext(sdiv(sext(x, v) * -e, -e), w)),
    /* 10 */ widening(zext((sext(y, v) << w) | zext(x, v), w)),
    /* 11 */ widening(zext(((zext(x, v) << w) + zext(y, v)) >> w, w)),
    /* 12 */ widening(x + (sext(sext(x, v) >> w, w) - sar(x, w - 1))),
    /* 13 */ widening(choose(eq(sext(x, v), sext(y, v)), y, x)),
    /* 14 */ widening(choose(slt(sext(x, v), zext(x, v)), x | sign_bit, x & ~sign_bit)),
    // A narrower type holds a part.
    /* 15 */ narrowing(zext(zext(x, v), w) | high_part),
    /* 16 */ narrowing((sext(sext(x, v), w) & low_bits(v)) + (x >> v << v)),
    /* 17 */ narrowing(sext(zext(x, v), w) + (x - sar(x << (w - v), w - v))),
    /* 18 */ narrowing((zext(sext(x >> at, v), w) << at) | (x & ~(low_bits(v) << at))),
    /* 19 */ narrowing((sext(sext(sar(x, w - v), v), w) << (w - v)) ^ (x & low_bits(w - v))),
    /* 20 */ narrowing(zext(sext(x + a, v) - a, w) | high_part),
    /* 21 */ narrowing(zext(sext(x, v) * odd * odd_inverse, w) | high_part),
    /* 22 */ narrowing(zext(sext(x ^ y, v) ^ zext(y, v), w) + high_part),
    /* 23 */ halving((zext(zext(x >> v, v), w) << v) | zext(zext(x, v), w)),
    /* 24 */ halving((sext(sext(sar(x, v), v), w) << v) + zext(sext(x, v), w)),
    /* 25 */ halving(recast(pair(sext(x, v), sext(x >> v, v)), Sort::Unsigned, w)),
    // A boolean as a number of that width.
    /* 26 */ ne(zext(choose(b, odd, 0), v), 0),
    /* 27 */ slt(sext(choose(b, -1, 1), v), 0),
};

using Frame = IdentityKind<pb::TransformationAddWidthSynonym, kForms>;

uint32_t any_width(Proposer& p) {
  constexpr std::pair<uint32_t, spv::Capability> kWidths[] = {
      {8, spv::CapabilityInt8}, {16, spv::CapabilityInt16}, {64, spv::CapabilityInt64}};
  const auto [width, capability] = p.random.pick(kWidths);
  return p.random.percent(85) && need_capability(p, capability) ? width : 32;
}

void propose(Proposer& p) {
  const bool is_signed = p.random.coin() && !p.module.has_capability(spv::CapabilityKernel);
  Frame::propose_with(p, {is_signed ? Sort::Signed : Sort::Unsigned, any_width(p)});
}

}  // namespace

extern constexpr Kind kKind = Frame::define({
    .summary = "Widens an integer and narrows it again, or splits it into narrower parts and joins them, as a synonym.",
    .why_safe = "The wider type holds every bit, and what the narrower one drops is put back.",
    .sentence = "Makes a synonym of {%value_id} by way of the width of {%type_id}, in form {form}, with {%fresh_ids} "
                "before {insert_before}.",
    .propose = propose,
    .weight = 6,
    .follow_ups =
        "replace_id_with_synonym add_width_synonym add_algebraic_synonym add_shift_synonym add_min_max_synonym",
});

}  // namespace morph::kinds::add_width_synonym
