// Any bytes as the facts of one shader. Those that are accepted may be false, but must not lead to an invalid variant.

#include <google/protobuf/util/json_util.h>

#include <numeric>

#include "examples.h"
#include "log/log_file.h"
#include "mutations.h"
#include "target.h"

namespace morph::fuzz {
namespace {

constexpr const char* kFactsName = "the.facts";
constexpr uint32_t kStepsOnFacts = 20;

std::string facts_as_json(const pb::FactSequence& facts) {
  std::string text;
  if (!google::protobuf::util::MessageToJsonString(facts, &text).ok()) fail("cannot write facts as JSON");
  return text;
}

class FactsTarget : public Target {
 public:
  FactsTarget() : ids_(shader_.state.module.bound()) { std::iota(ids_.begin(), ids_.end(), 1); }

  // Its own facts, and whichever random ones fit it.
  std::vector<std::string> seeds() override {
    constexpr uint32_t kFactsDrawn = 4000;
    std::vector<std::string> seeds = {facts_as_json(shader_.facts)};
    Random random(0);
    for (uint32_t draw = 0; draw < kFactsDrawn; ++draw) {
      pb::FactSequence facts;
      pb::Fact& fact = *facts.add_fact();
      for (uint32_t changes = random.between(1, 6); changes > 0; --changes) mutate_message(fact, ids_, random);
      if (!Facts().add_given(shader_.state.module, fact) && random.percent(10)) seeds.push_back(facts_as_json(facts));
    }
    return seeds;
  }

  void test(const std::string& input) override {
    const auto original = unless_refused(kFactsName, [&] {
      Original informed = shader_;
      informed.state.facts = {};
      add_facts(informed, facts_in(input), kFactsName);
      return informed;
    });
    if (!original) return;
    const Variant variant = with_a_few_steps(*original, hash_words(encode_string(input)), kStepsOnFacts);
    require_valid(*original, Module(variant.words));
  }

  std::string mutated(const std::string& input, Random& random) override {
    if (random.percent(15)) return mutated_json(input, random);
    pb::FactSequence facts = facts_in(input);
    mutate_message(facts, ids_, random);
    return facts_as_json(facts);
  }

 private:
  static pb::FactSequence facts_in(const std::string& input) {
    write_file(kFactsName, input);
    return read_facts(kFactsName);
  }

  const Original shader_ = bundled_original("texture_taps.ssa.frag.spv");
  Ids ids_;
};

}  // namespace

std::unique_ptr<Target> facts_target() { return std::make_unique<FactsTarget>(); }

}  // namespace morph::fuzz
