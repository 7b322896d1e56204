#include "base/error.h"
#include "invent/invent.h"
#include "setting.h"

namespace morph::bench {

Table measure_inventing(const Setting& setting) {
  constexpr uint32_t kInstructions = 500;
  invent::Options options{.allowed = invent::parse_allowed({"all"}), .instructions = kInstructions};
  double inventing = 0;
  double validating = 0;
  for (options.seed = 1; options.seed <= setting.runs; ++options.seed) {
    const double start = cpu_time().own;
    const invent::Invention invention = invent::invent(options);
    const double invented = cpu_time().own;
    if (const auto error = validation_error(invention.words, invention.validator))
      fail("seed {}: {}", options.seed, *error);
    inventing += invented - start;
    validating += cpu_time().own - invented;
  }
  const auto each = [&](double seconds) { return fmt::format("{:.2f} ms", 1000 * seconds / setting.runs); };
  return {{fmt::format("Inventing a shader of {} instructions", kInstructions), each(inventing),
           "validating it once: " + each(validating), fmt::format("{:.2f}", inventing / validating)}};
}

}  // namespace morph::bench
