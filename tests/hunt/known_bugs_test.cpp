#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "hunt/hunt_fixture.h"
#include "hunt/text/text.h"

namespace morph::test {
namespace {

class KnownBugs : public Hunt {
 protected:
  // A build whose assertion is on that line, and which has the planted bugs too.
  std::string build(int line, const std::string& bugs = "0") const {
    const std::string copies =
        hunt::replaced(hunt::replaced(planted(bugs).substr(8), "{in}", "\"$1\""), "{out}", "\"$2\"");
    const Path path = script(fmt::format("build-{}-{}", line, bugs),
                             fmt::format("if spirv-dis \"$1\" | grep -q OpCopyMemory; then echo 'copy.cc:{}: Assertion "
                                         "failed' >&2; exit 134; fi\n{}",
                                         line, copies));
    return "command=" + path.string() + " {in} {out}";
  }

  Path first_night() {
    EXPECT_EQ(hunt(build(10), 1, {shader(), "--kind", "add_copy_memory"}).exit_status, 2);
    return std::exchange(folder, scratch.path() / "second");
  }

  nlohmann::json night(const std::string& target, const Path& known, int status,
                       const std::string& kind = "add_copy_memory") const {
    const auto run =
        hunt(target, 8, {shader(), "--seed", "2", "--kind", kind, "--known", known, "--json", "--junit", junit});
    EXPECT_EQ(run.exit_status, status) << run.err;
    return nlohmann::json::parse(run.out);
  }

