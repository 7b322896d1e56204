#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "cli/log_arguments.h"
#include "cli/output.h"
#include "engine/diff.h"
#include "engine/replay.h"
#include "engine/sentence.h"
#include "engine/unbind.h"
#include "kinds/registry.h"
#include "log/log_file.h"

namespace morph::cli {
namespace {

struct ExplainArguments {
  LogArguments source;
  bool no_diff = false;
  bool json = false;
};

int explain(const ExplainArguments& arguments) {
  const Log log = read_log(arguments.source.log);
  const Original original = arguments.source.read_original(log);
  const Replay result = replay(original, log);
  const std::string diff = arguments.no_diff ? "" : unified_diff(diff_modules(original.words, result.variant.words));

  nlohmann::json steps = nlohmann::json::array();
  auto skipped = result.skipped.begin();
  for (const pb::Transformation& step : log.transformation()) {
    const RegisteredKind* entry = kind_of(step);
    const bool applied = skipped == result.skipped.end() || skipped->index != steps.size();
    const std::string_view kind = entry != nullptr ? entry->name : "unknown";
    const std::string sentence = sentence_for(step);
    steps.push_back({{"step", steps.size() + 1}, {"kind", kind}, {"sentence", sentence}, {"applied", applied}});
    const std::string_view refusal = applied ? "" : skipped++->rule;
    if (!applied) steps.back()["refusal"] = refusal;
    if (entry != nullptr) steps.back()["why_safe"] = entry->kind->info.why_safe;
    if (arguments.json) continue;
    fmt::print("{:>4}. {}: {}{}\n", steps.size(), kind, sentence,
               applied ? "" : fmt::format(" (Skipped: {}.)", refusal));
  }
  if (arguments.json) {
    print_json({{"steps", steps},
                {"warnings", notes_as_json(result.warnings)},
                {"diff", diff},
                {"bound_to_inputs", is_bound(log)}});
    return 0;
  }
  if (is_bound(log)) {
    fmt::print(
        "\nThe log is bound: its steps rest on facts from a run, so the variant is equivalent to the original only for "
        "the inputs of that run.\n");
  }
  if (!diff.empty()) fmt::print("\n--- original\n+++ variant\n{}", diff);
  if (!result.warnings.empty()) print_replay_notes(result);
  return 0;
}

}  // namespace

Action explain_command(Command& command) {
  auto arguments = std::make_shared<ExplainArguments>();
  arguments->source.declare(command);
  command.flag("--no-diff", arguments->no_diff, "Prints only the steps");
  command.flag("--json", arguments->json, "Prints the steps and the diff as JSON");
  command.footer("Ids are the raw ones, as 'spirv-dis --raw-id' prints them.");
  return [arguments] { return explain(*arguments); };
}

}  // namespace morph::cli
