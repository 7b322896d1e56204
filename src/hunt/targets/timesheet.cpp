#include "hunt/targets/timesheet.h"

#include <chrono>
#include <utility>

namespace morph::hunt {
namespace {

struct Timesheet {
  using Clock = std::chrono::steady_clock;

  Activity current = Activity::Making;
  Clock::time_point since = Clock::now();
  std::array<double, kActivityNames.size()> seconds{};

  Activity turn_to(Activity next) {
    const Clock::time_point now = Clock::now();
    seconds.at(static_cast<size_t>(current)) += std::chrono::duration<double>(now - std::exchange(since, now)).count();
    return std::exchange(current, next);
  }
};

Timesheet& timesheet() {
  thread_local Timesheet sheet;
  return sheet;
}

}  // namespace

Spell::Spell(Activity activity)
    : before_(timesheet().turn_to(timesheet().current == Activity::Triage ? Activity::Triage : activity)) {}

Spell::~Spell() { timesheet().turn_to(before_); }

void hand_in_timesheet(std::map<std::string, double>& seconds) {
  Timesheet& sheet = timesheet();
  sheet.turn_to(sheet.current);
  for (size_t at = 0; at < kActivityNames.size(); ++at) {
    seconds[std::string(kActivityNames[at])] += std::exchange(sheet.seconds[at], 0);
  }
}

}  // namespace morph::hunt
