#include <nlohmann/json.hpp>

#include "hunt/hunt_fixture.h"
#include "hunt/text/text.h"

namespace morph::test {
namespace {

constexpr const char* kBindingNote = "for the stored inputs only";

TEST_F(Hunt, AFindingThatNeedsFactsFromARunSaysSo) {
  const std::string unchanged_only = "command=cmp -s {in} " + hunt::shell_word(shader()) + " || kill -SEGV $$";
  ASSERT_EQ(hunt(unchanged_only, 8, {"--kind", "record_fixed_value_synonym"}).exit_status, 2);
  const hunt::Finding finding = results().findings.at(0);
  EXPECT_EQ(nlohmann::json::parse(text_of(finding, "finding.json"))["bound_to_inputs"], true);
  EXPECT_TRUE(contains(text_of(finding, "issue.md"), kBindingNote));
  EXPECT_TRUE(contains(read_file(folder / "report.html", kMaxTextBytes), kBindingNote));
  EXPECT_EQ(morph({"recheck", folder}).exit_status, 2);

  const Path inputs = folder / finding.place() / "inputs.json";
  write_file(inputs, hunt::replaced(text_of(finding, "inputs.json"), "\"size\": 2,", "\"size\": 9,"));
  const auto on_other_inputs = morph({"recheck", folder});
  EXPECT_TRUE(contains(on_other_inputs.out + on_other_inputs.err, "bound to other inputs"));
}

TEST_F(Hunt, AFindingThatNeedsNoFactFromARunIsNotBound) {
  for (const char* seed : {"1", "2", "3", "4"}) {
    folder = scratch.path() / seed;
    ASSERT_EQ(hunt(planted("3"), 1, {"--kind", "adjust_branch_weights", "--seed", seed}).exit_status, 2);
    EXPECT_FALSE(results().findings.at(0).bound_to_inputs);
    EXPECT_FALSE(contains(text_of(results().findings.at(0), "issue.md"), kBindingNote));
  }
}

TEST_F(Hunt, ABoundVariantIsComparedOnlyOnItsOwnInputs) {
  const Path variant = scratch.path() / "variant.spv";
  const Path inputs = scratch.path() / "variant.inputs.json";
  ASSERT_EQ(morph({"run", shader(), "--size", "4", "--save-inputs", scratch.path() / "in.json"}).exit_status, 0);
  const Arguments fuzz = {"fuzz",   shader(), "-o",      variant, "--run-facts", "--inputs", scratch.path() / "in.json",
                          "--seed", "1",      "--steps", "100"};
  EXPECT_TRUE(contains(morph(fuzz).out, "equivalent only on " + inputs.string()));
  EXPECT_EQ(morph({"compare", shader(), variant, "--inputs", inputs}).exit_status, 0);

  const auto refused = morph({"compare", shader(), variant});
  EXPECT_EQ(refused.exit_status, 1);
  EXPECT_TRUE(contains(refused.err, "give those with --inputs"));
  EXPECT_TRUE(morph({"compare", shader(), shader(), "--facts", scratch.path() / "variant.transformations", "--inputs",
                     inputs, "--size", "2", "--force"})
                  .err.starts_with("Warning: "));
  EXPECT_TRUE(morph({"run", variant, "--size", "2"}).err.starts_with("Warning: "));
  EXPECT_TRUE(
      contains(morph({"explain", shader(), scratch.path() / "variant.transformations"}).out, "The log is bound"));
  EXPECT_EQ(morph({"fuzz", shader(), "-o", variant, "--run-facts", "--classic"}).exit_status, 1);
}

}  // namespace
}  // namespace morph::test
