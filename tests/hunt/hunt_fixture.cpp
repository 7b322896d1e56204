#include "hunt/hunt_fixture.h"

#include <fmt/format.h>

#include <algorithm>

#include "hunt/text/text.h"

namespace morph::test {
namespace {

std::string line_that_sets_path() {
  const Path bin = program().parent_path();
  return fmt::format("PATH={}:{}:$PATH\n", hunt::shell_word(bin), hunt::shell_word(bin / "../share/spirv-morph/tools"));
}

}  // namespace

run::ProcessResult Hunt::morph(Arguments arguments, const run::ProcessLimits& limits) {
  arguments.insert(arguments.begin(), program());
  return run::run_process(arguments, limits);
}

std::string Hunt::shader(const std::string& name) { return source_folder() / "shaders" / name; }

std::string Hunt::planted(const std::string& bugs) {
  const Path compiler = program().parent_path().parent_path() / "tests" / "planted-compiler";
  return fmt::format("command={} {} {{in}} {{out}}", hunt::shell_word(compiler), bugs);
}

Hunt::Arguments Hunt::hunting(const std::string& target, uint32_t variants, const Arguments& more) const {
  Arguments arguments = {"hunt", "--target", target,   "--variants", std::to_string(variants),
                         "-o",   folder,     "--size", "2"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  const auto lacks = [&](const char* flag) { return std::ranges::count(more, flag) == 0; };
  if (lacks("--seed")) arguments.insert(arguments.end(), {"--seed", "1"});
  if (lacks("--steps")) arguments.insert(arguments.end(), {"--steps", "80"});
  if (more.empty() || more[0].starts_with("--")) arguments.insert(arguments.end(), {shader(), "--no-reduce"});
  return arguments;
}

run::ProcessResult Hunt::shell(const std::string& commands, const Arguments& arguments) {
  return run::run_process(run::shell_command(line_that_sets_path() + commands, arguments));
}

Path Hunt::script(const std::string& name, const std::string& commands) const {
  Path path = scratch.path() / name;
  write_file(path, "#!/bin/sh\n" + line_that_sets_path() + commands + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

std::string Hunt::text_of(const hunt::Finding& finding, const std::string& file) const {
  return read_file(folder / finding.place() / file, kMaxTextBytes);
}

}  // namespace morph::test
