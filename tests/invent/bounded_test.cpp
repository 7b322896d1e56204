#include "invent/model/bounded.h"

#include <gtest/gtest.h>

namespace morph::test {
namespace {

using invent::Bounded;

Bounded single(double value) { return Bounded::of(value, 32); }

TEST(InventedFloats, ASumIsExactOnlyIfEveryGroupingIs) {
  EXPECT_TRUE((single(3) - single(3) + single(1)).is_exact());
  EXPECT_FALSE((single(0x1p30) - single(0x1p30) + single(1)).is_exact());
  EXPECT_FALSE((Bounded::of(2048, 16) + Bounded::of(1, 16)).is_exact());
}

TEST(InventedFloats, WhatRoundingCouldDecideIsRefused) {
  const Bounded nearly_one = single(1) / single(3) * single(3);
  EXPECT_EQ(order_of(nearly_one, single(1)), std::nullopt);
  EXPECT_EQ(order_of(nearly_one, single(1.5)), -1);
  EXPECT_TRUE(rounded_down(nearly_one).is_refused());
  EXPECT_EQ(rounded_down(nearly_one + single(0.5)).value, 1);
  EXPECT_TRUE((single(1) / (nearly_one - single(1))).is_refused());
}

TEST(InventedFloats, EncodingsAreThoseOfIeee754) {
  EXPECT_EQ(invent::encode_float(-1.5, 16), 0xbe00U);
  EXPECT_EQ(invent::encode_float(0.15625, 32), 0x3e200000U);
  EXPECT_EQ(invent::encode_float(2, 64), 0x4000000000000000U);
  EXPECT_EQ(invent::decode_float(0xbe00, 16).value, -1.5);
  EXPECT_EQ(invent::decode_float(0x3e200000, 32).value, 0.15625);
  for (const uint64_t special : {0x7c00U, 0x7e00U, 0x0001U})
    EXPECT_TRUE(invent::decode_float(special, 16).is_refused());
}

}  // namespace
}  // namespace morph::test
