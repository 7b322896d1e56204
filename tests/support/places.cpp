#include "support/places.h"

#include <algorithm>

namespace morph::test {

Path source_folder() { return std::filesystem::canonical(data_folder() / "shaders").parent_path(); }

Path program() { return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "spirv-morph"; }

std::vector<Path> bundled_shaders() {
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "shaders")) {
    if (entry.path().extension() == ".spv") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace morph::test
