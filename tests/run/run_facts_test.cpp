#include "run/run_facts.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "engine/generate.h"
#include "engine/shrink/shrink.h"
#include "engine/unbind.h"
#include "run/inputs/inputs_file.h"
#include "run/subject.h"
#include "support/places.h"

namespace morph::run {
namespace {

class RunFacts : public testing::Test {
 protected:
  Variant bound_variant(const std::vector<std::string>& kinds) {
    EXPECT_EQ(bind_to_run(original, inputs), std::nullopt);
    return generate(original, {.seed = 1, .steps = 30, .only_kinds = kinds});
  }
  // To a module that is no longer the original.
  Variant shrunk(const Variant& variant) const {
    return shrink(original, variant.log, [&](const Words& words) { return has_other_code(words); }, {}).best;
  }

  const Path path = test::source_folder() / "shaders/gcd_tiles.frag.spv";
  Original original = read_original(path);
  const Inputs inputs = bind_to_made_up_inputs(original, 0, 4);
  const int uniform_facts = original.facts.fact_size();

 private:
  static Words code_of(const Words& words) {
    Words code;
    const Module module(words);
    for (const Function function : module.functions()) {
      for (const Block block : function.blocks()) {
        for (const Inst inst : block.insts()) std::ranges::copy(inst.operands(), std::back_inserter(code));
      }
    }
    return code;
  }
  bool has_other_code(const Words& words) const { return code_of(words) != code_of(original.words); }
};

TEST_F(RunFacts, AShrunkLogKeepsTheOneThatItNeedsAndReplays) {
  const Variant variant = bound_variant({"record_fixed_value_synonym"});
  EXPECT_GT(variant.log.provenance().facts().fact_size(), uniform_facts + 1);
  const Variant small = shrunk(variant);
  EXPECT_EQ(small.log.provenance().bound_inputs_hash(), hash_of_inputs(inputs));
  EXPECT_EQ(small.log.provenance().facts().fact_size(), uniform_facts + 1);
  const Replay again = replay(read_original_for(small.log, path, {}, OtherModule::Refuse), small.log);
  EXPECT_EQ(again.variant.words, small.words);
  EXPECT_TRUE(is_bound(again.variant.log));
}

TEST_F(RunFacts, AShrunkLogThatNeedsNoneIsNotBound) {
  const Variant variant = bound_variant({"split_block"});
  EXPECT_TRUE(is_bound(variant.log));
  const Variant small = shrunk(variant);
  EXPECT_FALSE(is_bound(small.log));
  EXPECT_EQ(small.log.provenance().facts().fact_size(), uniform_facts);
}

TEST_F(RunFacts, TheHashSurvivesSavingAndTellsInputsApart) {
  const Module& module = original.state.module;
  Inputs loaded = parse_inputs(inputs_as_json(module, inputs), "saved", module).inputs;
  EXPECT_EQ(hash_of_inputs(loaded), hash_of_inputs(inputs));
  loaded.buffers.begin()->second.back() ^= 1;
  EXPECT_NE(hash_of_inputs(loaded), hash_of_inputs(inputs));
}

TEST_F(RunFacts, NoneAreTakenWhereStepsMayCallTheOriginalsFunctions) {
  pb::FactSequence facts;
  facts.add_fact()->mutable_function_is_livesafe_fact()->set_function_id(
      (*original.state.module.functions().begin()).id());
  add_facts(original, facts, "the test");
  EXPECT_NE(bind_to_run(original, inputs), std::nullopt);
  EXPECT_EQ(original.bound_inputs_hash, "");
}

TEST_F(RunFacts, AFixedValueMustFitItsInstruction) {
  ASSERT_EQ(bind_to_run(original, inputs), std::nullopt);
  pb::FactSequence facts;
  *facts.add_fact() = *original.facts.fact().rbegin();
  facts.mutable_fact(0)->mutable_value_is_fixed_fact()->add_word(1);
  EXPECT_THROW(add_facts(original, facts, "the test"), Error);
}

}  // namespace
}  // namespace morph::run
