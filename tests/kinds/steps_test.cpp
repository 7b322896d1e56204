// Runs every .steps file under tests/kinds. With SPIRV_MORPH_UPDATE=1 it rewrites their expectations.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <set>

#include "base/error.h"
#include "engine/diff.h"
#include "engine/replay.h"
#include "engine/sentence.h"
#include "ir/verifier.h"
#include "kinds/registry.h"
#include "kinds/step_file.h"
#include "run/subject.h"
#include "spirv/environment.h"

namespace morph::test {
namespace {

std::set<std::string> facts_in_words(const Facts& facts) {
  std::set<std::string> lines;
  for (const Id id : facts.dead_blocks.ids()) lines.insert(fmt::format("dead %{}", id));
  for (const Id id : facts.livesafe_functions.ids()) lines.insert(fmt::format("livesafe %{}", id));
  for (const Id id : facts.irrelevant_ids.ids()) lines.insert(fmt::format("irrelevant %{}", id));
  for (const Id id : facts.irrelevant_pointees.ids()) lines.insert(fmt::format("irrelevant pointee %{}", id));
  for (const std::vector<Part>& members : facts.synonyms.classes()) {
    std::set<std::pair<Id, Words>> sorted;
    for (const Part& part : members) sorted.emplace(part.id, part.path);
    std::string line = "synonyms";
    for (const auto& [id, path] : sorted) {
      line += path.empty() ? fmt::format(" %{}", id) : fmt::format(" %{}[{}]", id, fmt::join(path, ","));
    }
    lines.insert(line);
  }
  return lines;
}

// The changed lines, each run after the line that it follows, and then the new facts.
std::string changes_in_words(const State& before, const State& after) {
  std::string text;
  const std::vector<DiffLine> lines = diff_modules(before.module.words(), after.module.words());
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].mark != ' ') {
      text += fmt::format("{} {}\n", lines[i].mark, lines[i].text);
    } else if (i + 1 < lines.size() && lines[i + 1].mark == '+') {
      text += fmt::format("@ {}\n", lines[i].text);
    }
  }
  const std::set<std::string> known = facts_in_words(before.facts);
  for (const std::string& fact : facts_in_words(after.facts)) {
    if (!known.contains(fact)) text += fmt::format("fact {}\n", fact);
  }
  return text;
}

void expect_sound(const Original& original, const State& state, bool compares_results) {
  ASSERT_EQ(variant_error(state.module.words(), original.validator), std::nullopt);
  ASSERT_EQ(verification_error(state.module), std::nullopt);
  for (uint64_t seed = 0; compares_results && seed < 4; ++seed) {
    const run::Inputs inputs = run::make_inputs(original.state.module, {seed, 2, run::pinned_values(state.facts)});
    const run::Comparison comparison = run::judge_variant(state, inputs, run::interpret(original.state.module, inputs));
    ASSERT_NE(comparison.verdict, run::Comparison::Verdict::Different) << comparison.detail;
  }
}

// What the case's last step does. The steps before it prepare, and must apply.
std::string outcome_of(const StepCase& step_case) {
  IdNames names;
  const Original original = original_of(step_case, names);
  State state = original.state;
  state.lenient = step_case.has_flag("lenient");
  if (step_case.has_flag("overflow")) {
    for (const std::string& text : step_case.steps) names.to_numbers(text, "");
    state.next_overflow_id = names.bound();
  }
  std::string outcome;
  for (const std::string& text : step_case.steps) {
    if (outcome.starts_with("refused")) fail("a preparing step was {}", outcome);
    pb::Transformation step;
    parse_message(text, state.module, names, step);
    EXPECT_FALSE(sentence_for(step).empty());
    const State before = state;
    const Refusal refusal = apply_step(state, step);
    outcome = refusal ? fmt::format("refused {}\n", refusal.name) : "";
    for (const char* rule : state.warnings) outcome += fmt::format("warned {}\n", rule);
    outcome += changes_in_words(before, state);
    if (!refusal) expect_sound(original, state, !step_case.has_flag("unchecked") && state.warnings.empty());
  }
  return outcome.empty() ? "unchanged\n" : names.to_names(outcome);
}

class Steps : public testing::TestWithParam<Path> {};

TEST_P(Steps, DoWhatTheFileSays) {
  std::vector<StepCase> cases = read_step_file(GetParam());
  ASSERT_FALSE(cases.empty());
  const bool update = std::getenv("SPIRV_MORPH_UPDATE") != nullptr;
  for (StepCase& step_case : cases) {
    SCOPED_TRACE(GetParam().filename().string() + ": " + step_case.title);
    try {
      const std::string outcome = outcome_of(step_case);
      if (update) step_case.expected = outcome;
      EXPECT_EQ(outcome, step_case.expected);
    } catch (const Error& error) {
      ADD_FAILURE() << error.what();
    }
  }
  if (update) update_step_file(GetParam(), cases);
}

INSTANTIATE_TEST_SUITE_P(Kinds, Steps, testing::ValuesIn(step_files()),
                         [](const auto& file) { return file.param.stem().string(); });

TEST(Registry, MatchesTheSchemaAndEveryKindIsTestedAndExplained) {
  std::set<std::string> tested;
  for (const Path& path : step_files()) {
    for (const StepCase& step_case : read_step_file(path)) {
      if (step_case.steps.empty() || step_case.expected.starts_with("refused")) continue;
      tested.insert(step_case.steps.back().substr(0, step_case.steps.back().find(' ')));
    }
  }
  for (const RegisteredKind& entry : all_kinds()) {
    const auto* field = pb::Transformation::descriptor()->FindFieldByNumber(entry.number);
    ASSERT_NE(field, nullptr) << entry.name;
    EXPECT_EQ(field->name(), entry.name);
    EXPECT_TRUE(tested.contains(field->name())) << entry.name << " has no case in which it applies";
  }
}

}  // namespace
}  // namespace morph::test
