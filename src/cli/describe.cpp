#include <memory>

#include "cli/command.h"
#include "cli/description.h"

namespace morph::cli {
namespace {

int write_descriptions(const Path& folder) {
  const ProgramDescription program = describe_program();
  write_file(folder / "spirv-morph.1", man_page(program));
  write_file(folder / "spirv-morph.bash", bash_completion(program));
  write_file(folder / "_spirv-morph", zsh_completion(program));
  return 0;
}

}  // namespace

Action describe_command(Command& command) {
  auto folder = std::make_shared<Path>();
  command.option("folder", *folder, "FOLDER", "Where the files go", Command::Need::Required);
  command.footer("The build runs this, to write the man page and the completion scripts.");
  return [folder] { return write_descriptions(*folder); };
}

}  // namespace morph::cli
