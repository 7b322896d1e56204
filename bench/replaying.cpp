#include <fstream>
#include <sstream>

#include "base/error.h"
#include "log/log_file.h"
#include "setting.h"

namespace morph::bench {
namespace {

struct ReplayCase {
  Path original;
  Path log;
};

std::vector<ReplayCase> replay_cases(const Setting& setting) {
  std::vector<ReplayCase> cases;
  if (setting.data.empty()) {
    for (const Path& shader : setting.shaders) {
      const Path variant = setting.scratch / shader.filename();
      must_run({setting.program, "fuzz", shader, "-o", variant, "--classic", "--seed", std::to_string(cases.size())});
      cases.push_back({shader, log_path_for(variant)});
    }
    return cases;
  }
  const Path folder = setting.data / "replays";
  std::ifstream table(folder / "cases.tsv");
  for (std::string name, input, rest; table >> name >> input && std::getline(table, rest);) {
    if (name.starts_with("whole-")) cases.push_back({folder / input, folder / (name + ".transformations")});
  }
  return cases;
}

}  // namespace

Table measure_replaying(const Setting& setting) {
  const std::vector<ReplayCase> cases = replay_cases(setting);
  double steps = 0;
  double ours = 0;
  double theirs = 0;
  for (const ReplayCase& replay : cases) {
    const auto seconds_for = [&](const Path& program) {
      return run::run_process(
                 {program, replay.original, "-o", setting.scratch / "replayed.spv", "--replay=" + replay.log.string()})
          .cpu_seconds;
    };
    steps += read_log(replay.log).transformation_size();
    ours += seconds_for(setting.program);
    if (setting.peer) theirs += seconds_for(*setting.peer);
  }
  return {{fmt::format("Replaying {} whole logs", cases.size()),
           fmt::format("{:.0f} steps per CPU second", steps / ours),
           setting.peer ? fmt::format("spirv-fuzz: {:.0f}", steps / theirs) : "",
           setting.peer ? fmt::format("{:.1f}", theirs / ours) : ""}};
}

}  // namespace morph::bench
