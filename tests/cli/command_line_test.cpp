// Runs the program as a user does.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/donor_files.h"
#include "log/log_file.h"
#include "run/process/process.h"
#include "run/subject.h"
#include "spirv/module_file.h"
#include "support/places.h"

namespace morph::test {
namespace {

class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(folder_);
    for (const char* extension : {".spv", ".facts"}) {
      std::filesystem::copy(bundled_shader_folder() / (std::string("heap_sort.frag") + extension),
                            folder_ / (std::string("in") + extension));
    }
  }

  // The shell line runs in a folder that holds in.spv and in.facts, with the program as `morph`.
  run::ProcessResult sh(const std::string& line) const {
    return run::run_process(
        run::shell_command("cd \"$1\" && P=$2 && export TMPDIR=\"$1\" && morph() { \"$P\" \"$@\"; } && " + line,
                           {folder_, program()}),
        {.wall_seconds = 120});
  }

  std::string succeeds(const std::string& line) const {
    const run::ProcessResult result = sh(line);
    EXPECT_TRUE(result.succeeded()) << line << "\n" << result.err;
    return result.out + result.err;
  }

  void refuses(const std::string& line, const std::string& cause) const {
    const run::ProcessResult result = sh(line);
    EXPECT_EQ(result.exit_status, 1) << line;
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << line << "\n" << result.err;
    EXPECT_NE(result.err.find(cause), std::string::npos) << line << "\n" << result.err;
  }

  std::string contents(const std::string& name) const { return read_file(folder_ / name, kMaxLogBytes); }
  void write(const std::string& name, std::string_view bytes) const { write_file(folder_ / name, bytes); }

  ScratchFolder scratch_;
  Path folder_ = scratch_.path() / "a folder's name";
};

TEST_F(CommandLine, TheOriginalAndEitherFormOfTheLogGiveTheVariantAgain) {
  succeeds("morph fuzz in.spv -o v.spv --seed 1 && rm in.facts");
  succeeds(
      "morph replay in.spv v.transformations -o a.spv && cmp v.spv a.spv && cmp v.transformations a.transformations");
  succeeds("morph replay in.spv v.transformations_json -o b.spv && cmp v.spv b.spv");
  succeeds("morph in.spv -o c.spv --replay=v.transformations && cmp v.spv c.spv");
}

TEST_F(CommandLine, CountMakesWhatSingleRunsWould) {
  const auto printed =
      nlohmann::json::parse(succeeds("morph fuzz in.spv -o many --count 3 --seed 5 --steps 40 --json"));
  EXPECT_EQ(printed["variants"][2]["module"], "many/in.7.spv");
  succeeds("morph fuzz in.spv -o one.spv --seed 7 --steps 40 && cmp one.spv many/in.7.spv");
}

TEST_F(CommandLine, TakesSpirvFuzzFlags) {
  succeeds(
      ": > none.txt && morph in.spv -o v.spv --donors=none.txt --seed=3 --enable-all-passes --fuzzing-target=wgsl "
      "--repeated-pass-strategy=simple --scalar-block-layout --relax-struct-store");
  const int steps = read_log(folder_ / "v.transformations").transformation_size();
  succeeds("morph in.spv -o a.spv --replay=v.transformations --replay-range=12 --replay-validation");
  EXPECT_EQ(read_log(folder_ / "a.transformations_json").transformation_size(), 12);
  succeeds("morph in.spv -o b.spv --replay=v.transformations --replay-range=-12");
  EXPECT_EQ(read_log(folder_ / "b.transformations").transformation_size(), steps - 12);
  succeeds("morph in.spv -o s.spv --shrink=a.transformations --shrinker-temp-file-prefix=t_ -- '! cmp -s' in.spv");
  EXPECT_EQ(read_log(folder_ / "s.transformations").transformation_size(), 1);
  succeeds("! ls t_* spirv-morph-* 2>/dev/null");
}

