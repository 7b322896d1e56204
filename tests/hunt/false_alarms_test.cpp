#include <fmt/format.h>

#include "engine/generate.h"
#include "hunt/hunt_fixture.h"
#include "hunt/targets/judge.h"
#include "hunt/text/text.h"
#include "hunt/triage/investigation.h"

namespace morph::test {
namespace {

class FalseAlarms : public Hunt {
 protected:
  // Passes the original, and does `action` with any variant.
  static std::string on_variants(const std::string& action) {
    return fmt::format("command=cmp -s {{in}} {} && exit 0; {}", hunt::shell_word(shader()), action);
  }

  hunt::Shader fragment_shader(const std::string& source) const {
    const Path path = scratch.path() / "case.frag";
    write_file(path, "#version 450\n" + source);
    return hunt::read_shader(path, {}, 2);
  }

  void expect_no_verdict(const std::string& action, const std::string& reason, const Arguments& more = {}) const {
    const auto run = hunt(on_variants(action), 1, more);
    EXPECT_EQ(run.exit_status, 0) << run.out << run.err;
    EXPECT_TRUE(results().findings.empty());
    const auto reasons = results().tallies.targets.at("command").no_verdict;
    ASSERT_EQ(reasons.size(), 1U);
    EXPECT_TRUE(contains(reasons.begin()->first, reason)) << reasons.begin()->first;
  }
};

TEST_F(FalseAlarms, AStatedLimit) {
  expect_no_verdict("echo 'error: too many registers' >&2; exit 1", "a stated limit");
}

TEST_F(FalseAlarms, ACrashAfterRunningOutOfIds) {
  expect_no_verdict("echo 'error: ID overflow. Try running compact-ids.' >&2; kill -SEGV $$", "over a limit");
}

TEST_F(FalseAlarms, AKillFromOutside) { expect_no_verdict("kill -KILL $$", "stopped"); }

TEST_F(FalseAlarms, AFailureThatDoesNotRepeat) {
  expect_no_verdict(fmt::format("mkdir {}/once 2>/dev/null && exit 1; exit 0", scratch.path().string()),
                    "did not repeat");
}

TEST_F(FalseAlarms, AVariantThatIsMerelySlow) {
  expect_no_verdict("ulimit -t 1; (while :; do :; done); exit 0", "but it ends", {"--timeout", "0.7"});
}

TEST_F(FalseAlarms, AFlakyOriginalIsSetAside) {
  const auto run =
      hunt(fmt::format("command=mkdir {}/once 2>/dev/null || kill -SEGV $$ {{in}}", scratch.path().string()), 1);
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_TRUE(contains(run.err, "flaky")) << run.err;
}

TEST_F(FalseAlarms, ARejectedOriginalIsUnsupported) {
  const auto run = hunt("command=echo 'error: bad version' {in}; exit 1", 1);
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_TRUE(contains(run.err, "unsupported: error: bad version")) << run.err;
}

TEST_F(FalseAlarms, AnUndefinedOriginalIsNotComparedAndABrokenOneIsSetAside) {
  const Path shaders = scratch.path() / "my shaders";
  std::filesystem::create_directory(shaders);
  write_file(shaders / "broken.spv", "not a module");
  write_file(shaders / "undefined.frag",
             "\xEF\xBB\xBF#version 450\r\nlayout(location = 0) out vec4 colour;\r\n"
             "void main() { int unset; if (unset > 0) colour = vec4(1); else colour = vec4(0); }\r\n");
  ASSERT_EQ(hunt(planted("8"), 12, {shaders, "--kind", "set_selection_control"}).exit_status, 0);
  const auto set_aside = results().tallies.targets.at("command").set_aside;
  ASSERT_EQ(set_aside.size(), 2U);
  EXPECT_TRUE(contains(set_aside.at(shaders / "undefined.frag"), "undefined behaviour"));
}

TEST_F(FalseAlarms, GlslWithAConstantIndexOutOfRange) {
  const std::string start = "#version 450\nlayout(location = 0) out int one;\n";
  const Path source = scratch.path() / "one.frag";
  write_file(source, start + "void main() { one = 1; }\n");
  write_file(source.string() + ".dead", start + "void main() { int a[2]; one = 1; if (false) a[2] = 0; }\n");
  // A stand-in for spirv-cross. The first module that it translates is the original.
  const Path compiler = scratch.path() / "spirv-cross";
  write_file(compiler, fmt::format(R"(#!/bin/sh
[ "$2" = --output ] || exit 1
[ -e {0}.first ] || cp "$1" {0}.first
if cmp -s "$1" {0}.first; then cp {0} "$3"; else cp {0}.dead "$3"; fi
)",
                                   hunt::shell_word(source)));
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const auto run = hunt("spirv-cross=" + compiler.string(), 6, {source, "--no-reduce"});
  ASSERT_EQ(run.exit_status, 0) << run.out << run.err;
  EXPECT_TRUE(results().tallies.targets.at("spirv-cross").no_verdict.contains("a constant index is out of range"));
}

// A false fact makes a sound step change the result, as a faulty kind would.
TEST_F(FalseAlarms, AVariantThatDiffersIsOurOwnBug) {
  const Path path = scratch.path() / "sum.frag";
  write_file(path,
             "#version 450\nlayout(binding = 0) uniform U { int k; };\nlayout(location = 0) out int sum;\n"
             "void main() { sum = k + 100; }\n");
  write_file(path.string() + ".facts", R"({"fact": [{"constantUniformFact": {"constantWord": [100],
      "uniformBufferElementDescriptor": {"descriptorSet": 0, "binding": 0, "index": [0]}}}]})");
  hunt::Shader subject = hunt::read_shader(path, {}, 2);
  subject.inputs.buffers.at({})[0] = 1;
  subject = hunt::make_shader(subject.original, subject.inputs);
  ASSERT_TRUE(subject.is_judged()) << subject.unjudged_because;
  const Variant variant = generate(subject.original, {.steps = 200, .only_kinds = {"replace_constant_with_uniform"}});

  const std::atomic<bool> cancel = false;
  hunt::TargetSpec spec = hunt::parse_target("command=cp {in} {out}", {});
  spec.name = "copy";
  const auto target = hunt::make_target(spec, scratch.path(), cancel);
  const auto self = hunt::make_target(hunt::self_target(), scratch.path(), cancel);
  const hunt::ResultsLock lock(folder);
  hunt::Ledger ledger({folder}, [](const hunt::Finding&) {});
  const hunt::Trial trial{&subject, {}, hunt::Baseline()};
  const hunt::Observation seen = target->test(variant.words, trial);
  ASSERT_EQ(seen.verdict, hunt::Verdict::WrongResult) << seen.detail;
  hunt::Investigation(*target, *self, ledger, trial).examine(variant, seen);

  const hunt::Results found = ledger.snapshot();
  EXPECT_EQ(found.bug_count(), 0U);
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_EQ(found.findings[0].kinds, Arguments{"replace_constant_with_uniform"});
  EXPECT_TRUE(std::filesystem::exists(folder / "own-bugs" / found.findings[0].name / "issue.md"));
}

