#include "hunt/targets/workspace.h"

#include <fcntl.h>
#include <sys/file.h>

namespace morph::hunt {
namespace {

// It is made once the folder is locked, so a folder that has it and can be locked has lost its hunt.
constexpr const char* kWorkspaceMark = "in-use-by-a-hunt";

run::FileDescriptor locked(const Path& folder) {
  run::FileDescriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : run::FileDescriptor();
}

}  // namespace

Workspace::Workspace() : scratch_(std::filesystem::absolute(std::filesystem::temp_directory_path())) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(scratch_.path().parent_path(), ignored)) {
    const Path& other = entry.path();
    if (other.filename().string().starts_with("spirv-morph-") &&
        std::filesystem::exists(other / kWorkspaceMark, ignored) && locked(other).get() >= 0) {
      std::filesystem::remove_all(other, ignored);
    }
  }
  lock_ = locked(scratch_.path());
  if (lock_.get() >= 0) write_file(scratch_.path() / kWorkspaceMark, "");
}

Path Workspace::folder(const std::string& name) const {
  std::filesystem::create_directories(scratch_.path() / name);
  return scratch_.path() / name;
}

}  // namespace morph::hunt