TEST_F(CommandLine, ForceRenderRedRendersRed) {
  succeeds("morph in.spv -o red.spv --force-render-red && test ! -e red.transformations");
  Original original = read_original(folder_ / "in.spv");
  const run::Inputs inputs = run::bind_to_made_up_inputs(original, 0, 2);
  const run::Outcome outcome = run::interpret(Module(read_module_file(folder_ / "red.spv")), inputs);
  ASSERT_EQ(outcome.outputs.size(), 1U) << outcome.reason;
  std::array<float, 4> pixel{};
  std::memcpy(pixel.data(), outcome.outputs[0].bytes.data(), sizeof pixel);
  EXPECT_EQ(pixel, (std::array<float, 4>{1, 0, 0, 1}));
}

TEST_F(CommandLine, FilesAsUsersSaveThemGiveTheSameVariant) {
  succeeds(
      "cp in.spv 'a donor.spv' && echo 'a donor.spv' > list.txt && morph fuzz in.spv -o clean.spv --seed 2 --donors "
      "list.txt");
  write("list.txt", "\xEF\xBB\xBF\r\n  a donor.spv \r\n\r\n");
  write("in.facts", "\xEF\xBB\xBF\r\n" + contents("in.facts"));
  Words words = read_module_file(folder_ / "in.spv");
  std::string text = "\xEF\xBB\xBF";
  for (const char c : disassemble(words)) text += c == '\n' ? "\r\n" : std::string(1, c);
  write("in.spvasm", text);
  for (Word& word : words) word = __builtin_bswap32(word);
  write("in.spv", bytes_of(words));
  succeeds("morph fuzz in.spv -o a.spv --seed 2 --donors list.txt && cmp a.spv clean.spv");
  succeeds("morph replay in.spvasm clean.transformations -o b.spv && cmp -i 20 b.spv clean.spv");
}

TEST_F(CommandLine, AVariantAsksOnlyForWhatIsAllowed) {
  const auto fuzzed = [&](const std::string& flags) {
    succeeds("morph fuzz in.spv -o v.spv --seed 1 --kind raise_version --kind add_capability " + flags);
    return read_module_file(folder_ / "v.spv");
  };
  EXPECT_EQ(fuzzed("")[1], spirv_version(1, 0));
  EXPECT_EQ(fuzzed("--allow all --target-env vulkan1.1")[1], spirv_version(1, 3));
  const Words variant = fuzzed("--allow spv1.5,Int16");
  EXPECT_EQ(variant[1], spirv_version(1, 5));
  EXPECT_NE(disassemble(variant).find("OpCapability Int16"), std::string::npos);
  EXPECT_EQ(disassemble(variant).find("OpCapability Int64"), std::string::npos);
  succeeds("morph replay in.spv v.transformations -o again.spv && cmp v.spv again.spv");
  refuses("morph replay in.spv v.transformations -o w.spv --target-env vulkan1.1", "raises the version");
  refuses("morph fuzz in.spv -o v.spv --allow Kernel", "cannot allow 'Kernel'");
}

