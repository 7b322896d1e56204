#include <gtest/gtest.h>

#include "hunt/report/markup.h"
#include "hunt/results/grouping.h"
#include "hunt/results/results.h"
#include "hunt/results/traits.h"
#include "hunt/targets/diagnosis.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace morph::hunt {
namespace {

std::string crash_signature(std::vector<std::string> frames, const std::string& log = "") {
  Observation seen;
  seen.frames = std::move(frames);
  seen.log = log;
  judge_crash(seen, hunt::sorts::command(), hunt::telling_line(seen.log), "SIGSEGV");
  return seen.signature;
}

TEST(Signatures, MessagesLoseTheirParticulars) {
  EXPECT_EQ(generalised("ID '12[%x]' defined in block '7[%7]' does not dominate its use %9 = OpIAdd %1 %12 %2"),
            "ID # defined in block # does not dominate its use");
  EXPECT_EQ(generalised("error: /tmp/a-1/in.spv:40: bad pointer 0x7ffe12 in %a, %b, %c OpStore %1 %2"),
            "error: #:#: bad pointer # in #");
  EXPECT_EQ(generalised("OpPhi's number of incoming blocks (2) is wrong"),
            "OpPhi's number of incoming blocks (#) is wrong");
  EXPECT_EQ(fixed_phrase("ID # defined in block #"), " defined in block ");
}

Observation rejection(const std::string& log) {
  Observation seen;
  seen.log = log;
  judge_rejection(seen, hunt::sorts::command(), hunt::telling_line(seen.log), "exit status 1");
  return seen;
}

TEST(Signatures, WhatVariesBetweenRunsIsIgnored) {
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {"tmp.kXzQbTaW: error: no register", "tmp.9aaaaaaa: error: no register"},
           {"error: no register in work/aXb/in.spv", "error: no register in other/in2.spv"},
           {"error: no register in shader_1f3a9c0d", "error: no register in shader_abcdefab"},
           {"error: no register in 550e8400-e29b-41d4-a716-446655440000",
            "error: no register in a98e8400-0000-41d4-b716-ff6655440000"},
           {"[12.5 ms] error: no register", "[3s] error: no register"},
           {"error: no register in \"blur\"", "error: no register in `main'"}}) {
    EXPECT_EQ(rejection(one).signature, rejection(other).signature) << one;
  }
  EXPECT_NE(rejection("error: bad template face").signature, rejection("error: bad temporary decade").signature);
}

TEST(Signatures, AFunctionOfTheShaderIsNotPartOfAMessage) {
  const auto in = [](const std::string& name, const std::string& said) {
    Observation seen = rejection(said);
    leave_out_function_names(seen, assemble("OpName %1 \"" + name + "\" %1 = OpFunction %2 None %3", "", "spv1.3"));
    return seen;
  };
  EXPECT_TRUE(in("gcd(i1;i1;", "error: cannot inline gcd here").matches(in("blur", "error: cannot inline blur here")));
  EXPECT_FALSE(in("gcd", "error: cannot inline gcd here").matches(in("blur", "error: cannot unroll blur here")));
}

TEST(Signatures, OneCheckInTheSourceIsOneBug) {
  const std::string panic = "thread 'main' (77) panicked at src/front/mod.rs:";
  EXPECT_NE(crash_signature({}, panic + "81:9:\noverflow\n"), crash_signature({}, panic + "7:9:\noverflow\n"));
  EXPECT_EQ(crash_signature({"a"}, "/one/lower.cc:41: internal compiler error: bad OpLoad"),
            crash_signature({"b"}, "error: ignored\n../two/lower.cc(41) internal compiler error: bad OpPhi"));
  EXPECT_EQ(crash_signature({}, "Assertion failed: (x), function f, file a.c, line 12."), "a failed check at a.c:12");
  const std::string in_library = "/usr/include/c++/12/bits/stl_vector.h:1123: Assertion 'n < size()' failed.";
  EXPECT_NE(crash_signature({"a"}, in_library), crash_signature({"b"}, in_library));
  EXPECT_NE(crash_signature({"a"}, "[main.cc:5] compiling"), crash_signature({"b"}, "[main.cc:5] compiling"));
}

