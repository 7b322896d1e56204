#include "invent/invent.h"

#include "base/error.h"
#include "invent/flow/constructs.h"
#include "invent/memory/buffers.h"
#include "invent/memory/images.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/observe.h"
#include "invent/statements/stage.h"
#include "invent/statements/statements.h"
#include "spirv/environment.h"

namespace morph::invent {
namespace {

// By Stage.
constexpr std::array<std::string_view, 3> kStageNames = {"compute", "fragment", "vertex"};

}  // namespace

void check_options(const Options& options) {
  if (options.instructions &&
      (*options.instructions < kLeastInstructions || *options.instructions > kMostInstructions)) {
    fail("the number of instructions must be from {} to {}", kLeastInstructions, kMostInstructions);
  }
}

Invention invent(const Options& options) {
  check_options(options);
  // Neighbouring seeds share no stretch of the sequence.
  Program program(options, Random(Random(options.seed).next()));
  Buffers buffers(program);
  Images images;
  Sinks sinks{program.random.percent(35)};
  const Tables tables(program);
  program.buffers = &buffers;
  program.images = &images;
  program.sinks = &sinks;
  program.tables = &tables;

  if (program.policy.has(Feature::MixedSigns)) program.use(Feature::MixedSigns);
  choose_invocations(program);
  describe_source(program);
  add_entry_point(program);
  finish_buffers(program);
  declare_entry_point(program);

  Invention& invention = program.invention;
  for (const FeatureRow& row : kFeatures) {
    if (row.capability && program.writer.has(*row.capability)) invention.features.set(row.feature);
  }
  invention.words = program.writer.finish(program.policy.version);
  invention.stage = program.policy.stage;
  invention.validator = {.target_env = environment_for(program.policy.version, true),
                         .before_hlsl_legalization = invention.features.has(Feature::BeforeLegalisation),
                         .scalar_block_layout = invention.features.has(Feature::ScalarLayout)};
  return std::move(invention);
}

Stage parse_stage(std::string_view name) {
  for (size_t stage = 0; stage < kStageNames.size(); ++stage) {
    if (name == kStageNames[stage] || name == kStageNames[stage].substr(0, 4)) return static_cast<Stage>(stage);
  }
  fail("there is no stage '{}'; try compute, fragment or vertex", name);
}

std::string_view stage_name(Stage stage) { return kStageNames[static_cast<size_t>(stage)]; }

std::string invention_name(uint64_t seed, Stage stage) {
  return fmt::format("invented-{}.{}", seed, stage_name(stage).substr(0, 4));
}

}  // namespace morph::invent
