#include "invent/invent.h"

#include "base/error.h"
#include "invent/flow/constructs.h"
#include "invent/memory/buffers.h"
#include "invent/memory/images.h"
#include "invent/stages/stage.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/observe.h"
#include "invent/statements/statements.h"
#include "spirv/environment.h"

namespace morph::invent {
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
  begin_stage(program);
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

std::string invention_name(uint64_t seed, Stage stage) {
  return fmt::format("invented-{}.{}", seed, row_of(stage).suffix);
}

}  // namespace morph::invent
