#include <gtest/gtest.h>

#include "engine/replay.h"
#include "log/log_file.h"
#include "spirv/module_file.h"
#include "support/places.h"

namespace morph::test {
namespace {

// tests/stored holds a folder for each release. Nothing in one is ever regenerated.
TEST(StoredLogs, ReplayToTheVariantThatTheirReleaseMade) {
  size_t logs = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / "tests/stored")) {
    if (entry.path().filename() != "variant.transformations") continue;
    const Path folder = entry.path().parent_path();
    const Log log = read_log(entry.path());
    const Replay result = replay(read_original_for(log, folder / "original.spv", {}, OtherModule::Refuse), log);
    EXPECT_TRUE(result.skipped.empty()) << folder;
    EXPECT_TRUE(result.variant.words == read_module_file(folder / "variant.spv")) << folder;
    ++logs;
  }
  EXPECT_GE(logs, 5U);
}

}  // namespace
}  // namespace morph::test
