// Runs every .steps file under tests/kinds. With SPIRV_MORPH_UPDATE=1 it rewrites their expectations.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <regex>
#include <set>
#include <sstream>

#include "analysis/verifier.h"
#include "base/error.h"
#include "base/limits.h"
#include "engine/diff.h"
#include "engine/replay.h"
#include "engine/sentence.h"
#include "kinds/registry.h"
#include "kinds/step_file.h"
#include "run/subject.h"
#include "spirv/environment.h"
#include "support/places.h"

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

// Gives the reason if the interpreter has no verdict on any of the inputs that it tries.
std::optional<std::string> expect_same_results(const Original& original, const State& state) {
  std::optional<std::string> doubt = "";
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const run::Inputs inputs = run::make_inputs(original.state.module, {seed, 2, run::pinned_values(state.facts)});
    const run::Outcome expected = run::interpret(original.state.module, inputs);
    const run::Comparison comparison = run::judge_variant(state, inputs, expected);
    EXPECT_NE(comparison.verdict, run::Comparison::Verdict::Different) << comparison.detail;
    if (comparison.verdict == run::Comparison::Verdict::Same && !expected.outputs.empty()) doubt.reset();
    if (doubt) doubt = comparison.detail.empty() ? "there is no output" : comparison.detail;
  }
  return doubt;
}

void expect_sound(const StepCase& step_case, const Original& original, const State& state) {
  ASSERT_EQ(variant_error(state.module.words(), original.validator), std::nullopt);
  ASSERT_EQ(verification_error(state.module, state.analyses), std::nullopt);
  if (step_case.has_flag("unchecked") || !state.warnings.empty()) return;
  const auto doubt = expect_same_results(original, state);
  if (doubt && !step_case.has_flag("no verdict")) {
    ADD_FAILURE() << "no verdict (" << *doubt << "): give the module an output, or say 'with no verdict because ...'";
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
  // This fills the caches, so that the first step can leave one stale.
  EXPECT_EQ(verification_error(state.module, state.analyses), std::nullopt);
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
    if (!refusal) expect_sound(step_case, original, state);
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

// The string literals in the C++ files under a folder that are spelt like the name of a rule.
std::set<std::string> names_quoted_under(const Path& folder) {
  static const std::regex name("[a-z0-9]+(_[a-z0-9]+)+");
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / folder)) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") continue;
    std::istringstream text(read_file(entry.path(), kMaxTextBytes));
    for (std::string piece; std::getline(text, piece, '"');) {
      if (piece.size() < 80 && std::regex_match(piece, name)) names.insert(piece);
    }
  }
  return names;
}

TEST(Registry, EveryRefusalHasACase) {
  std::set<std::string> refusals = names_quoted_under("src/edit");
  refusals.merge(names_quoted_under("src/kinds"));
  std::erase_if(refusals, [](const std::string& name) { return kind_named(name) != nullptr; });
  ASSERT_GT(refusals.size(), 250U);

  // Records that are too long for a .steps file have their cases in C++.
  std::set<std::string> tested = names_quoted_under("tests/kinds");
  for (const Path& path : step_files()) {
    for (const StepCase& step_case : read_step_file(path)) {
      std::istringstream expected(step_case.expected);
      for (std::string word, name; expected >> word && (word == "refused" || word == "warned") && expected >> name;) {
        tested.insert(name);
      }
    }
  }
  for (const std::string& name : refusals) EXPECT_TRUE(tested.contains(name)) << name << " has no case";
}

}  // namespace
}  // namespace morph::test