TEST(Signatures, ANameOutlastsARebuild) {
  const auto named = [](std::vector<std::string> frames, const std::string& log = "") {
    Finding finding;
    static_cast<Symptom&>(finding) = {Verdict::Crash, crash_signature(std::move(frames), log), true};
    return group_name(finding);
  };
  EXPECT_EQ(named({"lib.so+0x10", "Fold::run"}), named({"lib.so+0x98", "Fold::run"}));
  EXPECT_EQ(named({}, "a.cc:10: Assertion failed"), named({}, "a.cc:14: Assertion failed"));
  EXPECT_NE(named({"lib.so+0x10", "lib.so+0x20"}), named({"lib.so+0x98", "lib.so+0x20"}));
}

TEST(Excuses, HideNoFault) {
  for (const char* fault : {"error: unexpected delimiter in phi", "error: the loop limit has no type",
                            "error: bad operand of maximum", "internal compiler error: too many operands",
                            "error: in 'unsupported': bad phi", "warning: out of memory, growing\nerror: bad phi"}) {
    EXPECT_EQ(rejection(fault).verdict, Verdict::Rejected) << fault;
  }
  for (const char* limit : {"error: Unsupported instruction", "error: nesting exceeds 64", "error: ID overflow."}) {
    EXPECT_EQ(rejection(limit).verdict, Verdict::None) << limit;
  }
  for (const char* earlier :
       {"warning: pool out of memory, growing", "src/some/long/path/pool.c:3: note: error: out of memory",
        "pool out of memory, growing"}) {
    EXPECT_NE(crash_signature({}, earlier), "") << earlier;
  }
  EXPECT_EQ(crash_signature({}, "terminate called after throwing\n  what():  std::bad_alloc"), "");
}

Finding reduced_to(Traits traits, Verdict verdict, const char* signature = "", const char* pass = "ccp") {
  Finding finding;
  static_cast<Symptom&>(finding) = {verdict, signature};
  finding.shrunk = true;
  finding.pass = pass;
  std::ranges::sort(traits);
  finding.reduced = {.traits = std::move(traits)};
  return finding;
}

TEST(Causes, WrongResultsGoByTheirReducedModules) {
  const Finding minimum = reduced_to({"UMin", "OpStore"}, Verdict::WrongResult);
  EXPECT_TRUE(
      are_one_bug(minimum, reduced_to({"SClamp", "OpSwitch"}, Verdict::WrongResult, "", "simplify-instructions")));
  EXPECT_TRUE(are_one_bug(minimum, reduced_to({"SMax", "OpAtomicIAdd", "Workgroup"}, Verdict::WrongResult)));
  EXPECT_FALSE(are_one_bug(minimum, reduced_to({"OpSConvert", "OpStore"}, Verdict::WrongResult)));
  EXPECT_FALSE(are_one_bug(minimum, reduced_to({"OpIAdd", "OpStore"}, Verdict::WrongResult)));
  EXPECT_FALSE(are_one_bug(minimum, reduced_to({"UMin"}, Verdict::WrongResult, "", "vector-dce")));
}

TEST(Causes, AModuleThatShowsTwoBugsDoesNotJoinThem) {
  std::vector<Finding> sightings = {reduced_to({"UMin", "OpBitCount"}, Verdict::WrongResult)};
  const Finding count = reduced_to({"OpBitCount"}, Verdict::WrongResult);
  EXPECT_TRUE(bug_among(sightings, count));
  sightings.push_back(reduced_to({"UMin"}, Verdict::WrongResult));
  EXPECT_FALSE(bug_among(sightings, count));
  EXPECT_TRUE(bug_among(sightings, sightings[0]));
}

