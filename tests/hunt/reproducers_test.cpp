#include <nlohmann/json.hpp>

#include "hunt/hunt_fixture.h"
#include "hunt/results/reproducer.h"

namespace morph::test {
namespace {

// None of this depends on a bug being present in an installed tool.
TEST(ListedBugs, EachIsValidDefinedAndDescribed) {
  const std::vector<Path> folders = hunt::reproducers_in(source_folder() / "bugs");
  ASSERT_FALSE(folders.empty());
  EXPECT_EQ(std::ssize(folders), std::distance(std::filesystem::directory_iterator(source_folder() / "bugs"), {}));
  for (const Path& folder : folders) {
    SCOPED_TRACE(folder);
    const hunt::Finding finding = hunt::read_reproducer(folder);
    const bool is_wrong_result = finding.verdict == hunt::Verdict::WrongResult;
    const std::string description = "\n" + read_file(folder / "bug.txt", kMaxTextBytes);
    for (const char* key : {"\nTitle: ", "\nVersion: ", "\nSymptom: ", "\nRule: ", "\nCause: "}) {
      EXPECT_TRUE(contains(description, key)) << key;
    }
    EXPECT_TRUE(!is_wrong_result || contains(description, "\nUpstream: "));
    // Debian 12's validator refuses a few that later ones take.
    if (contains(spirv_tools_version(), "v2023")) continue;
    const hunt::Shader shader = hunt::read_reproducer_shader(folder);
    EXPECT_NE(shader.original.validator.is_vulkan(), finding.target.takes_only_kernels());
    EXPECT_TRUE(!is_wrong_result || shader.is_judged()) << shader.unjudged_because;
  }
}

TEST(ListedBugs, ThePageIsCurrent) {
  EXPECT_EQ(run::run_process({source_folder() / "tools" / "list-bugs"}, {}).out,
            read_file(source_folder() / "docs" / "bugs.md", kMaxTextBytes))
      << "run ./dev docs";
}

class Reproducers : public Hunt {
 protected:
  void add(const std::string& name, const std::string& fields) const {
    std::filesystem::create_directories(folder / name);
    std::filesystem::copy(source_folder() / "bugs" / "cross-counter-set-by-call" / "module.spvasm", folder / name);
    write_file(folder / name / "reproducer.json", R"({"format_version": 1, )" + fields + "}");
  }

  // A spirv-opt whose arguments are the environment, one flag, the input, -o and the output.
  std::string optimiser(const std::string& script) const {
    const Path path = scratch.path() / "optimiser";
    write_file(path, "#!/bin/sh\n[ $# = 5 ] || exit 0\n" + script + "\ncp \"$3\" \"$5\"\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return "spirv-opt=" + path.string();
  }

  static Arguments states(const run::ProcessResult& result) {
    const auto answer = nlohmann::json::parse(result.out);
    Arguments all;
    for (const auto& finding : answer["findings"]) all.push_back(finding["state"]);
    return all;
  }
};

TEST_F(Reproducers, EachRunsWithItsOwnFlagsOnTheGivenTarget) {
  add("a", R"("target": "spirv-opt", "flags": ["--ccp"], "verdict": "crash")");
  add("b", R"("target": "spirv-opt", "flags": ["--ccp"], "verdict": "wrong-result")");
  add("c", R"("target": "spirv-opt", "flags": ["--merge-blocks"], "verdict": "crash")");
  add("d", R"("target": "vulkan", "driver": "lvp", "verdict": "crash")");
  const auto some = morph({"recheck", folder, "--json", "--target", optimiser("[ $2 = --ccp ] && kill -SEGV $$")});
  EXPECT_EQ(some.exit_status, 2);
  EXPECT_EQ(states(some), (Arguments{"still-fails", "changed", "fixed"}));
  EXPECT_EQ(morph({"recheck", folder / "a", "--target", optimiser("")}).exit_status, 0);
}

TEST_F(Reproducers, ATargetThatIsNotInstalledGivesNoVerdict) {
  add("a", R"("target": "vulkan", "driver": "no-such-driver", "verdict": "crash")");
  const auto result = morph({"recheck", folder});
  EXPECT_EQ(result.exit_status, 3);
  EXPECT_TRUE(contains(result.out, "vulkan-no-such-driver is not installed")) << result.out;
}

TEST_F(Reproducers, ARecordCannotNameAProgramOrAPath) {
  add("a", R"("target": "command=true {in}", "verdict": "crash")");
  add("b", R"("target": "vulkan", "driver": "../lvp", "verdict": "crash")");
  for (const char* name : {"a", "b"}) {
    const auto result = morph({"recheck", folder / name});
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_TRUE(contains(result.err, "reproducer.json: ")) << result.err;
  }
}

}  // namespace
}  // namespace morph::test
