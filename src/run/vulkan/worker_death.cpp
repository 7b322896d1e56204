#include "run/vulkan/worker_death.h"

#include <algorithm>
#include <csignal>
#include <sstream>

namespace morph::run {
namespace {

constexpr size_t kReportedFrames = 24;

std::vector<std::string> filled_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream >> std::ws, line);) lines.push_back(line);
  return lines;
}

// Each line is "path(symbol+0x1a)[address]", "path(+0x1a2b)[address]" or just "[address]".
std::vector<std::string> driver_frames(const std::string& stack, const Path& program) {
  std::vector<std::string> frames;
  for (const std::string& line : filled_lines(stack)) {
    const size_t open = line.rfind('(');
    if (open == std::string::npos) {
      // The unwinder cannot be trusted beyond it.
      if (line.starts_with("[0x")) frames.emplace_back(kGeneratedCode);
      break;
    }
    const Path file = line.substr(0, open);
    const std::string place = line.substr(open + 1, line.rfind(')') - open - 1);
    // abort, memcpy and the start of a thread say nothing about which bug this is.
    if (file.filename().string().starts_with("libc.so")) continue;
    if (file == program) break;
    frames.push_back(place.starts_with('+') ? file.filename().string() + place : place.substr(0, place.find('+')));
  }
  frames.resize(std::min(frames.size(), kReportedFrames));
  return frames;
}

Status status_of_death(const ProcessResult& end) {
  using End = ProcessResult::End;
  if (end.end == End::MemoryLimit) return Status::OutOfMemory;
  if (end.end == End::CpuLimit || end.end == End::WallLimit) return Status::Hang;
  const bool from_outside = end.signal == SIGKILL || end.signal == SIGTERM || end.signal == SIGINT;
  return end.end == End::Cancelled || from_outside ? Status::Inconclusive : Status::Crash;
}

}  // namespace

DriverRun run_that_died(const ProcessResult& end, const Path& program) {
  const size_t marker = end.err.find(kStackMarker);
  const std::string said = end.err.substr(0, marker);
  DriverRun run{{status_of_death(end), end.describe_end()}, end.cpu_seconds, end.peak_bytes};
  run.log = end.out + said;
  if (run.outcome.status != Status::Crash) return run;
  run.signal = end.describe_end();
  if (marker != std::string::npos) run.frames = driver_frames(end.err.substr(marker + kStackMarker.size()), program);
  if (!run.frames.empty()) run.outcome.reason += " in " + run.frames[0];
  if (const auto lines = filled_lines(said); !lines.empty()) run.outcome.reason += ": " + lines.back();
  return run;
}

}  // namespace morph::run