TEST(Causes, OneOddityInOnePassIsOneBugWhateverTheValidatorSays) {
  const Finding phi = reduced_to({"mixed signedness", "OpPhi"}, Verdict::InvalidOutput, "bad phi");
  EXPECT_TRUE(are_one_bug(phi, reduced_to({"mixed signedness", "OpIMul"}, Verdict::InvalidOutput, "bad store")));
  EXPECT_TRUE(
      are_one_bug(phi, reduced_to({"mixed signedness", "equal branch targets"}, Verdict::InvalidOutput, "bad call")));
  EXPECT_FALSE(are_one_bug(phi, reduced_to({"OpPhi"}, Verdict::InvalidOutput, "bad store")));
  EXPECT_FALSE(
      are_one_bug(phi, reduced_to({"mixed signedness", "a promise not to wrap"}, Verdict::InvalidOutput, "bad note")));
  EXPECT_FALSE(are_one_bug(phi, reduced_to({"equal branch targets", "OpPhi"}, Verdict::InvalidOutput, "bad phi")));
}

TEST(Causes, OneOddityIsOneWrongResultWhateverCarriesItToAnOutput) {
  const auto wrong = [](Traits traits) { return reduced_to(std::move(traits), Verdict::WrongResult); };
  EXPECT_TRUE(
      are_one_bug(wrong({"a null lane in a constant", "OpAll"}), wrong({"a null lane in a constant", "OpDot"})));
  EXPECT_TRUE(are_one_bug(wrong({"UMin", "UMin against its type", "OpImageFetch", "OpTypeImage", "Lod"}),
                          wrong({"SClamp", "SClamp against its type", "OpDot"})));
  EXPECT_FALSE(are_one_bug(wrong({"OpSConvert", "OpSConvert against its type"}), wrong({"OpUConvert", "OpBitCount"})));
}

TEST(Causes, WrongResultsDifferIfOnlyOneNeedsAnOddityOrACall) {
  const auto wrong = [](Traits traits) { return reduced_to(std::move(traits), Verdict::WrongResult); };
  EXPECT_FALSE(are_one_bug(wrong({"OpAll"}), wrong({"OpAll", "a null lane in a constant"})));
  EXPECT_FALSE(are_one_bug(wrong({"OpLoopMerge", "OpPhi", "OpIAdd"}),
                           wrong({"OpLoopMerge", "OpPhi", "OpIAdd", "OpFunctionCall"})));
}

TEST(Causes, AnInstructionThatIsWrongAtAnyTypeIsOneBug) {
  for (const std::string name : {"OpSDiv", "OpSLessThan"}) {
    EXPECT_TRUE(are_one_bug(reduced_to({name}, Verdict::WrongResult),
                            reduced_to({name, name + " against its type"}, Verdict::WrongResult)));
  }
}

TEST(Causes, OneRuleThatOnePassBreaksIsOneBugWhicheverInstructionItHits) {
  const auto invalid = [](const char* message) { return reduced_to({"Unroll"}, Verdict::InvalidOutput, message); };
  EXPECT_TRUE(are_one_bug(invalid("Expected one width: ULessThan"), invalid("Expected one width: UGreaterThan")));
  EXPECT_FALSE(are_one_bug(invalid("Expected one width: ULessThan"), invalid("Expected one type: ULessThan")));
}

TEST(Causes, HangsOfOnePassThatStayLargeAreOneBug) {
  Finding first = reduced_to({"OpDot"}, Verdict::Hang);
  Finding second = reduced_to({"OpAll"}, Verdict::Hang);
  EXPECT_FALSE(are_one_bug(first, second));
  first.reduced->lines = second.reduced->lines = 300;
  EXPECT_TRUE(are_one_bug(first, second));
}

TEST(Causes, ACrashWithAStackIsNoInvalidOutput) {
  Finding crash = reduced_to({"a phi with one input"}, Verdict::Crash, "SIGSEGV in a < b");
  crash.is_pinpointed = true;
  EXPECT_FALSE(are_one_bug(crash, reduced_to({"a phi with one input"}, Verdict::InvalidOutput, "bad phi")));
}

