#include <gtest/gtest.h>

#include "edit/state.h"

namespace morph::test {
namespace {

// The engine looks only at types, so specialisation constants do for values.
class SynonymFacts : public testing::Test {
 protected:
  Id declare(spv::Op opcode, Id type, const Words& operands) {
    return module_.declare(opcode, type, module_.bound(), operands);
  }
  Id value(Id type) { return declare(spv::OpSpecConstant, type, {0}); }
  Id array_of(Id element, Word length) {
    return declare(spv::OpTypeArray, 0, {element, declare(spv::OpConstant, int_, {length})});
  }
  Id compute(spv::Op opcode, const Ids& operands, Id type = 0) {
    const Id result = value(type != 0 ? type : int_);
    facts_.add_equation(module_, {result, opcode, operands});
    return result;
  }
  Id plus(Id a, Id b) { return compute(spv::OpIAdd, {a, b}); }
  Id minus(Id a, Id b) { return compute(spv::OpISub, {a, b}); }
  Id negate(Id a) { return compute(spv::OpSNegate, {a}); }
  Id build(Id type, const Ids& parts) {
    const Id result = value(type);
    for (Word i = 0; i < parts.size(); ++i) relate(parts[i], {result, {i}});
    return result;
  }
  void relate(const Part& a, const Part& b) { facts_.add_synonym(module_, a, b); }
  bool same(const Part& a, const Part& b) const { return facts_.synonyms.are_synonyms(a, b); }
  void close(uint32_t limit) { facts_.synonyms.close(module_, limit); }

  Module module_;
  Facts facts_;
  Id int_ = declare(spv::OpTypeInt, 0, {32, 1});
  Id float_ = declare(spv::OpTypeFloat, 0, {32});
  Id ivec2_ = declare(spv::OpTypeVector, 0, {int_, 2});
  Id x_ = value(int_);
  Id y_ = value(int_);
};

TEST_F(SynonymFacts, SumsAndDifferencesCancel) {
  const Id sum = plus(x_, y_);
  const Id difference = minus(x_, y_);
  EXPECT_TRUE(same(minus(sum, y_), x_));
  EXPECT_TRUE(same(minus(sum, x_), y_));
  EXPECT_TRUE(same(plus(difference, y_), x_));
  EXPECT_TRUE(same(plus(y_, difference), x_));
  EXPECT_TRUE(same(minus(x_, difference), y_));
  EXPECT_FALSE(same(plus(difference, x_), y_));
  EXPECT_FALSE(same(x_, y_));
}

TEST_F(SynonymFacts, ADifferenceCanBeANegation) {
  for (const Id minus_y : {minus(minus(x_, y_), x_), minus(x_, plus(x_, y_)), negate(y_)}) {
    EXPECT_FALSE(same(minus_y, y_));
    EXPECT_TRUE(same(negate(minus_y), y_));
  }
}

TEST_F(SynonymFacts, EquationsCancelThroughSynonyms) {
  const Id sum = plus(x_, y_);
  const Id copy = value(int_);
  relate(copy, y_);
  EXPECT_TRUE(same(minus(sum, copy), x_));
}

TEST_F(SynonymFacts, EqualConversionsFollowTheirOperands) {
  const Id from_x = compute(spv::OpConvertSToF, {x_}, float_);
  const Id from_y = compute(spv::OpConvertSToF, {y_}, float_);
  const Id as_unsigned = compute(spv::OpConvertUToF, {y_}, float_);
  EXPECT_FALSE(same(from_x, from_y));
  relate(x_, y_);
  EXPECT_TRUE(same(from_x, from_y));
  EXPECT_FALSE(same(from_x, as_unsigned));
}

TEST_F(SynonymFacts, TwoCastsOfOneValueAreRelated) {
  const Id first = compute(spv::OpBitcast, {x_}, float_);
  EXPECT_TRUE(same(compute(spv::OpBitcast, {x_}, float_), first));
  EXPECT_TRUE(same(compute(spv::OpBitcast, {first}), x_));
}

TEST_F(SynonymFacts, AnIrrelevantValueIsInNoSynonymOrEquation) {
  facts_.irrelevant_ids.insert(y_);
  relate(x_, y_);
  EXPECT_FALSE(same(x_, y_));
  EXPECT_FALSE(same(minus(plus(x_, y_), y_), x_));
}

TEST_F(SynonymFacts, OnlyTheClosureRelatesCompositesAndItGoesUpEveryLevel) {
  const Id table = array_of(ivec2_, 1);
  const Id a = build(table, {build(ivec2_, {x_, y_})});
  const Id b = build(table, {build(ivec2_, {x_, y_})});
  const Id swapped = build(table, {build(ivec2_, {y_, x_})});
  const Id other_type = build(array_of(ivec2_, 1), {build(ivec2_, {x_, y_})});
  EXPECT_FALSE(same(a, b));
  close(100);
  EXPECT_TRUE(same(a, b));
  EXPECT_FALSE(same(a, swapped));
  EXPECT_FALSE(same(a, other_type));
}

TEST_F(SynonymFacts, TheClosureComesBackToClassesThatWereTooLarge) {
  const Id a = build(ivec2_, {x_, y_});
  const Id b = build(ivec2_, {x_, y_});
  close(2);
  EXPECT_FALSE(same(a, b));
  close(3);
  EXPECT_TRUE(same(a, b));
}

TEST_F(SynonymFacts, ALargeArrayIsRelatedOnlyAtItsEnds) {
  const Id type = array_of(int_, 1'000'000);
  const Id a = value(type);
  const Id b = value(type);
  relate(a, b);
  EXPECT_TRUE(same({a, {9}}, {b, {9}}));
  EXPECT_FALSE(same({a, {10}}, {b, {10}}));
  EXPECT_TRUE(same({a, {999'999}}, {b, {999'999}}));
}

TEST_F(SynonymFacts, NestedArraysAreNotExpandedWithoutBound) {
  Id type = int_;
  for (int level = 0; level < 12; ++level) type = array_of(type, 10);
  const Id a = value(type);
  const Id b = value(type);
  relate(a, b);
  EXPECT_TRUE(same(a, b));
  EXPECT_LT(facts_.synonyms.classes().size(), 10'000U);
}

TEST_F(SynonymFacts, AForgottenIdStartsCleanAndWhatFollowedFromItStays) {
  const Id link = build(ivec2_, {x_, x_});
  relate({link, {0}}, y_);
  facts_.forget(link);
  EXPECT_TRUE(same(x_, y_));
  EXPECT_EQ(facts_.synonyms.of(x_), std::vector<Part>{y_});
  relate(link, value(ivec2_));
  EXPECT_FALSE(same({link, {0}}, x_));
}

}  // namespace
}  // namespace morph::test
