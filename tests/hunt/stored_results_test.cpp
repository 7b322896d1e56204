#include <gtest/gtest.h>

#include "hunt/report/page.h"
#include "hunt/results/collection.h"
#include "hunt/results/evidence.h"
#include "hunt/results/reproducer.h"
#include "hunt/results/results.h"
#include "hunt/results/traits.h"
#include "support/places.h"

namespace morph::test {
namespace {

TEST(StoredResults, OfTheFirstReleaseOpenWhole) {
  const ScratchFolder scratch;
  const Path folder = scratch.path() / "results";
  std::filesystem::copy(source_folder() / "tests/stored/0.1.0/results", folder,
                        std::filesystem::copy_options::recursive);
  hunt::Results results = hunt::read_results(folder);
  results.sort_findings();
  EXPECT_EQ(results.tallies.seed, 1U);
  EXPECT_EQ(results.tallies.variants(), 6U);
  ASSERT_EQ(results.findings.size(), 2U);
  EXPECT_EQ(results.findings[0].verdict, hunt::Verdict::Crash);
  EXPECT_EQ(results.findings[1].verdict, hunt::Verdict::Rejected);

  hunt::write_page(results);
  const std::string page = read_file(folder / hunt::kPageName, kMaxTextBytes);
  for (const hunt::Finding& finding : results.findings) {
    const hunt::StoredCase stored = hunt::read_case(results.folder_of(finding));
    EXPECT_TRUE(stored.shader.is_judged()) << finding.name;
    EXPECT_EQ(static_cast<size_t>(stored.log.transformation_size()), finding.steps.size()) << finding.name;
    EXPECT_NE(page.find(finding.name), std::string::npos) << finding.name;
  }
}

TEST(StoredResults, WithReducedModulesKnownBugsAndReproducersOpenWhole) {
  const Path folder = source_folder() / "tests/stored/0.2.0/results";
  const hunt::Results results = hunt::read_results(folder);
  EXPECT_TRUE(results.damage.empty());
  ASSERT_EQ(results.findings.size(), 1U);
  const hunt::Finding& finding = results.findings[0];
  ASSERT_TRUE(finding.reduced.has_value());
  const Path place = results.folder_of(finding);
  const auto reduced = hunt::read_reduced(place, finding, hunt::read_case(place));
  ASSERT_TRUE(reduced.has_value());
  EXPECT_EQ(hunt::traits_of(reduced->original.words), finding.reduced->traits);

  EXPECT_EQ(results.tallies.known.at("copy").state, "still-fails");
  const hunt::StoredBug kept = hunt::read_carried_bugs(folder).bugs.at(0);
  EXPECT_EQ(kept.finding.verdict, hunt::Verdict::Crash);
  EXPECT_EQ(kept.finding.kinds, std::vector<std::string>{"add_copy_memory"});
  EXPECT_TRUE(hunt::read_reproducer_shader(kept.folder).original.validator.is_vulkan());
}

TEST(StoredReproducers, OneFromTheFirstReleaseOpens) {
  const Path folder = source_folder() / "tests/stored/0.1.0/reproducer";
  EXPECT_EQ(hunt::read_reproducer(folder).target.name, "vulkan-lvp");
  EXPECT_TRUE(hunt::read_reproducer_shader(folder).is_judged());
}

}  // namespace
}  // namespace morph::test
