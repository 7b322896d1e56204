#include "hunt/report/card.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "hunt/report/markup.h"
#include "hunt/results/evidence.h"
#include "hunt/results/issue.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

constexpr size_t kMostStepsShown = 60;
constexpr size_t kMostFramesShown = 5;
constexpr size_t kMostLogBytesShown = 4000;
constexpr size_t kMostModuleBytesShown = 12'000;

std::string block(std::string_view heading, const std::string& text) {
  return text.empty() ? "" : fmt::format("<h4>{}</h4><pre>{}</pre>", heading, escaped(text));
}

std::string pictures(const std::string& prefix) {
  std::string figures;
  for (const char* name : {"expected", "actual", "difference"}) {
    const std::string png = text_if_present(fmt::format("{}{}.png", prefix, name));
    if (png.empty()) return "";
    const std::span bytes(reinterpret_cast<const uint8_t*>(png.data()), png.size());
    figures +=
        fmt::format(R"(<figure><img alt="{0}" src="data:image/png,%{1:02x}"><figcaption>{0}</figcaption></figure>)",
                    name, fmt::join(bytes, "%"));
  }
  return "<div class=pictures>" + figures + "</div>";
}

std::string step_list(const Finding& finding) {
  if (finding.steps.empty()) return "";
  std::string items;
  for (size_t at = 0; at < std::min(finding.steps.size(), kMostStepsShown); ++at) {
    const Finding::Step& step = finding.steps[at];
    const bool tells = std::ranges::count(finding.kinds, step.kind) != 0;
    items += fmt::format("<li{}>{} <code>{}</code>", tells ? "" : " class=faint", escaped(step.sentence),
                         escaped(step.kind));
  }
  return fmt::format("<h4>{}, shrunk from {}</h4><ol>{}</ol>", counted(finding.steps.size(), "step"),
                     with_commas(finding.steps_at_start), items);
}

std::string file_links(const Path& folder, const Finding& finding) {
  std::string links;
  for (const char* name :
       {"issue.md", "reproduce.sh", "reduced.spvasm", "reduced.inputs.json", "reduced.amber", "variant.spvasm",
        "original.spvasm", "output.spvasm", "output.glsl", "output.wgsl", "variant.amber", "inputs.json"}) {
    if (std::error_code missing; !std::filesystem::exists(folder / name, missing)) continue;
    links += fmt::format(R"(<a href="{}">{}</a>)", escaped((finding.place() / name).string()), name);
  }
  return fmt::format("<p class=files><code>{}/</code>{}</p>", escaped(finding.place().string()), links);
}

std::string reduced_module(const Path& folder, const Finding& finding) {
  if (!finding.reduced) return "";
  const std::string text = text_if_present(folder / "reduced.spvasm");
  return block("The reduced module",
               text.size() > kMostModuleBytesShown ? text.substr(0, kMostModuleBytesShown) + "..." : text) +
         (finding.reduced->cut_short ? fmt::format("<p>{} <code>spirv-morph reduce</code> goes on.</p>", kCutShortNote)
                                     : "");
}

std::string how_it_was_found(const Path& folder, const Finding& finding) {
  std::string text =
      fmt::format("<p>The original is <code>{}</code>.</p>", escaped(Path(finding.shader).filename().string()));
  if (!finding.found_as.empty()) {
    text += block("Also fails with", shell_words(finding.found_with) + ": " + finding.found_as);
  }
  text += step_list(finding);
  if (const std::string diff = text_if_present(folder / "variant.diff"); !diff.empty()) text += side_by_side(diff);
  if (!finding.reduced) return text;
  return fmt::format(
      "<details class=aside><summary>The variant that it was reduced from, which has other ids</summary>{}</details>",
      text);
}

std::string card_body(const Path& folder, const Finding& finding) {
  const std::string prefix = folder / finding.file_prefix();
  std::string body = fmt::format("<p>{}</p>", escaped(account_of(finding))) + reduced_module(folder, finding);
  body += block("Commands",
                fmt::to_string(fmt::join(finding.reduced ? finding.reduced->commands : finding.commands, "\n")));
  body += pictures(prefix) + block("Values", text_if_present(prefix + "differences.txt"));
  const std::span frames(finding.frames.data(), std::min(finding.frames.size(), kMostFramesShown));
  body += block("Top of the stack", fmt::to_string(fmt::join(frames, "\n")));
  body += block("What it printed", text_if_present(prefix + "output.log").substr(0, kMostLogBytesShown));
  return body + how_it_was_found(folder, finding) + file_links(folder, finding);
}

}  // namespace

std::string verdict_badge(Verdict verdict) {
  const std::string name(verdict_name(verdict));
  return fmt::format(R"(<span class="badge {}">{}</span>)", name, replaced(name, "-", " "));
}

std::string finding_card(const Results& results, const Finding& finding, bool open) {
  const uint64_t seen = results.times_seen(finding);
  const char* standing = finding.is_own_bug() ? "" : finding.counts() ? "new, " : "known, ";
  const std::string size = standing + finding.size_text();
  return fmt::format(R"(<details class=card id="{}"{}><summary>{}<span class=what><b>{}</b><code>{}</code></span>)"
                     "<span class=meta>{}<br>seen {}</span></summary><div class=body>{}</div></details>\n",
                     escaped(finding.name), open ? " open" : "", verdict_badge(finding.verdict),
                     escaped(finding.title()), escaped(finding.shortest_detail()), size,
                     seen == 1 ? "once" : counted(seen, "time"), card_body(results.folder_of(finding), finding));
}

}  // namespace morph::hunt
