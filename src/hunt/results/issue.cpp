#include "hunt/results/issue.h"

#include <fmt/format.h>

#include <algorithm>

#include "hunt/results/evidence.h"
#include "hunt/targets/locators.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// GitHub takes 65,536 characters in an issue.
constexpr size_t kLongestQuote = 24'000;
constexpr size_t kStepsListed = 30;

// Between more backticks than it holds, so that nothing in it is read as Markdown.
std::string fenced(const std::string& text, std::string_view language = "text") {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{}{}\n{}{}{}\n\n", fence, language, printable(text), text.ends_with('\n') ? "" : "\n", fence);
}

std::string folded(std::string_view summary, const std::string& text, std::string_view language) {
  if (text.empty() || text.size() > kLongestQuote) return "";
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", summary, fenced(text, language));
}

// The module that the issue is about. It quotes no other's ids.
std::string stem_of(const Finding& finding) { return finding.reduced ? "reduced" : "variant"; }

std::string what_happens(const Path& folder, const Finding& finding) {
  std::string text = finding.shortest_detail() + "\n";
  for (const std::string& frame : finding.frames) text += fmt::format("    at {}\n", frame);
  const std::string differences = text_if_present(folder / (finding.file_prefix() + "differences.txt"));
  return fenced(differences.empty() ? text : text + "\n" + differences);
}

std::string the_module(const Path& folder, const Finding& finding) {
  if (!finding.reduced) return folded("variant.spvasm", text_if_present(folder / "variant.spvasm"), "text");
  const std::string module = text_if_present(folder / "reduced.spvasm");
  std::string text =
      module.size() > kLongestQuote ? "`reduced.spvasm` is attached.\n\n" : "`reduced.spvasm`:\n\n" + fenced(module);
  if (finding.reduced->cut_short) text += fmt::format("{}\n\n", kCutShortNote);
  return text + folded("reduced.inputs.json", text_if_present(folder / "reduced.inputs.json"), "json");
}

std::string how_to_reproduce(const Path& folder, const Finding& finding) {
  std::string lines;
  for (const auto& [name, value] : environment_of(finding.target))
    lines += fmt::format("export {}\n", shell_word(fmt::format("{}={}", name, value)));
  for (const std::string& command : finding.reduced ? finding.reduced->commands : finding.commands)
    lines += command + "\n";
  const std::string amber = stem_of(finding) + ".amber";
  if (std::filesystem::exists(folder / amber)) lines += fmt::format("amber {}\n", amber);
  std::string text = "## To reproduce\n\n" + the_module(folder, finding) + (lines.empty() ? "" : fenced(lines, "sh"));
  if (!finding.found_as.empty()) {
    text += "A standard set of passes fails on the attached `variant.spv` too:\n\n" +
            fenced(shell_words(finding.found_with) + (finding.reduced ? "" : ": " + finding.found_as));
  }
  return text + "The attached `reproduce.sh` exits with status 0 while the bug shows.\n\n";
}

std::string how_it_was_made(const Path& folder, const Finding& finding) {
  if (finding.steps.empty() || finding.reduced) return "";
  std::string steps;
  for (size_t at = 0; at < std::min(finding.steps.size(), kStepsListed); ++at) {
    steps += fmt::format("{}. {}\n", at + 1, finding.steps[at].sentence);
  }
  return fmt::format("## How the variant differs\n\n`variant.spv` is `original.spv` after {}:\n\n{}{}",
                     counted(finding.steps.size(), "step"), fenced(steps),
                     folded("The diff", text_if_present(folder / "variant.diff"), "diff"));
}

std::string account_of_failure(const Finding& finding) {
  if (finding.is_own_bug()) {
    return "These steps should keep a shader valid and its result the same, and do not. This is a bug in spirv-morph, "
           "not in a target.";
  }
  if (finding.stops_device()) {
    return fmt::format(
        "The module passes spirv-val, and ends with a defined result in spirv-morph's reference interpreter. The "
        "device {}, "
        "and afterwards runs another shader as it should.",
        finding.verdict == Verdict::DeviceLost ? "is lost" : "does not finish it in time");
  }
  if (finding.is_exhaustion() && finding.reduced) {
    return fmt::format(
        "It passes a limit on a small module that passes spirv-val. A whole shader takes {:.0f} ms of CPU time.",
        finding.original_seconds * 1000);
  }
  if (finding.is_exhaustion()) {
    return fmt::format(
        "The original takes {:.0f} ms of CPU time. A valid variant of it passes a limit far beyond that.",
        finding.original_seconds * 1000);
  }
  if (finding.verdict == Verdict::Crash) return "It crashes on a module that passes spirv-val.";
  if (finding.verdict == Verdict::Rejected) return "It fails on a module that passes spirv-val.";
  if (finding.verdict == Verdict::InvalidOutput) {
    return "The input passes spirv-val, but the output is invalid.";
  }
  const char* route =
      finding.target.is_driver() ? "The driver" : "The SPIR-V that the commands below give, run in that interpreter,";
  const bool is_through_glslang = std::ranges::any_of(
      finding.commands, [](const std::string& command) { return command.starts_with("glslangValidator"); });
  return fmt::format(
      "The module passes spirv-val and has a defined result in spirv-morph's reference interpreter. {} gives another. "
      "Values are compared only as closely as Vulkan pins them down.{}",
      route, is_through_glslang ? " If the GLSL is right, the fault is glslang's." : "");
}

}  // namespace

std::string account_of(const Finding& finding) {
  constexpr const char* kBound =
      " The variant is equivalent to the original for the stored inputs only (inputs.json): it changes code that they "
      "never run, or relies on values that they never vary.";
  std::string text = account_of_failure(finding) + (finding.bound_to_inputs && !finding.reduced ? kBound : "");
  if (!finding.listed_as.empty())
    text += fmt::format(" It matches {}, a bug that is listed with spirv-morph.", finding.listed_as);
  if (!finding.known_as.empty()) text += fmt::format(" It is the known bug {}.", finding.known_as);
  return text;
}

void write_issue(const Path& folder, const Finding& finding) {
  const TargetSort& sort = *finding.target.sort;
  const std::string_view product = sort.locator == &kProgram ? sort.name : finding.target.name;
  write_file(
      folder / "issue.md",
      printable(fmt::format("# {}: {}\n\n{}\n\n{}{}{}## Versions\n\n{}", product, finding.title(), account_of(finding),
                            what_happens(folder, finding), how_to_reproduce(folder, finding),
                            how_it_was_made(folder, finding), fenced(text_if_present(folder / "versions.txt")))));
}

}  // namespace morph::hunt
