#include "hunt/report/junit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "hunt/report/markup.h"

namespace morph::hunt {
namespace {

struct JunitCase {
  std::string name;
  // "failure", "error", "skipped", or empty for a pass.
  std::string_view element;
  std::string message;
  std::string text;
};

using JunitSuites = std::map<std::string, std::vector<JunitCase>>;

std::string junit_text(const JunitSuites& suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"spirv-morph\">\n";
  for (const auto& [suite, cases] : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
                       escaped(suite), cases.size(), std::ranges::count(cases, "failure", &JunitCase::element),
                       std::ranges::count(cases, "error", &JunitCase::element),
                       std::ranges::count(cases, "skipped", &JunitCase::element));
    for (const JunitCase& each : cases) {
      xml += fmt::format(R"(    <testcase classname="{}" name="{}">)", escaped(suite), escaped(each.name));
      if (!each.element.empty()) {
        xml += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", each.element, escaped(each.message), escaped(each.text));
      }
      xml += "</testcase>\n";
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace

std::string junit_of(const Results& results) {
  JunitSuites suites;
  for (const Finding& finding : results.findings) {
    suites[finding.target.name].push_back({finding.name, finding.counts() ? "failure" : "skipped", finding.title(),
                                           finding.shortest_detail() + "\n" + results.folder_of(finding).string()});
  }
  for (const auto& [name, bug] : results.tallies.known) {
    suites[bug.target].push_back({known_place(name), bug.is_fixed() ? "" : "skipped", "Known: " + bug.title});
  }
  for (const auto& [name, tally] : results.tallies.targets) {
    const std::string untested = results.untested_because(name);
    if (untested.find(kNotStarted) != std::string::npos) suites[name].push_back({"hunt", "error", untested});
    suites.emplace(name,
                   std::vector<JunitCase>{{"hunt", tally.variants == 0 ? "skipped" : "", "no variant was tested"}});
  }
  return junit_text(suites);
}

std::string junit_of(const std::vector<Recheck>& rechecks) {
  JunitSuites suites;
  for (const Recheck& each : rechecks) {
    const char* element = each.fails() ? "failure" : each.passes() ? "" : "skipped";
    suites[each.finding.target.name].push_back({each.finding.name, element, each.finding.title(), each.detail});
  }
  return junit_text(suites);
}

}  // namespace morph::hunt
