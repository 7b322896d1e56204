// Any bytes as a module. A valid one is also run, and transformed into a variant that must be valid and agree with it.

#include <set>

#include "engine/render_red.h"
#include "examples.h"
#include "mutations.h"
#include "run/amber/amber.h"
#include "run/inputs/inputs_file.h"
#include "run/subject.h"
#include "spirv/module_file.h"
#include "support/places.h"
#include "target.h"

namespace morph::fuzz {
namespace {

constexpr const char* kModuleName = "the-module";
constexpr uint32_t kStepsOnAModule = 20;
constexpr uint64_t kFuelForAModule = 8000;
// With fewer pixels, a variant that uses the quad could be inconclusive.
constexpr uint32_t kWholeQuad = 2;

void test_variant(const Original& original, const std::optional<run::Inputs>& inputs, const run::Outcome& expected) {
  const Variant variant = with_a_few_steps(original, hash_words(original.words), kStepsOnAModule);
  // If there is a bug, this is what shows it.
  write_file("last.transformations", variant.log.SerializeAsString());
  const Replay again = replay(original, variant.log);
  if (again.variant.words != variant.words) report_bug("the log does not replay to the variant");
  require_valid(original, again.state.module);
  if (!inputs || expected.status != run::Status::Result) return;
  const run::Comparison comparison = run::judge_variant(again.state, *inputs, expected);
  if (comparison.verdict == run::Comparison::Verdict::Different) report_bug("another result: " + comparison.detail);
}

void test_valid_module(Original& original) {
  const Module& module = original.state.module;
  if (module.words() != original.words) report_bug("the module is not written back word for word");
  if (const auto red = unless_refused(kModuleName, [&] { return force_render_red(original); })) {
    require_valid(original, Module(*red));
  }
  const auto inputs = unless_refused("", [&] { return run::bind_to_made_up_inputs(original, 1, kWholeQuad); });
  run::Outcome expected{run::Status::Inconclusive};
  if (inputs && are_small(*inputs)) {
    expected = run::interpret(module, *inputs, {.fuel = kFuelForAModule});
    unless_refused("", [&] { return run::amber_script(module, *inputs, expected); });
  }
  test_variant(original, inputs, expected);
}

class ModuleTarget : public Target {
 public:
  std::vector<std::string> seeds() override {
    constexpr size_t kOneInTextForm = 16;
    std::set<Words> modules;
    for (const Path& path : test::bundled_shaders()) modules.insert(read_module_file(path));
    for (const Example& example : step_examples()) modules.insert(example.original.words);
    std::vector<std::string> seeds;
    seeds.reserve(modules.size());
    for (const Words& module : modules) {
      seeds.push_back(seeds.size() % kOneInTextForm == 0 ? disassemble(module) : std::string(bytes_of(module)));
    }
    return seeds;
  }

  void test(const std::string& input) override {
    auto original =
        unless_refused(kModuleName, [&] { return make_original(kModuleName, decode_module(input, kModuleName)); });
    if (original) return test_valid_module(*original);
    // A compiler's output is shown even where it is invalid.
    const auto words = unless_refused(kModuleName, [&] { return decode_module(input, kModuleName); });
    if (!words) return;
    disassemble(*words);
    unless_refused("", [&] { return Module(*words).words(); });
  }

  std::string mutated(const std::string& input, Random& random) override {
    if (!input.starts_with("\x03\x02\x23\x07")) fail("text is changed byte by byte");
    return std::string(bytes_of(mutated_module(decode_module(input, kModuleName), random)));
  }
};

}  // namespace

std::unique_ptr<Target> module_target() { return std::make_unique<ModuleTarget>(); }

}  // namespace morph::fuzz
