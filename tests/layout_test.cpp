#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "support/places.h"

namespace morph::test {
namespace {

const std::vector<std::string> kLayers = {"base",   "spirv", "ir",     "analysis", "log",  "facts", "edit", "kinds",
                                          "engine", "run",   "invent", "reduce",   "hunt", "cli",   "api",  "mutator"};

size_t layer_of(const std::string& path) {
  return static_cast<size_t>(std::ranges::find(kLayers, path.substr(0, path.find('/'))) - kLayers.begin());
}

// Pairs of a file under src/ and a project header that it includes.
std::vector<std::pair<std::string, std::string>> project_includes() {
  std::vector<std::pair<std::string, std::string>> pairs;
  const Path root = source_folder() / "src";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    std::ifstream file(entry.is_regular_file() ? entry.path() : Path());
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with("#include \"") || line.find('/') == std::string::npos) continue;
      pairs.emplace_back(entry.path().lexically_relative(root), line.substr(10, line.rfind('"') - 10));
    }
  }
  return pairs;
}

TEST(SourceLayout, EachFolderIncludesOnlyThoseBeforeIt) {
  const auto includes = project_includes();
  ASSERT_GT(includes.size(), 100U);
  for (const auto& [file, header] : includes) {
    EXPECT_LT(layer_of(file), kLayers.size()) << file;
    EXPECT_LE(layer_of(header), layer_of(file)) << file << " includes " << header;
  }
}

// Such as "kinds/loop" for "kinds/loop/peel_loop.cpp".
std::string folder_of(const std::string& path) { return Path(path).parent_path(); }

TEST(SourceLayout, TheSubfoldersOfEditIncludeOnlyThoseBeforeThem) {
  const std::vector<std::string> order = {"edit", "edit/declarations", "edit/values", "edit/flow", "edit/drafts"};
  for (const auto& [file, header] : project_includes()) {
    if (!file.starts_with("edit/") || !header.starts_with("edit/")) continue;
    const auto own = std::ranges::find(order, folder_of(file));
    ASSERT_NE(own, order.end()) << file;
    EXPECT_NE(std::find(order.begin(), own + 1, folder_of(header)), own + 1) << file << " includes " << header;
  }
}

TEST(SourceLayout, NoFamilyOfKindsIncludesAnother) {
  const std::vector<std::string> shared = {"kinds", "kinds/value_parts", "kinds/flow_parts"};
  for (const auto& [file, header] : project_includes()) {
    if (!file.starts_with("kinds/") || !header.starts_with("kinds/") || folder_of(file) == folder_of(header)) continue;
    // A family ranks after all of the shared folders.
    EXPECT_LT(std::ranges::find(shared, folder_of(header)), std::ranges::find(shared, folder_of(file)))
        << file << " includes " << header;
  }
}

TEST(SourceLayout, TheInterpreterSharesNoLogicWithTheKinds) {
  for (const auto& [file, header] : project_includes()) {
    if (!file.starts_with("run/interpreter/")) continue;
    EXPECT_TRUE(layer_of(header) <= layer_of("ir") || header.starts_with("run/")) << file << " includes " << header;
  }
}

TEST(SourceLayout, TheInventorSharesNoArithmeticWithTheInterpreterOrTheKinds) {
  for (const auto& [file, header] : project_includes()) {
    if (!file.starts_with("invent/")) continue;
    EXPECT_TRUE(layer_of(header) <= layer_of("spirv") || header.starts_with("invent/") ||
                header == "run/inputs/inputs.h" || header == "run/inputs/addresses.h" || header == "run/inputs/scene.h")
        << file << " includes " << header;
  }
}

}  // namespace
}  // namespace morph::test
