#include <gtest/gtest.h>

#include "engine/replay.h"
#include "log/log_file.h"
#include "spirv/module_file.h"
#include "support/places.h"

namespace morph::test {
namespace {

// tests/stored holds a folder for each release. Nothing in one is ever regenerated.
TEST(StoredLogs, ReplayToTheVariantThatTheirReleaseMade) {
  size_t releases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "tests/stored")) {
    const Log log = read_log(entry.path() / "variant.transformations");
    const Replay result = replay(read_original_for(log, entry.path() / "original.spv", {}, OtherModule::Refuse), log);
    EXPECT_TRUE(result.skipped.empty()) << entry.path();
    EXPECT_TRUE(result.variant.words == read_module_file(entry.path() / "variant.spv")) << entry.path();
    ++releases;
  }
  EXPECT_GT(releases, 0U);
}

}  // namespace
}  // namespace morph::test
