// How a compiler follows a route, in a test and in a script.
#include <fmt/ranges.h>

#include <algorithm>

#include "hunt/targets/compiler.h"
#include "hunt/targets/diagnosis.h"
#include "hunt/targets/glslang.h"
#include "hunt/targets/judge.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

Flags arguments_of(const Call& call, const std::string& input, const std::string& output) {
  Flags arguments = call.arguments;
  std::ranges::replace(arguments, std::string(kIn), input);
  std::ranges::replace(arguments, std::string(kOut), output);
  return arguments;
}

std::string suffix_of(const Call& call) { return call.writes == "spv" ? "" : "." + call.writes; }

std::string variable_for(std::string program) {
  if (program == kGlslang) return "GLSLANG";
  for (char& c : program) c = c == '-' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return program;
}

}  // namespace

const std::string& Compiler::help() const {
  if (!help_) help_ = run::run_process(own_command({"--help"}), {.cpu_seconds = 20}, spec().environment).out;
  return *help_;
}

Flags Compiler::random_flags(Random& random, const std::vector<std::string>& /*avoided_passes*/) const {
  Flags drawn;
  uint32_t total = 0;
  for (const Pipeline& pipeline : spec().sort->pipelines) {
    if (!pipeline.sign_in_help.empty() && help().find(pipeline.sign_in_help) == std::string::npos) continue;
    total += pipeline.weight;
    if (random.below(total) < pipeline.weight) drawn = pipeline.flags;
  }
  return drawn;
}

Route Compiler::route(const Words& module, const Trial& trial) const {
  const auto offers = [&](std::string_view text) { return help().find(text) != std::string::npos; };
  return spec().sort->route({trial.flags, module, *trial.shader, offers});
}

Path Compiler::path_of(const Call& call) const { return output_path().string() + suffix_of(call); }

Recipe Compiler::recipe(const Words& module, const Trial& trial, const Words& output) const {
  const std::string own(spec().sort->name);
  Recipe recipe{{{own, variable_for(own), spec().location}}};
  const Route calls = route(module, trial);
  std::string input = R"("$MORPH_IN")";
  for (const Call& call : calls) {
    const bool is_own = call.program.empty();
    if (!is_own) {
      recipe.programs.push_back(
          {call.program, variable_for(call.program), run::find_program(call.program).value_or(call.program)});
    }
    Call quoted = call;
    for (std::string& word : quoted.arguments) word = word == kIn || word == kOut ? word : shell_word(word);
    const std::string written = R"("$MORPH_OUT")" + suffix_of(call);
    const std::string launcher = is_own && !spec().launcher.empty() ? shell_words(spec().launcher) + " " : "";
    recipe.add(fmt::format(R"({}"${}" {})", launcher, variable_for(is_own ? own : call.program),
                           fmt::join(arguments_of(quoted, input, written), " ")));
    input = written;
  }
  if (calls.back().writes == "spv" && calls.back().program.empty()) add_validation(recipe, module, trial, output);
  return recipe;
}

run::ProcessResult Compiler::run_trusted(const Call& call, const Path& input) {
  const auto command = [&](const Path& source) {
    return joined({run::find_program(call.program).value_or(call.program)}, arguments_of(call, source, path_of(call)));
  };
  if (std::exchange(starts_afresh_, false) || call.program != kGlslang)
    return run::run_process(command(input), limits({}));
  return run_glslang_forked(servers_, {command, input, path_of(call), limits({})});
}

void Compiler::judge_trusted_output(Observation& seen, const Call& call, const Words& module,
                                    const Trial& trial) const {
  if (!read_output(seen) || validation_error(seen.output, {.target_env = "", .skip_block_layout = true})) {
    seen.conclude(Verdict::None, call.program + " failed on the output");
  } else if (trial.seeks(Verdict::WrongResult)) {
    seen.form = spec().sort->keeps_form ? Form::Kept : Form::Renumbered;
    judge_output(seen, module, *trial.shader, spec());
  }
}

bool Compiler::is_right_unless_folded(const Call& call, const Path& glsl, const Words& module, const Trial& trial) {
  write_file(glsl, with_constants_hidden(read_file(glsl, kMaxTextBytes)));
  if (!run_trusted(call, glsl).succeeded()) return false;
  Observation seen;
  judge_trusted_output(seen, call, module, trial);
  return seen.verdict == Verdict::Fine;
}

// What it reads is the target's own output, so a rejection says that this was invalid.
void Compiler::run_later_call(Observation& seen, const Call& call, const Path& input, const Trial& trial) {
  Observation later;
  if (call.program.empty()) {
    later = compile(own_command(arguments_of(call, input, path_of(call))), trial);
  } else {
    const run::ProcessResult end = run_trusted(call, input);
    later.log = end.out + end.err;
    if (end.end != run::ProcessResult::End::Exited) {
      later.conclude(Verdict::None, call.program + " failed on the output");
    } else if (!end.succeeded() && later.log.find("index out of range") != std::string::npos) {
      // GLSL forbids in code that never runs what SPIR-V only leaves undefined.
      later.conclude_unsupported("a constant index is out of range");
    } else if (!end.succeeded()) {
      judge_rejection(later, *spec().sort, telling_line(later.log), end.describe_end());
    }
  }
  later.cpu_seconds += seen.cpu_seconds;
  later.text = {input.extension(), read_file(input, kMaxTextBytes)};
  // For an original, the cause may otherwise be a feature that the reader lacks.
  const auto is_said = [&](std::string_view sign) { return later.detail.find(sign) != std::string::npos; };
  const bool names_built_in = is_said("'gl_");
  const bool is_own_fault =
      trial.baseline || (!names_built_in && std::ranges::any_of(spec().sort->signs_of_bad_output, is_said));
  if (later.verdict == Verdict::Rejected && is_own_fault) later.verdict = Verdict::InvalidOutput;
  seen = std::move(later);
}

Observation Compiler::observe(const Words& module, const Trial& trial) {
  const Route calls = route(module, trial);
  write_input(module);
  for (const Call& call : calls) std::filesystem::remove(path_of(call));
  Observation seen = compile(own_command(arguments_of(calls[0], input_path(), path_of(calls[0]))), trial);
  for (size_t at = 1; at < calls.size() && seen.verdict == Verdict::Fine; ++at) {
    const Path written = path_of(calls[at - 1]);
    if (!std::filesystem::exists(written)) {
      seen.conclude(Verdict::InvalidOutput, "it wrote nothing", "it wrote nothing");
    } else {
      run_later_call(seen, calls[at], written, trial);
    }
  }
  if (seen.verdict != Verdict::Fine || calls.back().writes != "spv") return seen;
  const Call& last = calls.back();
  if (last.program.empty()) {
    read_output(seen);
    check_output(seen, module, trial);
    return seen;
  }
  judge_trusted_output(seen, last, module, trial);
  if (seen.verdict == Verdict::WrongResult && !trial.sought && last.program == kGlslang &&
      is_right_unless_folded(last, path_of(calls[calls.size() - 2]), module, trial)) {
    seen.conclude(Verdict::None, "the GLSL is right, but glslang folds its constants wrongly");
  }
  return seen;
}

std::unique_ptr<Target> make_compiler(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return std::make_unique<Compiler>(spec, scratch, cancel);
}

}  // namespace morph::hunt
