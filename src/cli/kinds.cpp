#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/output.h"
#include "kinds/registry.h"

namespace morph::cli {
namespace {

struct KindsArguments {
  bool json = false;
  bool markdown = false;
};

int list_kinds(const KindsArguments& arguments) {
  std::vector<RegisteredKind> kinds(all_kinds().begin(), all_kinds().end());
  std::ranges::sort(kinds, {}, &RegisteredKind::name);
  if (arguments.json) {
    nlohmann::json list = nlohmann::json::array();
    for (const RegisteredKind& entry : kinds) {
      const KindInfo& info = entry.kind->info;
      list.push_back({{"name", entry.name},
                      {"summary", info.summary},
                      {"why_safe", info.why_safe},
                      {"classic", entry.is_classic()},
                      {"prepares", info.prepares}});
    }
    print_json({{"kinds", list}});
    return 0;
  }
  if (arguments.markdown) {
    fmt::print(
        "# Kinds of step\n\n`spirv-morph kinds --markdown` writes this page from the source. A kind marked * only "
        "prepares the ground for others.\n\n| Kind | What it does | Why the result stays the same |\n|---|---|---|\n");
  }
  for (const RegisteredKind& entry : kinds) {
    const KindInfo& info = entry.kind->info;
    if (arguments.markdown) {
      fmt::print("| `{}`{} | {} | {} |\n", entry.name, info.prepares ? " *" : "", info.summary, info.why_safe);
    } else {
      fmt::print("{:<48}{}\n", entry.name, info.summary);
    }
  }
  return 0;
}

}  // namespace

Action kinds_command(Command& command) {
  auto arguments = std::make_shared<KindsArguments>();
  command.flag("--json", arguments->json, "As JSON, with why each kind is safe");
  command.flag("--markdown", arguments->markdown, "As a Markdown page");
  return [arguments] { return list_kinds(*arguments); };
}

}  // namespace morph::cli
