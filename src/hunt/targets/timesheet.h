#pragma once

#include <array>
#include <map>
#include <string>

// Where the calling thread's time goes.
namespace morph::hunt {

enum class Activity : uint8_t { Making, Target, Judging, Triage };

// As in stored files, JSON output and the report.
constexpr std::array<std::string_view, 4> kActivityNames = {"making tests", "the target", "validating and interpreting",
                                                            "shrinking and reducing"};

// The thread is at this until the end of the scope. All that triage does counts as triage.
class Spell {
 public:
  explicit Spell(Activity activity);
  ~Spell();
  Spell(const Spell&) = delete;
  Spell& operator=(const Spell&) = delete;

 private:
  Activity before_;
};

// Adds the seconds since the last call, by the name of each activity.
void hand_in_timesheet(std::map<std::string, double>& seconds);

}  // namespace morph::hunt