TEST_F(CommandLine, BadInputGetsOneLineThatNamesTheCause) {
  const std::string fuzz = " && morph fuzz bad.spv -o v.spv";
  refuses("true" + fuzz, "bad.spv: cannot read");
  refuses(": > bad.spv" + fuzz, "bad.spv: the file is empty");
  refuses("head -c 301 in.spv > bad.spv" + fuzz, "bad.spv: cut off");
  refuses("head -c -4 in.spv > bad.spv" + fuzz, "bad.spv: not valid");
  refuses("echo 'void main() {}' > bad.spv" + fuzz, "neither a SPIR-V binary nor SPIR-V assembly");
  refuses("truncate -s 65M bad.spv" + fuzz, "limit of 64 MiB");
  Words words = read_module_file(folder_ / "in.spv");
  words[1] = spirv_version(1, 7);
  write("bad.spv", bytes_of(words));
  refuses("true" + fuzz, "newer than the linked SPIRV-Tools");
  words[3] = 5'000'000;
  write("bad.spv", bytes_of(words));
  refuses("true" + fuzz, "id bound 5000000 is above the limit");

  refuses("morph fuzz in.spv -o nowhere/v.spv", "the folder nowhere does not exist");
  refuses("morph fuzz in.spv -o in.spv", "would replace the original");
  refuses("morph fuzz in.spv -o v.spv --target-env vulkan9", "unknown target environment");
  refuses("morph fuzz in.spv -o v.spv --steps 0", "--steps");
  refuses("morph fuzz in.spv -o v.spv --seed x", "--seed");
  refuses("echo gone.spv > list && morph fuzz in.spv -o v.spv --donors list",
          "list: the donor gone.spv does not exist");
  refuses("morph replay in.spv in.spv -o v.spv", "not a log");
  write("new.json", R"({"provenance": {"formatVersion": 99, "toolVersion": "a\nb\u001b[2J"}})");
  refuses("morph replay in.spv new.json -o v.spv", "written by spirv-morph a b in log format 99");
  refuses("morph fuz in.spv", "neither a subcommand nor a file");
  refuses("sed -i 's/\"binding\": 1/\"binding\": 9/' in.facts && morph fuzz in.spv -o v.spv",
          "in.facts: fact 1 is wrong");
  refuses("echo '{\"fact\": [' > in.facts && morph fuzz in.spv -o v.spv", "in.facts: not a list of facts");
  succeeds("test ! -e v.spv");
}

TEST_F(CommandLine, JsonWithANullOrInAWideEncodingIsRefusedForThatCause) {
  succeeds("morph fuzz in.spv -o v.spv --seed 1 --steps 30");
  const std::string replay = " > log && morph replay in.spv log -o a.spv";
  write("null", "{\"transformation\": [\n{\"splitBlock\": {\"freshId\": null}}]}");
  refuses("cat null" + replay, "log: line 2 has a null");
  refuses("echo '{\"provenance\":null}'" + replay, "log: line 1 has a null");
  succeeds("echo '{\"provenance\": {\"toolVersion\": \"null\"}, transformation: [{add_constant_null: {}}]}'" + replay);
  for (const std::string encoding : {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32", "UTF-32LE", "UTF-32BE"}) {
    refuses(fmt::format("iconv -t {} v.transformations_json{}", encoding, replay),
            "log: it is text in " + encoding.substr(0, 6));
  }
  refuses("echo in.spv | iconv -t UTF-16 > list && morph fuzz in.spv -o a.spv --donors list",
          "list: it is text in UTF-16");
  refuses("echo OpNop | iconv -t UTF-16 > a.spvasm && morph fuzz a.spvasm -o a.spv", "text in UTF-16");
  refuses("iconv -t UTF-16 in.facts > wide && morph fuzz in.spv -o a.spv --facts wide", "wide: it is text in UTF-16");
  refuses("sed -i 's/\"binding\": 1/\"binding\": null/' in.facts && morph fuzz in.spv -o a.spv", "has a null");
}

TEST_F(CommandLine, OutputThatCannotBeWrittenIsAnError) {
  // The first fits in the buffer of standard output, and the second does not.
  for (const std::string arguments : {"fuzz in.spv -o v.spv --steps 5 --json", "kinds --json", "run in.spv --json"}) {
    refuses("morph " + arguments + " > /dev/full", "standard output: cannot write: No space left on device");
  }
  refuses("morph --version > /dev/full", "standard output: cannot write");
}

TEST_F(CommandLine, AVariantAndItsLogsAreReplacedTogetherOrNotAtAll) {
  succeeds("mkdir out && morph fuzz in.spv -o out/v.spv --seed 1 --steps 1 && cp -r out before");
  // The limit is 2 KiB, which the logs of one step are within, and the module is not.
  refuses("ulimit -f 4 && morph fuzz in.spv -o out/v.spv --seed 2 --steps 1",
          "out/v.spv: cannot write: File too large");
  succeeds("diff -r before out");
}

TEST_F(CommandLine, ALargeCollectionOfDonorsIsReadOnlyAsItIsDrawn) {
  const auto list_of = [](size_t count, const std::string& name) {
    return fmt::format("yes {} | head -n {} > list && ", name, count);
  };
  const std::string fuzz = "morph fuzz in.spv --seed 1 --steps 300 --kind add_function --donors list -o ";
  succeeds(list_of(kMostDonorsReadAtOnce, "in.spv") + fuzz + "few.spv");
  EXPECT_EQ(succeeds(list_of(100 * kMostDonorsReadAtOnce, "in.spv") + fuzz + "many.spv").find("Warning"),
            std::string::npos);
  EXPECT_GT(Module(read_module_file(folder_ / "many.spv")).function_rows(),
            Module(read_module_file(folder_ / "in.spv")).function_rows());

  succeeds("head -c -4 in.spv > bad.spv");
  refuses(list_of(kMostDonorsReadAtOnce, "bad.spv") + fuzz + "v.spv", "bad.spv: not valid");
  const std::string bad_ones = list_of(kMostDonorsReadAtOnce + 1, "bad.spv");
  EXPECT_NE(succeeds(bad_ones + fuzz + "v.spv").find("passing over a donor: \"bad.spv: not valid"), std::string::npos);
  EXPECT_EQ(
      succeeds(bad_ones + "morph fuzz in.spv --kind split_block --steps 5 --donors list -o v.spv").find("bad.spv"),
      std::string::npos);
}

TEST_F(CommandLine, ReplayRefusesAnotherModuleUnlessForcedAndSaysWhatItSkipped) {
  std::filesystem::copy(bundled_shader_folder() / "shared_scan.comp.spv", folder_ / "other.spv");
  succeeds("morph fuzz in.spv -o v.spv --seed 1 --steps 100");
  refuses("morph replay other.spv v.transformations -o a.spv", "made for another module");
  EXPECT_NE(succeeds("morph replay other.spv v.transformations -o a.spv --force").find("no_such_instruction"),
            std::string::npos);
  refuses("head -c 501 v.transformations > cut && morph replay in.spv cut -o a.spv", "cut off");
}

TEST_F(CommandLine, ShrinkChecksItsTestAndKeepsItsBestWhenInterrupted) {
  succeeds("morph fuzz in.spv -o v.spv --seed 1 --steps 100");
  const std::string shrink = "morph shrink in.spv v.transformations -o s.spv ";
  refuses(shrink + "-- ./no-such-test", "cannot be run");
  refuses(shrink + "-- false", "does not find the whole log's variant interesting");
  refuses(shrink + "--timeout 0.2 -- 'sleep 30; true'", "time");
  // The third test interrupts the shrinker, whose process id `exec` keeps.
  write("test", "echo >> calls; [ $(wc -l < calls) -lt 3 ] || { kill -INT $SHRINKER; sleep 30; }");
  EXPECT_EQ(sh("export SHRINKER=$$; exec \"$P\" shrink in.spv v.transformations -o s.spv -- sh test").exit_status, 130);
  EXPECT_LT(read_log(folder_ / "s.transformations").transformation_size(), 100);
  succeeds("morph replay in.spv s.transformations -o a.spv && cmp a.spv s.spv && ! ls -d spirv-morph-* 2>/dev/null");
}

TEST_F(CommandLine, ShrinkOutlastsAHangupUnderNohup) {
  succeeds("morph fuzz in.spv -o v.spv --seed 1 --steps 10");
  write("test", "kill -HUP $SHRINKER");
  succeeds("trap '' HUP; export SHRINKER=$$; exec \"$P\" shrink in.spv v.transformations -o s.spv -- sh test");
}

TEST_F(CommandLine, ExplainGivesASentenceForEachStepAndTheDiff) {
  succeeds("morph fuzz in.spv -o v.spv --seed 1 --steps 1 --kind split_block");
  const std::string text = succeeds("morph explain in.spv v.transformations");
  EXPECT_NE(text.find("1. split_block: Splits the block before the Op"), std::string::npos) << text;
  EXPECT_NE(text.find("\n+OpBranch %"), std::string::npos) << text;
}

TEST_F(CommandLine, TheListOfKindsInTheDocsIsCurrent) {
  EXPECT_TRUE(succeeds("morph kinds --markdown") == read_file(source_folder() / "docs/kinds.md", kMaxTextBytes))
      << "run ./dev docs";
}

}  // namespace
}  // namespace morph::test
