// Whether learning the rates of kinds finds more of spirv-opt's failures than their usual rates do. Nothing is shrunk.

#include "census.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "hunt/campaign/search.h"

namespace morph::bench {
namespace {

Count count_searching(const Setting& setting, const Donors& donors, uint32_t seed, bool learns) {
  Census census(setting, {}, 1);
  hunt::KindRates rates;
  Random random(seed);
  while (census.seconds() < setting.seconds) {
    const size_t drawn = random.below(census.shaders().size());
    const hunt::Shader& shader = census.shaders()[drawn];
    const bool is_bound = shader.with_run_facts && random.coin();
    const Variant variant = generate((is_bound ? *shader.with_run_facts : shader).original,
                                     {.seed = random.next(),
                                      .steps = drawn_steps(random, census.target().spec()),
                                      .donors = &donors,
                                      .features = census.target().features(shader),
                                      .kind_percents = rates.percents()});
    const hunt::Observation seen = census.test(drawn, variant.words, random);
    if (learns) rates.learn(variant, seen);
  }
  return {census.variants(), census.failures()};
}

}  // namespace

Table measure_searching(const Setting& setting) {
  const Donors donors = read_donors(setting.donor_list);
  Side plain;
  Side learning;
  for (uint32_t seed = 1; seed <= setting.seeds; ++seed) {
    for (const bool learns : {false, true}) {
      (learns ? learning : plain)
          .add(kept_count(setting, fmt::format("{}-{}", learns ? "learning" : "plain", seed),
                          [&] { return count_searching(setting, donors, seed, learns); }));
    }
  }
  return {{fmt::format("Distinct failures of `spirv-opt` in {} CPU seconds, for each seed", setting.seconds),
           learning.text(), "plain random choice: " + plain.text(),
           fmt::format("{:.2f}", static_cast<double>(learning.sum) / static_cast<double>(plain.sum))}};
}

}  // namespace morph::bench
