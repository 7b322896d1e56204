#include <nlohmann/json.hpp>

#include "base/error.h"
#include "setting.h"

namespace morph::bench {
namespace {

struct Shrinks {
  double tests = 0;
  double steps_left = 0;
  double seconds = 0;

  std::string in_words() const { return fmt::format("{} tests, {} steps left, {} s", tests, steps_left, seconds); }
};

Shrinks run_shrink_check(const Setting& setting, const Path& program) {
  const std::string printed = must_run({setting.data / "tools" / "check-shrinks", program}).out;
  const nlohmann::json totals = nlohmann::json::parse(printed.substr(printed.rfind('{')));
  return {totals.at("tests"), totals.at("steps_left"), totals.at("seconds")};
}

}  // namespace

Table measure_shrinking(const Setting& setting) {
  if (setting.data.empty()) return {};
  const Shrinks ours = run_shrink_check(setting, setting.program);
  Row row{"Shrinking 20 logs", ours.in_words()};
  if (setting.peer) {
    const Shrinks theirs = run_shrink_check(setting, *setting.peer);
    row.against = "spirv-fuzz: " + theirs.in_words();
    row.ratio = fmt::format("{:.2f}, {:.2f}, {:.2f}", ours.tests / theirs.tests, ours.steps_left / theirs.steps_left,
                            ours.seconds / theirs.seconds);
  }
  return {row};
}

}  // namespace morph::bench
