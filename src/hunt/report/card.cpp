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

std::string block(std::string_view heading, const std::string& text) {
  return text.empty() ? "" : fmt::format("<h4>{}</h4><pre>{}</pre>", heading, escaped(text));
}

std::string pictures(const Path& folder) {
  std::string figures;
  for (const char* name : {"expected", "actual", "difference"}) {
    const std::string png = text_if_present(folder / fmt::format("{}.png", name));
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
  for (const char* name : {"issue.md", "reproduce.sh", "reduced.spvasm", "variant.spvasm", "original.spvasm",
                           "output.spvasm", "output.glsl", "variant.amber", "inputs.json"}) {
    if (std::error_code missing; !std::filesystem::exists(folder / name, missing)) continue;
    links += fmt::format(R"(<a href="{}">{}</a>)", escaped((finding.place() / name).string()), name);
  }
  return fmt::format("<p class=files><code>{}/</code>{}</p>", escaped(finding.place().string()), links);
}

std::string card_body(const Path& folder, const Finding& finding) {
  std::string body = fmt::format("<p>{} The original is <code>{}</code>.</p>", escaped(account_of(finding)),
                                 escaped(Path(finding.shader).filename().string()));
  body += pictures(folder) + block("Values", text_if_present(folder / "differences.txt"));
  const std::span frames(finding.frames.data(), std::min(finding.frames.size(), kMostFramesShown));
  body += block("Top of the stack", fmt::to_string(fmt::join(frames, "\n")));
  body += block("Commands", fmt::to_string(fmt::join(finding.commands, "\n")));
  if (!finding.found_as.empty()) {
    body += block("Also fails with", shell_words(finding.found_with) + ": " + finding.found_as);
  }
  body += block("What it printed", text_if_present(folder / "output.log").substr(0, kMostLogBytesShown));
  body += step_list(finding);
  if (const std::string diff = text_if_present(folder / "variant.diff"); !diff.empty()) body += side_by_side(diff);
  return body + file_links(folder, finding);
}

}  // namespace

std::string verdict_badge(Verdict verdict) {
  const std::string name(verdict_name(verdict));
  return fmt::format(R"(<span class="badge {}">{}</span>)", name, replaced(name, "-", " "));
}

std::string finding_card(const Results& results, const Finding& finding, bool open) {
  const uint64_t seen = results.times_seen(finding);
  const std::string size = finding.shrunk ? counted(finding.steps.size(), "step") : "not yet shrunk";
  return fmt::format(R"(<details class=card id="{}"{}><summary>{}<span class=what><b>{}</b><code>{}</code></span>)"
                     "<span class=meta>{}<br>seen {}</span></summary><div class=body>{}</div></details>\n",
                     escaped(finding.name), open ? " open" : "", verdict_badge(finding.verdict),
                     escaped(finding.title()), escaped(finding.detail), size,
                     seen == 1 ? "once" : counted(seen, "time"), card_body(results.folder_of(finding), finding));
}

}  // namespace morph::hunt