TEST_F(FalseAlarms, AVariantMayComputeWithAnOutputThatItsOriginalLeftUndefined) {
  const auto with = [&](const std::string& value) {
    return fragment_shader(
        "layout(location = 0) out int unset;\nlayout(location = 1) out int one;\n"
        "void main() { one = 1; unset = " +
        value + "; }\n");
  };
  const hunt::Shader subject = with("unset");
  ASSERT_TRUE(subject.is_judged()) << subject.unjudged_because;
  const hunt::Shader variant = with("unset + 0");
  ASSERT_FALSE(variant.is_judged());
  EXPECT_EQ(hunt::judge_variant(variant.original.words, subject, true).verdict, hunt::Verdict::Fine);
}

TEST_F(FalseAlarms, ADivisionIndexOrBranchThatACompilerComputedEarly) {
  const auto with = [&](const std::string& statement) {
    return fragment_shader(
        "layout(location = 0) out int one;\n"
        "void main() { one = 1; int a[2] = {0, 0}, large = 40; " +
        statement + "; }\n");
  };
  const hunt::Shader subject = with("");
  const auto verdict_on = [&](const std::string& statement) {
    hunt::Observation seen;
    seen.output = with(statement).original.words;
    hunt::judge_output(seen, subject.original.words, subject, hunt::self_target());
    return seen.verdict;
  };
  for (const char* early : {"one / a[0]", "one / (one << large)", "a[large]", "a[one << large]"}) {
    EXPECT_EQ(verdict_on(fmt::format("int unused = {}", early)), hunt::Verdict::Fine) << early;
    EXPECT_EQ(verdict_on(fmt::format("one += 0 * ({})", early)), hunt::Verdict::WrongResult) << early;
  }
  EXPECT_EQ(verdict_on("if ((one << large) != 0) one = 1; else one = 1"), hunt::Verdict::None);
  EXPECT_EQ(verdict_on("if ((one << large) != 0) one = 2; else one = 3"), hunt::Verdict::WrongResult);
  EXPECT_EQ(verdict_on("if ((one << large) != 0) one = 2"), hunt::Verdict::WrongResult);
  EXPECT_EQ(verdict_on("a[large] = 1"), hunt::Verdict::WrongResult);
  EXPECT_EQ(verdict_on("one += large"), hunt::Verdict::WrongResult);
}

