#include "hunt/targets/compiler.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "hunt/targets/diagnosis.h"
#include "hunt/targets/judge.h"
#include "hunt/targets/timesheet.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "run/vulkan/worker_death.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

using ProcessEnd = run::ProcessResult::End;

constexpr int kShellSignalBase = 128;
// That of timeout(1).
constexpr int kFirstWrapperStatus = 124;
constexpr int kCannotExecute = 126;
constexpr int kCommandNotFound = 127;

int shell_status(const run::ProcessResult& end) {
  return end.end == ProcessEnd::Signalled ? kShellSignalBase + end.signal : end.exit_status;
}

// Any other signal comes from outside: from the user, a scheduler or the kernel's out-of-memory killer.
bool is_fault(int status) {
  constexpr std::array kFaults = {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  return std::ranges::count(kFaults, status - kShellSignalBase) != 0;
}

// From the first stack that a sanitiser prints, whose lines are such as "#1 0x55d0 in name(int) file.cpp:12".
std::vector<std::string> sanitiser_frames(const std::string& log) {
  std::vector<std::string> frames;
  for (const std::string& line : lines_of(log)) {
    const size_t in = line.find(" in ");
    if (line.find(fmt::format("#{} 0x", frames.size())) != std::string::npos && in != std::string::npos) {
      const std::string rest = replaced(line.substr(in + 4), "(anonymous namespace)::", "");
      frames.push_back(rest.substr(0, rest.find_first_of("(< ")));
    } else if (!frames.empty()) {
      break;
    }
  }
  return frames;
}

void require_free_space(const Path& folder) {
  std::error_code unknown;
  if (std::filesystem::space(folder, unknown).available < kMebibyte) {
    fail("{}: the disk is full, so a compiler's failure would mean nothing", folder.string());
  }
}

}  // namespace

Path Compiler::validator() const { return run::find_program("spirv-val").value_or("spirv-val"); }

void Compiler::write_input(const Words& module) const { write_file(input_path(), bytes_of(module)); }

Flags Compiler::own_command(const Flags& arguments) const {
  return joined(joined(spec().launcher, {spec().location}), arguments);
}

ValidatorSettings Compiler::settings_for_output(const Words& module, const Trial& trial, const Words& output) const {
  const ValidatorSettings settings = admitting(module, trial.shader->original.validator);
  const bool may_be_later = !spec().sort->keeps_form && output.size() >= kHeaderWords && output[1] <= kNewestVersion;
  return may_be_later ? admitting(output, settings) : settings;
}

run::ProcessResult Compiler::run_with_stack(const Flags& argv, const Trial& trial, run::Environment environment) {
  if (stack_printer_) stack_printer_->add_to(environment);
  std::filesystem::remove(output_path());
  run::ProcessResult end = trial.is_quick && spec().sort->can_be_forked && spec().launcher.empty()
                               ? servers_.run(argv, input_path(), limits(trial), environment)
                               : run::run_process(argv, limits(trial), environment);
  if (stack_printer_ || !is_fault(shell_status(end)) || reports_own_crash(end.err)) return end;
  stack_printer_.emplace("crash-stack.so");
  return run_with_stack(argv, trial, environment);
}

Observation Compiler::compile(const Flags& argv, const Trial& trial, run::Environment environment) {
  environment.insert(spec().environment.begin(), spec().environment.end());
  const run::ProcessResult end = run_with_stack(argv, trial, environment);
  Observation seen;
  seen.exit_status = shell_status(end);
  seen.cpu_seconds = end.cpu_seconds;
  seen.log = end.err.substr(0, end.err.find(run::kStackMarker));
  require_free_space(scratch());
  if (end.succeeded()) return seen;
  if (seen.log.empty()) seen.log = end.out;
  const TargetSort& sort = *spec().sort;
  const std::string message = sort.message_in(seen.log);
  if (end.end != ProcessEnd::Exited && end.end != ProcessEnd::Signalled) {
    judge_exhaustion(seen, end.end, limits(trial));
  } else if (reports_own_crash(seen.log)) {
    seen.frames = sanitiser_frames(seen.log);
    judge_crash(seen, sort, message, "a failed check");
  } else if (is_fault(seen.exit_status)) {
    seen.frames = run::run_that_died(end, {}).frames;
    name_private_frames(seen.frames, end.err, symbols_);
    // A compiler does not run what it generates, so such a frame comes from a wild jump.
    std::ranges::replace(seen.frames, std::string(run::kGeneratedCode), std::string(kUnknownAddress));
    judge_crash(seen, sort, message, run::signal_name(seen.exit_status - kShellSignalBase));
  } else if (seen.exit_status == kCannotExecute || seen.exit_status == kCommandNotFound) {
    seen.conclude(Verdict::None, fmt::format("{}: {}", kNotStarted, telling_line(seen.log)));
  } else if (seen.exit_status >= kFirstWrapperStatus && seen.exit_status <= kShellSignalBase + SIGSYS) {
    seen.conclude(Verdict::None, fmt::format("stopped ({}) {}", end.describe_end(), telling_line(seen.log)));
  } else {
    judge_rejection(seen, sort, message, end.describe_end());
  }
  return seen;
}

bool Compiler::read_output(Observation& seen) const {
  std::error_code missing;
  if (std::filesystem::file_size(output_path(), missing) > kMaxModuleBytes) return false;
  const std::string bytes = read_file(output_path(), kMaxModuleBytes);
  if (!bytes.starts_with("\x03\x02\x23\x07")) return false;
  seen.output.resize(bytes.size() / sizeof(Word));
  std::memcpy(seen.output.data(), bytes.data(), seen.output.size() * sizeof(Word));
  return true;
}

void Compiler::check_output(Observation& seen, const Words& module, const Trial& trial) const {
  if (!trial.seeks(Verdict::InvalidOutput) && !trial.seeks(Verdict::WrongResult)) return;
  const Spell spell(Activity::Judging);
  if (seen.output.empty()) {
    seen.conclude(Verdict::InvalidOutput, "it wrote no SPIR-V", "it wrote no SPIR-V");
  } else if (const auto error = validation_error(seen.output, settings_for_output(module, trial, seen.output))) {
    seen.conclude(Verdict::InvalidOutput, *error, generalised(*error));
  } else if (trial.seeks(Verdict::WrongResult)) {
    seen.form = spec().sort->keeps_form ? Form::Kept : Form::Translated;
    judge_output(seen, module, *trial.shader, spec());
  }
}

void Compiler::add_validation(Recipe& recipe, const Words& module, const Trial& trial, const Words& output) const {
  recipe.programs.push_back({"spirv-val", "SPIRV_VAL", validator()});
  recipe.add(fmt::format(R"("$SPIRV_VAL" {} "$MORPH_OUT")",
                         shell_words(settings_for_output(module, trial, output).arguments())));
}

}  // namespace morph::hunt
