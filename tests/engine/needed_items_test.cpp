#include <gtest/gtest.h>

#include "base/random.h"
#include "engine/search/search.h"

namespace morph::test {
namespace {

size_t questions_to_find(const Subset& needed, size_t count) {
  size_t questions = 0;
  Subset accepted = indices_below(count);
  const Subset found = needed_items(count, [&](const Subset& kept) {
    ++questions;
    EXPECT_TRUE(includes(accepted, kept));
    if (includes(kept, needed)) accepted = kept;
    return includes(kept, needed);
  });
  EXPECT_EQ(found, needed);
  EXPECT_EQ(accepted, needed);
  return questions;
}

TEST(NeededItems, AreFoundExactlyAtAnyDensity) {
  Random random(1);
  for (uint32_t count = 0; count < 60; ++count) {
    Subset needed = indices_below(count);
    const uint32_t percent = random.pick({0U, 5U, 30U, 100U});
    std::erase_if(needed, [&](uint32_t /*item*/) { return !random.percent(percent); });
    questions_to_find(needed, count);
  }
}

TEST(NeededItems, CostFewQuestionsWhetherFewOrAllAreNeeded) {
  EXPECT_EQ(questions_to_find({}, 1000), 1U);
  EXPECT_LE(questions_to_find({3, 500, 990}, 1000), 45U);
  EXPECT_LE(questions_to_find(indices_below(200), 200), 230U);
}

}  // namespace
}  // namespace morph::test