TEST(Causes, MixedSignednessDoesNotJoinWrongResults) {
  const Finding quotient = reduced_to({"mixed signedness", "OpSDiv"}, Verdict::WrongResult);
  EXPECT_FALSE(are_one_bug(quotient, reduced_to({"mixed signedness", "OpBitCount"}, Verdict::WrongResult)));
  EXPECT_FALSE(are_one_bug(quotient, reduced_to({"mixed signedness"}, Verdict::InvalidOutput, "bad store")));
}

TEST(Causes, OneMessageAboutATranslationMayHaveManyCauses) {
  const auto ill_formed = [](Traits traits) {
    return reduced_to(std::move(traits), Verdict::InvalidOutput, "cannot convert", "");
  };
  EXPECT_FALSE(are_one_bug(ill_formed({"OpPhi", "OpLoopMerge"}), ill_formed({"OpBitCount"})));
  EXPECT_TRUE(are_one_bug(ill_formed({"PackHalf2x16"}), ill_formed({"PackUnorm4x8"})));
}

TEST(Causes, OneCrashUnderTwoCallersIsOneBugIfItsModulesAreTheSame) {
  const auto crash = [](Traits traits, const char* stack) {
    Finding finding = reduced_to(std::move(traits), Verdict::Crash, stack);
    finding.is_pinpointed = true;
    return finding;
  };
  const Finding insert = crash({"OpCompositeInsert"}, "SIGSEGV in a < b < c");
  EXPECT_TRUE(are_one_bug(insert, crash({"OpCompositeInsert"}, "SIGSEGV in a < b < d")));
  EXPECT_FALSE(are_one_bug(insert, crash({"OpPhi"}, "SIGSEGV in a < b < d")));
  EXPECT_FALSE(are_one_bug(insert, crash({"OpCompositeInsert"}, "SIGSEGV in e < b < c")));
}

TEST(Causes, WhatOnePassLeavesBehindIsOneBugWhicheverPassTripsOverIt) {
  Finding fusion = reduced_to({}, Verdict::Crash, "SIGSEGV in a < b", "loop-fusion");
  Finding peeling = reduced_to({}, Verdict::Crash, "SIGABRT in c < d", "loop-peeling");
  EXPECT_FALSE(are_one_bug(fusion, peeling));
  fusion.reduced->stale_after = peeling.reduced->stale_after = "compact-ids";
  EXPECT_TRUE(are_one_bug(fusion, peeling));
  EXPECT_EQ(group_name(fusion), group_name(peeling));
}

TEST(Causes, WrongResultsComeFirstAndUnusualPassesLast) {
  Results results;
  for (const auto& [verdict, is_unusual] :
       {std::pair(Verdict::Crash, true), {Verdict::Hang, false}, {Verdict::WrongResult, true}}) {
    results.findings.push_back(reduced_to({}, verdict));
    results.findings.back().needs_unusual_pass = is_unusual;
  }
  results.sort_findings();
  EXPECT_EQ(results.findings[0].verdict, Verdict::WrongResult);
  EXPECT_EQ(results.findings[1].verdict, Verdict::Hang);
}

TEST(Signatures, ACrashHasItsTopThreeFramesOutsideTheRuntime) {
  EXPECT_EQ(crash_signature(
                {"_ZSt9terminatev", "_ZN10__cxxabiv111__terminateEPFvvE+0x6", "_ZNK3opt4Pass3RunEi", "b", "c", "d"},
                "warning: 3 loops\n"),
            "SIGSEGV in opt::Pass::Run < b < c");
}

TEST(Signatures, ARecursionIsTheSameWhereverTheStackRanOut) {
  EXPECT_EQ(crash_signature({"leaf", "f", "g", "f", "g", "f", "g"}), crash_signature({"g", "f", "g", "f", "g", "f"}));
}