TEST_F(FalseAlarms, LoopIterationsAreCountedForEachInvocation) {
  const Path path = scratch.path() / "loop.frag";
  write_file(path,
             "#version 450\nlayout(location = 0) out int sum;\n"
             "void main() { sum = 0; for (int i = 0; i < 100; ++i) sum += i; }\n");
  const hunt::Shader subject = hunt::read_shader(path, {}, 4);
  EXPECT_FALSE(hunt::needs_iterations(subject.original.words, subject, 110));
  EXPECT_TRUE(hunt::needs_iterations(subject.original.words, subject, 90));
  // The cap is no excuse for a variant that is at fault itself.
  for (const char* fault : {"sum += 1;", "sum /= sum - 4950;"}) {
    const hunt::Shader variant = fragment_shader(fmt::format(
        "layout(location = 0) out int sum; void main() {{ sum = 0; for (int i = 0; i < 100; ++i) sum += i; {} }}",
        fault));
    EXPECT_FALSE(hunt::needs_iterations(variant.original.words, subject, 90)) << fault;
  }
}

TEST_F(FalseAlarms, TheReportSaysHowMuchWasCompared) {
  const Path path = scratch.path() / "mixed.comp";
  write_file(
      path,
      "#version 450\nlayout(local_size_x = 2) in; layout(binding = 0) buffer B { int a[2], b[2], count, idle[99]; };\n"
      "void main() { uint me = gl_LocalInvocationIndex; a[me] = idle[me]; b[me] = atomicExchange(count, int(me)); }\n");
  const auto run = hunt("command=cp {in} {out}", 2, {path, "--json"});
  ASSERT_EQ(run.exit_status, 0) << run.out << run.err;
  const hunt::ComparedTally share = results().tallies.targets.at("command").compared.at(path);
  EXPECT_EQ(share.text(),
            "40% of 160 bytes written in 8 input sets (40% exactly); most of the rest: the order of atomics");
  EXPECT_TRUE(contains(read_file(folder / "report.html", kMaxTextBytes), share.text()));
  EXPECT_TRUE(contains(run.out, R"("exact_bytes": 64)")) << run.out;
}

TEST_F(FalseAlarms, NoneOnTheInstalledDriver) {
  const auto run = hunt("vulkan", 3);
  EXPECT_EQ(run.exit_status, 0) << run.out << run.err;
  EXPECT_EQ(results().tallies.variants(), 3U);
}

}  // namespace
}  // namespace morph::test
