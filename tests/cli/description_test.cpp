#include <gtest/gtest.h>

#include "base/limits.h"
#include "run/process/process.h"
#include "support/places.h"

namespace morph::test {
namespace {

class Description : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(run::run_process({program(), "describe", scratch_.path()}, {}).succeeded()); }

  std::string written(const std::string& name) const { return read_file(scratch_.path() / name, kMaxTextBytes); }

  // What bash offers for the last of the words, which it has split already.
  std::string completions(std::vector<std::string> words) const {
    constexpr const char* kScript = R"(source "$0"; COMP_WORDS=(spirv-morph "$@"); COMP_CWORD=$#
        _spirv_morph spirv-morph "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")";
    words.insert(words.begin(), {"/bin/bash", "-c", kScript, scratch_.path() / "spirv-morph.bash"});
    const run::ProcessResult result = run::run_process(words, {});
    return result.out + result.err;
  }

 private:
  ScratchFolder scratch_;
};

TEST_F(Description, BashCompletesSubcommandsOptionsAndChoices) {
  EXPECT_EQ(completions({"hu"}), "hunt");
  EXPECT_EQ(completions({"wor"}), "");
  EXPECT_EQ(completions({"hunt", "shaders", "--no-red"}), "--no-reduce");
  EXPECT_EQ(completions({"fuzz", "--no-red"}), "");
  EXPECT_EQ(completions({"in.spv", "--fuzzing-target", ""}), "spir-v wgsl");
  EXPECT_EQ(completions({"in.spv", "--fuzzing-target", "=", "w"}), "wgsl");
}

TEST_F(Description, TheManPageAndZshHaveTheOptionsAndTheirHelp) {
  const std::string page = written("spirv-morph.1");
  EXPECT_NE(page.find(".SS hunt\n"), std::string::npos);
  EXPECT_NE(page.find(".TP\n\\fB\\-o, \\-\\-output\\fR \\fIFOLDER\\fR\nFor the results"), std::string::npos);
  EXPECT_EQ(page.find("\n'"), std::string::npos) << "roff would take that line for a request";
  const std::string zsh = written("_spirv-morph");
  EXPECT_NE(zsh.find("'*--target=[spirv-opt\\[=PATH\\]"), std::string::npos);
  EXPECT_NE(zsh.find("'--no-reduce[Does not"), std::string::npos);
}

}  // namespace
}  // namespace morph::test
