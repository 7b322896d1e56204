// All that a new target needs: this file's row, and the line in the test that stands for one in sorts.def.
#include "hunt/campaign/hunt.h"
#include "hunt/hunt_fixture.h"
#include "hunt/targets/sort.h"

namespace morph::test {
namespace {

const hunt::TargetSort& made_up() {
  static const hunt::TargetSort sort{
      .name = "made-up",
      .version_arguments = {"--release"},
      .pipelines = {{1, {"plain"}}, {1, {"fussy"}}, {1, {"brittle"}}, {9, {"absent"}, "absent"}},
      .route = [](const hunt::RouteRequest& request) -> hunt::Route {
        return {{{request.flags[0], hunt::kIn, hunt::kOut}, "text"}, {{"back", hunt::kIn, hunt::kOut}, "spv"}};
      },
      .stated_limits = {"E17"}};
  return sort;
}

TEST_F(Hunt, AMadeUpTargetIsOneRowAndOneLine) {
  hunt::target_sorts().push_back(&made_up());
  const Path compiler = script("made-up", R"(case $1 in
    --release) echo "Made up 7.1" ;;
    --help) echo "plain, fussy or brittle" ;;
    plain) spirv-dis --raw-id "$2" -o "$3" ;;
    fussy) echo "error E17" >&2; exit 1 ;;
    brittle) echo nonsense >"$3" ;;
    back) spirv-as --target-env spv1.0 "$2" -o "$3" || exit 1 ;;
    *) kill -SEGV $$ ;;
  esac)");
  hunt::HuntOptions options{.shaders = {shader()},
                            .targets = {hunt::parse_target("made-up=" + compiler.string(), {})},
                            .folder = folder,
                            .variants = 12,
                            .seed = 1,
                            .generate = {.steps = 10},
                            .size = 2,
                            .reduce = false};
  hunt::resolve_targets(options.targets);
  const hunt::Results found = hunt::hunt(options);
  hunt::target_sorts().pop_back();

  const hunt::TargetTally& tally = found.tallies.targets.at("made-up");
  EXPECT_EQ(tally.version, "Made up 7.1");
  EXPECT_EQ(tally.compared.size(), 1U);
  // It is learnt that this pipeline refuses the original.
  ASSERT_EQ(tally.no_verdict.size(), 1U);
  EXPECT_EQ(tally.no_verdict.begin()->second, 1U) << tally.no_verdict.begin()->first;
  ASSERT_EQ(found.findings.size(), 1U);
  const hunt::Finding& finding = found.findings[0];
  EXPECT_EQ(finding.verdict, hunt::Verdict::InvalidOutput);
  ASSERT_EQ(finding.commands.size(), 3U);
  EXPECT_EQ(finding.commands[0], "made-up brittle variant.spv out.text");
  EXPECT_EQ(finding.commands[1], "made-up back out.text out.spv");
  EXPECT_EQ(shell("\"$1\"", {folder / finding.place() / "reproduce.sh"}).exit_status, 0);
}

}  // namespace
}  // namespace morph::test
