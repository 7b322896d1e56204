// Parses the command line and runs one subcommand.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <optional>
#include <span>
#include <system_error>
#include <type_traits>
#include <utility>

#include "base/error.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/description.h"
#include "hunt/text/text.h"

namespace morph::cli {

template <typename T>
void Command::option(const std::string& names, T& target, const std::string& value_name, const std::string& help,
                     Need need) {
  CLI::Option* added = app_->add_option(names, target, help)->type_name(value_name)->required(need == Need::Required);
  if constexpr (std::is_arithmetic_v<T>) {
    if (target != 0) added->capture_default_str();
  }
  // A repeatable option takes one value each time, so that it cannot swallow positional arguments.
  if (added->nonpositional()) added->allow_extra_args(false);
}

#define INSTANTIATE_OPTION(T)                                                                        \
  template void Command::option<T>(const std::string&, std::type_identity_t<T>&, const std::string&, \
                                   const std::string&, Need)
INSTANTIATE_OPTION(std::string);
INSTANTIATE_OPTION(Path);
INSTANTIATE_OPTION(uint32_t);
INSTANTIATE_OPTION(uint64_t);
INSTANTIATE_OPTION(int32_t);
INSTANTIATE_OPTION(double);
INSTANTIATE_OPTION(std::optional<std::string>);
INSTANTIATE_OPTION(std::optional<Path>);
INSTANTIATE_OPTION(std::optional<uint32_t>);
INSTANTIATE_OPTION(std::optional<uint64_t>);
INSTANTIATE_OPTION(std::optional<double>);
INSTANTIATE_OPTION(std::vector<std::string>);
INSTANTIATE_OPTION(std::vector<Path>);

void Command::flag(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag(names, target, help);
}

void Command::validator_options(ValidatorSettings& settings) {
  const std::string group = "Validation";
  app_->add_option("--target-env", settings.target_env,
                   "Such as vulkan1.1 or spv1.3. Default: the Vulkan version that the module's version implies, if "
                   "the module passes it")
      ->type_name("ENV")
      ->group(group);
  const auto relax = [&](const char* name, bool& target) {
    app_->add_flag(name, target, "As in spirv-val")->group(group);
  };
  relax("--before-hlsl-legalization", settings.before_hlsl_legalization);
  relax("--relax-block-layout", settings.relax_block_layout);
  relax("--relax-logical-pointer", settings.relax_logical_pointer);
  relax("--relax-struct-store", settings.relax_struct_store);
  relax("--scalar-block-layout", settings.scalar_block_layout);
  relax("--skip-block-layout", settings.skip_block_layout);
}

void Command::footer(const std::string& text) { app_->footer(text); }

namespace {

struct Subcommand {
  std::string_view name;
  const char* summary;
  Action (*declare)(Command&);
};

constexpr std::array kSubcommands = {
#define SUBCOMMAND(name, summary) Subcommand{#name, summary, name##_command},
#include "cli/subcommands.def"
#undef SUBCOMMAND
};

CommandDescription description_of(const Subcommand& subcommand) {
  CLI::App app;
  Command command(app);
  // The options point into the action.
  const Action action = subcommand.declare(command);
  CommandDescription description{std::string(subcommand.name), subcommand.summary, app.get_footer()};
  for (const CLI::Option* option : std::as_const(app).get_options()) {
    OptionDescription& added = description.options.emplace_back();
    for (const std::string& name : option->get_snames()) added.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) added.names.push_back("--" + name);
    added.value = option->get_type_name();
    if (added.names.empty()) added.position = option->get_name();
    added.help = option->get_description();
    if (!option->get_default_str().empty()) added.help += ". Default: " + option->get_default_str();
    added.required = option->get_required();
    added.takes_many = option->get_expected_max() > 1;
  }
  return description;
}

std::string overview() {
  std::string text = "Usage: spirv-morph SUBCOMMAND [--help | ARGUMENTS]\n\n";
  for (const Subcommand& subcommand : kSubcommands) {
    if (*subcommand.summary != '\0') text += fmt::format("  {:<9}{}\n", subcommand.name, subcommand.summary);
  }
  return text + R"(
With no subcommand it takes spirv-fuzz's flags; 'spirv-morph in.spv --help' lists them:

  spirv-morph in.spv -o out.spv --donors=list.txt [--seed=N]
  spirv-morph in.spv -o out.spv --replay=log
  spirv-morph in.spv -o out.spv --shrink=log -- test [arguments]
  spirv-morph in.spv -o out.spv --force-render-red

--version prints the version, and that of SPIRV-Tools.
)";
}

int run(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  const auto chosen = std::ranges::find(kSubcommands, first, &Subcommand::name);
  CLI::App app(kPurpose, "spirv-morph");
  app.set_version_flag("--version", fmt::format("spirv-morph {} (SPIRV-Tools {})", kVersion, spirv_tools_version()));
  Action action;
  if (chosen != kSubcommands.end()) {
    Command command(*app.add_subcommand(std::string(chosen->name), chosen->summary));
    action = chosen->declare(command);
  } else if (argc == 1 || (argc == 2 && (first == "-h" || first == "--help") && Path(argv[0]).stem() != "spirv-fuzz")) {
    fmt::print(argc == 1 ? stderr : stdout, "{}\n\n{}", app.get_description(), overview());
    return argc == 1 ? 1 : 0;
  } else if (first.find_first_of("-./") == std::string_view::npos && !std::filesystem::exists(first)) {
    fail("'{}' is neither a subcommand nor a file; 'spirv-morph --help' lists the subcommands", first);
  } else {
    Command command(app);
    action = classic_command(command);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  return action();
}

// A full disk shows only when a buffer is flushed: in the middle of the output, or after its end.
int run_and_flush(int argc, char** argv) {
  try {
    const int status = run(argc, argv);
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category());
    if (std::ferror(stdout) != 0) fail("standard output: cannot write");
    return status;
  } catch (const std::system_error& error) {
    if (std::ferror(stdout) != 0) fail("standard output: cannot write: {}", error.code().message());
    throw;
  }
}

}  // namespace

ProgramDescription describe_program() {
  ProgramDescription program{.classic = description_of({"", "", classic_command})};
  for (const Subcommand& subcommand : kSubcommands) {
    if (*subcommand.summary != '\0') program.subcommands.push_back(description_of(subcommand));
  }
  return program;
}

}  // namespace morph::cli

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails as on a full disk, with a message and with nothing left behind.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return morph::cli::run_and_flush(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("spirv-morph: out of memory\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    // A message may quote a file, which must neither break the line nor steer the terminal.
    const std::string line = morph::hunt::replaced(morph::hunt::printable(error.what()), "\n", " ");
    std::fprintf(stderr, "spirv-morph: %s\n", line.c_str());
    return 1;
  }
}