TEST(Signatures, WrongResultsAreOneBugIfOneHasTheOthersKinds) {
  const auto with = [](std::vector<std::string> kinds, const char* pass = "") {
    Finding finding;
    finding.verdict = Verdict::WrongResult;
    finding.shrunk = true;
    finding.kinds = std::move(kinds);
    finding.pass = pass;
    return finding;
  };
  EXPECT_TRUE(are_one_bug(with({"a"}), with({"a", "b"})));
  EXPECT_FALSE(are_one_bug(with({"a", "c"}), with({"a", "b"})));
  EXPECT_FALSE(are_one_bug(with({}), with({"a"})));
  EXPECT_TRUE(are_one_bug(with({}, "ccp"), with({"a"}, "ccp")));
  EXPECT_FALSE(are_one_bug(with({"a"}, "ccp"), with({"a"}, "vector-dce")));
}

TEST(Signatures, ADonatedFunctionStandsForWhatItBrings) {
  const auto hang = [](const char* kind, const std::string& line) {
    Finding finding;
    finding.verdict = Verdict::Hang;
    finding.shrunk = true;
    finding.kinds = {kind};
    const std::string original = "OpLoopMerge %1 %2 None\n";
    finding.novelties = novelties_of(assemble(original + line, "", "spv1.3"), assemble(original, "", "spv1.3"));
    return finding;
  };
  const Finding hinted = hang("set_loop_control", "OpLoopMerge %3 %4 Unroll OpName %3 \"A Name\"");
  const Finding donated = hang("add_function", "OpLoopMerge %3 %4 Unroll|DependencyInfinite OpName %3 \"\" OpKill");
  EXPECT_EQ(hinted.novelties, (std::vector<std::string>{"OpName", "Unroll"}));
  EXPECT_TRUE(are_one_bug(donated, hinted));
  EXPECT_TRUE(is_simpler(hinted, donated));
  EXPECT_FALSE(are_one_bug(hang("add_function", "OpKill"), hinted));
  EXPECT_FALSE(are_one_bug(donated, hang("split_block", "")));
  EXPECT_FALSE(are_one_bug(hang("replace_branch_from_dead_block_with_exit", "OpKill"), hang("replace_kill", "OpKill")));
}

TEST(Signatures, AnUndefinedIdIsOneFaultHoweverItIsUsed) {
  const auto invalid = [](const char* signature, const char* pass) {
    Finding finding;
    static_cast<Symptom&>(finding) = {Verdict::InvalidOutput, signature};
    finding.shrunk = true;
    finding.pass = pass;
    return finding;
  };
  const Finding plain = invalid("ID # has not been defined", "ccp");
  EXPECT_TRUE(are_one_bug(plain, invalid("The following forward referenced IDs have not been defined: #", "ccp")));
  EXPECT_FALSE(are_one_bug(plain, invalid("ID # has not been defined", "vector-dce")));
  EXPECT_FALSE(are_one_bug(plain, invalid("ID # defined in block # does not dominate its use", "ccp")));
}

TEST(HuntText, IsEscapedForEachPlaceThatItGoes) {
  EXPECT_EQ(printable("\033[31mred\033[0m\a \xff"), "red \xEF\xBF\xBD");
  EXPECT_EQ(printable("a\u009b2Jb\u009dc\u00a0"), "abc\u00a0");
  EXPECT_EQ(printable("\xC2\a\x9B"), "\xEF\xBF\xBD\xEF\xBF\xBD");
  EXPECT_EQ(escaped("<a b='\"'>&\x01"), "&#60;a b=&#39;&#34;&#39;&#62;&#38;");
  const std::string hostile = "it's $(echo no) `echo no` \"\n*";
  EXPECT_EQ(run::run_process(run::shell_command("printf %s " + shell_word(hostile))).out, hostile);
  EXPECT_EQ(side_by_side("-<i>\n+<b>\n").find("<b>"), std::string::npos);
}

TEST(HuntConfig, TheExampleLoads) {
  const auto targets = read_config(test::source_folder() / "examples" / "targets.json", {});
  ASSERT_EQ(targets.size(), 6U);
  EXPECT_EQ(targets[3].device, "gfx1201");
  EXPECT_EQ(targets[4].launcher, (Flags{"nice", "-n", "5"}));
}

}  // namespace
}  // namespace morph::hunt
