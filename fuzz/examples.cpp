#include "examples.h"

#include "engine/donor_files.h"
#include "ir/verifier.h"
#include "kinds/step_file.h"
#include "spirv/environment.h"
#include "target.h"

namespace morph::fuzz {

std::vector<Example> step_examples() {
  std::vector<Example> examples;
  for (const Path& path : test::step_files()) {
    for (const test::StepCase& step_case : test::read_step_file(path)) {
      test::IdNames names;
      Example& example = examples.emplace_back(Example{test::original_of(step_case, names)});
      *example.log.mutable_provenance() = example.original.provenance();
      example.log.mutable_provenance()->set_from_spirv_fuzz(step_case.has_flag("lenient"));
      for (const std::string& text : step_case.steps) {
        const Module module = replay(example.original, example.log).state.module;
        test::parse_message(text, module, names, *example.log.add_transformation());
      }
    }
  }
  return examples;
}

Original bundled_original(const std::string& file_name) { return read_original(bundled_shader_folder() / file_name); }

Variant with_a_few_steps(const Original& original, uint64_t seed, uint32_t steps) {
  const Donors donors{{{original.name, original.state.module}}};
  return generate(original,
                  {.seed = seed, .steps = steps, .donors = &donors, .features = every_feature(), .follow_ups = false});
}

bool are_small(const run::Inputs& inputs) {
  constexpr size_t kMostBytes = 32768;
  size_t bytes = inputs.push_constants.size();
  for (const auto& entry : inputs.buffers) bytes += entry.second.size();
  for (const auto& entry : inputs.images) bytes += entry.second.texels.size();
  for (const auto& entry : inputs.locations) bytes += entry.second.size() * sizeof(run::LocationValue);
  return bytes <= kMostBytes;
}

void require_valid(const Original& original, const Module& variant) {
  if (const auto error = verification_error(variant)) report_bug("broken IR: " + *error);
  if (const auto error = variant_error(variant.words(), original.validator)) report_bug("invalid: " + *error);
}

}  // namespace morph::fuzz