  Path junit = scratch.path() / "junit.xml";
};

TEST_F(KnownBugs, AreCountedAfterARebuildAndCarriedToTheNextNight) {
  const Path first = first_night();
  const std::string name = hunt::read_results(first).findings.at(0).name;
  const nlohmann::json second = night(build(25), first, 0);
  EXPECT_TRUE(second["findings"].empty());
  EXPECT_EQ(second["known"].at(0)["name"], name);
  EXPECT_EQ(second["known"].at(0)["times_seen"], 8);
  EXPECT_TRUE(contains(read_file(junit, kMaxTextBytes), R"(failures="0")"));
  EXPECT_TRUE(contains(read_file(folder / "report.html", kMaxTextBytes), name));
  EXPECT_TRUE(contains(morph({"report", folder}).out, "Known, seen 8 times: " + name));

  std::filesystem::remove_all(first);
  const Path known = std::exchange(folder, scratch.path() / "third");
  EXPECT_EQ(night(build(40), known, 0)["known"].size(), 1U);
}

TEST_F(KnownBugs, HideNoOtherBugAndAreListedOnceFixed) {
  const nlohmann::json second = night(planted("8"), first_night(), 2, "set_selection_control");
  EXPECT_EQ(second["findings"].size(), 1U);
  EXPECT_EQ(second["fixed"].size(), 1U);
  EXPECT_TRUE(second["known"].empty());
  EXPECT_TRUE(contains(read_file(folder / "report.html", kMaxTextBytes), "Now fixed"));
}

TEST_F(KnownBugs, AKeptWrongResultIsKnownByItsModuleAlone) {
  ASSERT_EQ(hunt(planted("8"), 2, {shader(), "--kind", "set_selection_control"}).exit_status, 2);
  const Path kept = scratch.path() / "my bugs";
  ASSERT_EQ(morph({"keep", folder, "-o", kept, "--name", "swapped"}).exit_status, 0);
  EXPECT_EQ(morph({"keep", folder, "-o", kept, "--name", "swapped"}).exit_status, 1);
  EXPECT_EQ(morph({"recheck", kept, "--target", planted("8")}).exit_status, 2);
  EXPECT_EQ(morph({"recheck", kept, "--target", planted("0")}).exit_status, 0);
  EXPECT_EQ(morph({"recheck", kept}).exit_status, 3) << "a reproducer names no command";

  // One that was written by hand says nothing of kinds.
  write_file(kept / "swapped" / "reproducer.json",
             "\xEF\xBB\xBF{\"format_version\": 1,\r\n\"target\": \"command\", \"verdict\": \"wrong-result\"}\r\n");
  EXPECT_EQ(morph(hunting(planted("8"), 2, {shader(), "--kind", "set_selection_control", "--known", kept})).exit_status,
            0);
  EXPECT_EQ(results().findings.at(0).known_as, "swapped");
  folder = scratch.path() / "second";
  EXPECT_GT(night(planted("8"), kept, 0, "set_selection_control")["known"].at(0)["times_seen"], 0);
}

TEST_F(KnownBugs, ABadPathIsRefusedBeforeAnyWork) {
  for (const Path& path : {scratch.path() / "missing", source_folder() / "docs"}) {
    const auto run = hunt(planted("0"), 1, {"--known", path});
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_TRUE(contains(run.err, path.string())) << run.err;
    EXPECT_FALSE(std::filesystem::exists(folder));
  }
}

TEST_F(KnownBugs, AFindingSaysWhichListedBugItIs) {
  const Path compiler = script("spirv-opt", R"(case $1 in --help | --version) exit 0 ;; esac
shift $(($# - 3))
spirv-dis "$1" | grep -q OpCompositeInsert || exec cp "$1" "$3"
echo 'fold.cpp:7: Assertion failed' >&2; exit 134)");
  const auto run =
      hunt("spirv-opt=" + compiler.string(), 1, {source_folder() / "bugs/opt-insert-into-null-array/module.spvasm"});
  ASSERT_EQ(run.exit_status, 2) << run.err;
  // Both of the listed crashes that have an insert crash this compiler alike, and the first is named.
  EXPECT_TRUE(contains(run.out, "matches the listed bug opt-dead-members-insert-chain")) << run.out;
  EXPECT_TRUE(contains(text_of(results().findings.at(0), "issue.md"), "opt-dead-members-insert-chain"));
}

TEST_F(KnownBugs, TheNightlyExampleFailsOnceForEachBug) {
  const Path state = scratch.path() / "the cache";
  const auto nightly = [&](int line) {
    return shell(R"(cd "$1" && shift && exec "$@")",
                 {scratch.path(), source_folder() / "examples/nightly-hunt.sh", state, shader(), "--target",
                  build(line), "--variants", "1", "--steps", "80", "--kind", "add_copy_memory"});
  };
  EXPECT_EQ(nightly(10).exit_status, 2);
  EXPECT_EQ(nightly(11).exit_status, 0);
  EXPECT_EQ(nightly(12).exit_status, 0);
  EXPECT_TRUE(contains(read_file(scratch.path() / "hunt.xml", kMaxTextBytes), "Known: Crash"));
  EXPECT_TRUE(contains(read_file(source_folder() / "examples/nightly-hunt.yml", kMaxTextBytes), "nightly-hunt.sh"));
}

class Bisecting : public Hunt {
 protected:
  void SetUp() override {
    ASSERT_EQ(hunt("spirv-opt=" + release("2025.4", "1").string(), 1, {"--kind", "add_copy_memory"}).exit_status, 2);
    finding = folder / results().findings.at(0).place();
  }

  Path release(const std::string& version, const std::string& bugs) const {
    const std::string line = planted(bugs).substr(8);
    return script(version, fmt::format("case $1 in --help) exit 0 ;; --version) exec echo SPIRV-Tools v{} ;; "
                                       "esac\nshift $(($# - 3))\nexec {} \"$1\" \"$3\"",
                                       version, line.substr(0, line.find('{'))));
  }

  Path finding;
};

TEST_F(Bisecting, NamesTheFirstBuildThatFailsAndTheFirstThatIsFixed) {
  const Path broken = script("broken", "exit 127");
  const Arguments builds = {release("2024.1", "0"), release("2024.2", "0"), release("2025.1", "1"), broken,
                            release("2025.4", "1"), release("2026.1", "0")};
  Arguments arguments = {"bisect", finding, "--json"};
  arguments.insert(arguments.end(), builds.begin(), builds.end());
  const auto run = morph(arguments);
  ASSERT_EQ(run.exit_status, 0) << run.err;
  const auto answer = nlohmann::json::parse(run.out);
  EXPECT_EQ(answer["first_failing"], builds[2]);
  EXPECT_EQ(answer["first_fixed"], builds[5]);
  EXPECT_EQ(answer["builds"][3]["state"], "no-verdict");
  EXPECT_TRUE(contains(morph({"bisect", finding, broken, builds[2]}).out, "or one just before it"));
  EXPECT_EQ(morph({"bisect", finding, builds[0]}).exit_status, 3);
  EXPECT_EQ(morph({"bisect", finding, "/no/such/spirv-opt"}).exit_status, 1);
}

TEST_F(Bisecting, RecheckDoesNotCallAnOlderReleaseFixed) {
  const auto on = [&](const char* version) {
    return morph({"recheck", finding, "--target", "spirv-opt=" + release(version, "0").string()});
  };
  EXPECT_TRUE(on("2025.1").out.starts_with("predates"));
  EXPECT_EQ(on("2025.1").exit_status, 0);
  EXPECT_TRUE(on("2025.10").out.starts_with("fixed"));
}

TEST_F(Bisecting, TheManualsLineForGitSkipsWhereThereIsNoVerdict) {
  const std::string page = read_file(source_folder() / "docs/findings.md", kMaxTextBytes);
  const size_t start = page.find("git bisect run ") + std::string_view("git bisect run ").size();
  const std::string line = page.substr(start, page.find("\n\n", start) - start);
  std::filesystem::create_directories(scratch.path() / "build/tools");
  std::filesystem::create_directories(scratch.path() / "results/findings");
  std::filesystem::copy(finding, scratch.path() / "results/findings/NAME");
  const auto step = [&](const Path& built) {
    script("ninja", "cp " + hunt::shell_word(built) + " build/tools/spirv-opt");
    return shell("cd \"$1\"; PATH=$1:$PATH\n" + line, {scratch.path()}).exit_status;
  };
  EXPECT_EQ(step(release("2024.1", "0")), 0);
  EXPECT_EQ(step(release("2025.1", "1")), 1);
  EXPECT_EQ(step(script("broken", "exit 127")), 125);
  EXPECT_EQ(step("/does/not/build"), 125);
}

}  // namespace
}  // namespace morph::test
