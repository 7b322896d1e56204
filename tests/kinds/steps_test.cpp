// Runs every .steps file under tests/kinds. With SPIRV_MORPH_UPDATE=1 it rewrites their expectations.

#include <fmt/ranges.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <set>

#include "base/error.h"
#include "engine/diff.h"
#include "engine/replay.h"
#include "engine/sentence.h"
#include "ir/verifier.h"
#include "kinds/registry.h"
#include "kinds/step_file.h"
#include "run/subject.h"
#include "support/places.h"

namespace morph::test {
namespace {

// Expands @%id, @(%base OpName skip) and opcode names, and parses the rest as protobuf text.
void parse_message(std::string text, const Module& module, IdNames& names, google::protobuf::Message& message) {
  static const std::regex shorthand(R"(@(\d+)|@\((\d+) (\w+) ?(\d*)\)|\b(Op[A-Z]\w*))");
  text = names.to_numbers(text, "");
  for (std::smatch match; std::regex_search(text, match, shorthand);) {
    std::string expanded;
    if (match[5].matched) {
      const OpInfo* info = op_info(match.str(5));
      if (info == nullptr) fail("no such opcode: {}", match.str(5));
      expanded = std::to_string(info->opcode);
    } else {
      const std::string base = match.str(match[1].matched ? 1 : 2);
      const std::string opcode =
          match[1].matched ? op_name(module.def(static_cast<Id>(std::stoul(base))).opcode()) : match.str(3);
      expanded =
          fmt::format("{{ base_instruction_result_id: {} target_instruction_opcode: {} num_opcodes_to_ignore: {} }}",
                      base, opcode, match.length(4) == 0 ? "0" : match.str(4));
    }
    text = match.prefix().str() + expanded + match.suffix().str();
  }
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) fail("cannot parse: {}", text);
}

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
  ASSERT_EQ(validation_error(state.module.words(), original.validator), std::nullopt);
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
  Original original = make_original("the module", assemble(names.to_numbers(step_case.module, "%"), "the module"));
  pb::FactSequence facts;
  for (const std::string& fact : step_case.facts) parse_message(fact, original.state.module, names, *facts.add_fact());
  add_facts(original, facts, "the case");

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

std::vector<Path> step_files() {
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / "tests/kinds")) {
    if (entry.path().extension() == ".steps") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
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
