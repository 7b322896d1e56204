#include "hunt/report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "base/version.h"
#include "hunt/report/card.h"
#include "hunt/report/markup.h"
#include "hunt/report/style.h"
#include "hunt/text/text.h"
#include "kinds/registry.h"

namespace morph::hunt {
namespace {

constexpr double kChartLeft = 34;
constexpr double kChartWidth = 400;
constexpr double kChartTop = 12;
constexpr double kChartHeight = 120;

using Choice = std::function<bool(const Finding&)>;

std::string figure_tiles(const Results& results) {
  const auto tile = [](const std::string& value, std::string_view label) {
    return fmt::format("<div class=tile><b>{}</b>{}</div>", value, label);
  };
  uint64_t steps = 0;
  for (const auto& entry : results.tallies.steps_by_kind) steps += entry.second;
  const auto& known = results.tallies.known;
  const auto fixed =
      static_cast<size_t>(std::ranges::count_if(known, [](const auto& bug) { return bug.second.is_fixed(); }));
  const std::string known_tiles =
      known.empty() ? "" : tile(with_commas(known.size() - fixed), "known") + tile(with_commas(fixed), "now fixed");
  return "<div class=tiles>" +
         tile(with_commas(results.bug_count()), results.bug_count() == 1 ? "new finding" : "new findings") +
         known_tiles + tile(with_commas(results.tallies.variants()), "variants tested") +
         tile(with_commas(steps), "steps taken") + tile(duration_text(results.tallies.seconds), "of hunting") +
         "</div>";
}

std::string target_table(const Results& results) {
  std::string rows;
  for (const auto& [name, tally] : results.tallies.targets) {
    std::map<Verdict, size_t> counts;
    for (const Finding& finding : results.findings) {
      if (finding.counts() && finding.target.name == name) ++counts[finding.verdict];
    }
    std::string found = counts.empty() ? "<span class=faint>none</span>" : "";
    for (const auto& [verdict, count] : counts)
      found += fmt::format("<span class=count>{} {}</span>", count, verdict_badge(verdict));
    rows += fmt::format(R"(<tr><td><a href="#target-{0}">{0}</a><small>{1}</small><td class=number>{2}<td>{3}</tr>)",
                        escaped(name), escaped(tally.version.empty() ? tally.target : tally.version),
                        with_commas(tally.variants), found);
  }
  return "<div class=panel><h3>Targets</h3><table class=list><tr><th>Target<th class=number>Variants<th>Findings</tr>" +
         rows + "</table></div>";
}

std::string chart_over_time(const Results& results) {
  std::vector<Finding> found;
  std::ranges::copy_if(results.findings, std::back_inserter(found), &Finding::counts);
  std::ranges::sort(found, {}, &Finding::found_seconds);
  // Merged hunts ran side by side, so the sum of their times is not on this axis.
  const double span = std::max(
      {1.0, results.tallies.seed ? results.tallies.seconds : 0, found.empty() ? 0 : found.back().found_seconds});
  const double bottom = kChartTop + kChartHeight;
  const double right = kChartLeft + kChartWidth;
  std::string line = fmt::format("M{} {}", kChartLeft, bottom);
  std::string dots;
  double y = bottom;
  for (const Finding& finding : found) {
    const double x = kChartLeft + kChartWidth * finding.found_seconds / span;
    y -= kChartHeight / static_cast<double>(found.size());
    line += fmt::format("H{:.1f}V{:.1f}", x, y);
    dots += fmt::format(R"(<a href="#{}"><circle class={} cx={:.1f} cy={:.1f} r=4><title>{}</title></circle></a>)",
                        escaped(finding.name), verdict_name(finding.verdict), x, y, escaped(finding.title()));
  }
  const auto label = [](double at_x, double at_y, std::string_view anchor, const std::string& text) {
    return fmt::format("<text x={} y={} text-anchor={}>{}</text>", at_x, at_y, anchor, text);
  };
  return fmt::format(R"(<div class=panel><h3>Findings over time</h3><svg viewBox="0 0 444 154" role=img>)"
                     R"(<path class=area d="{0}H{1}V{2}Z"/><path class=axis d="M{3} {4}V{2}H{1}"/>)"
                     R"(<path class=line d="{0}H{1}"/>{5}{6}{7}{8}</svg></div>)",
                     line, right, bottom, kChartLeft, kChartTop, dots,
                     label(kChartLeft - 8, kChartTop + 4, "end", found.empty() ? "" : with_commas(found.size())),
                     label(kChartLeft - 8, bottom + 4, "end", "0"),
                     label(right, bottom + 17, "end", duration_text(span)));
}

std::string cards(const Results& results, const Choice& is_chosen) {
  std::string text;
  for (const Finding& finding : results.findings) {
    if (is_chosen(finding)) text += finding_card(results, finding, &finding == results.findings.data());
  }
  return text;
}

template <typename Entries, typename Show>
std::string folded_table(const std::string& summary, const Entries& entries, Show show) {
  std::string rows;
  for (const auto& [key, value] : entries)
    rows += fmt::format("<tr><td>{}<td>{}</tr>", escaped(key), escaped(show(value)));
  return rows.empty() ? ""
                      : fmt::format("<details class=aside><summary>{}</summary><table class=list>{}</table></details>",
                                    summary, rows);
}

std::string known_tables(const Results& results, const std::string& target) {
  std::string known;
  std::string fixed;
  for (const auto& [name, bug] : results.tallies.known) {
    if (bug.target != target) continue;
    const std::string row = fmt::format("<tr><td><code>{}</code><td>{}", escaped(name), escaped(bug.title));
    if (bug.is_fixed()) {
      fixed += row + "</tr>";
    } else {
      known += fmt::format("{}<td>{}<td class=number>seen {}</tr>", row, escaped(replaced(bug.state, "-", " ")),
                           counted(results.times_seen_known(name), "time"));
    }
  }
  const auto panel = [](std::string_view heading, const std::string& rows) {
    return rows.empty() ? ""
                        : fmt::format("<div class=panel><h3>{}</h3><table class=list>{}</table></div>", heading, rows);
  };
  return panel("Known", known) + panel("Now fixed", fixed);
}

std::string target_section(const Results& results, const std::string& name, const TargetTally& tally) {
  const std::string found =
      cards(results, [&](const Finding& finding) { return !finding.is_own_bug() && finding.target.name == name; });
  const std::string untested = results.untested_because(name);
  const std::string nothing =
      untested.empty() ? "<p class=faint>No new findings.</p>" : "<p><b>Not tested:</b> " + escaped(untested) + "</p>";
  return fmt::format(
      R"(<h2 id="target-{0}">{0} <code>{1}</code></h2>{2}{3}{4}{5})", escaped(name), escaped(tally.target),
      (found.empty() ? nothing : found) + known_tables(results, name),
      folded_table("Output compared in " + counted(tally.compared.size(), "shader"), tally.compared,
                   std::mem_fn(&ComparedTally::text)),
      folded_table(counted(tally.set_aside.size(), "shader") + " set aside", tally.set_aside, std::identity()),
      folded_table(counted(tally.without_verdict(), "variant") + " with no verdict", tally.no_verdict, with_commas));
}

std::string own_bug_section(const Results& results) {
  const std::string found = cards(results, &Finding::is_own_bug);
  if (found.empty()) return "";
  return "<h2>Bugs in spirv-morph itself</h2><p>These variants are invalid or change the result, so no target is to "
         "blame for what it did with them.</p>" +
         found;
}

std::string time_section(const Results& results) {
  const std::map<std::string, double>& seconds = results.tallies.seconds_by_activity;
  double total = 0;
  for (const auto& entry : seconds) total += entry.second;
  if (total <= 0) return "";
  std::string items;
  for (const auto& [name, spent] : seconds) {
    items +=
        fmt::format(R"(<li style="--share:{0:.0f}%"><span>{1}</span>{0:.0f}%)", 100 * spent / total, escaped(name));
  }
  return fmt::format("<h2>Where the time went</h2><ul class=kinds>{}</ul>", items);
}

std::string kind_section(const Results& results) {
  std::map<std::string, uint64_t> steps = results.tallies.steps_by_kind;
  const size_t ran = steps.size();
  for (const RegisteredKind& kind : all_kinds()) steps.emplace(kind.name, 0);
  uint64_t most = 1;
  for (const auto& entry : steps) most = std::max(most, entry.second);
  std::string items;
  for (const auto& [name, count] : steps) {
    const RegisteredKind* kind = kind_named(name);
    items += fmt::format(R"(<li{} title="{}" style="--share:{:.0f}%"><span>{}</span>{})",
                         count == 0 ? " class=faint" : "", escaped(kind != nullptr ? kind->kind->info.summary : ""),
                         100 * std::sqrt(static_cast<double>(count) / static_cast<double>(most)), escaped(name),
                         with_commas(count));
  }
  return fmt::format("<h2>Steps by kind <code>{} of {} kinds ran</code></h2><ul class=kinds>{}</ul>", ran, steps.size(),
                     items);
}

}  // namespace

void write_page(const Results& results) {
  const Tallies& tallies = results.tallies;
  std::string sections;
  for (const std::string& line : results.damage) sections += fmt::format("<p><b>Damaged:</b> {}</p>", escaped(line));
  for (const auto& [name, tally] : tallies.targets) sections += target_section(results, name, tally);
  const std::string origin =
      !tallies.seed
          ? (results.damage.empty() ? "merged results" : "no seed")
          : fmt::format("seed {}{}", *tallies.seed, tallies.shard == "0/1" ? "" : ", shard " + escaped(tallies.shard));
  write_file(results.folder / kPageName,
             fmt::format(R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>spirv-morph: {}</title>
<style>{}</style>
<main>
<header><h1>Hunt report</h1><span class=faint>spirv-morph {}, {}</span></header>
{}
<div class=overview>{}{}</div>
{}{}{}
</main>
</html>
)",
                         counted(results.bug_count(), "finding"), kPageStyle, kVersion, origin, figure_tiles(results),
                         target_table(results), chart_over_time(results), sections, own_bug_section(results),
                         time_section(results) + kind_section(results)));
}

}  // namespace morph::hunt
