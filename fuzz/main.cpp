// libFuzzer's entry points. The first argument is --target=NAME, and with --write-seeds next it only fills seeds/.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>

#include "base/files.h"
#include "target.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace morph::fuzz {
namespace {

constexpr uint32_t kByteMutationPercent = 20;

// libFuzzer's callbacks take no context.
std::unique_ptr<Target> chosen_target;

std::unique_ptr<Target> target_for(const std::string& argument) {
  const std::map<std::string, std::unique_ptr<Target> (*)()> makers = {{"--target=module", module_target},
                                                                       {"--target=log", log_target},
                                                                       {"--target=facts", facts_target},
                                                                       {"--target=inputs", inputs_target},
                                                                       {"--target=results", results_target}};
  if (makers.contains(argument)) return makers.at(argument)();
  std::fputs("The targets are module, log, facts, inputs and results.\n", stderr);
  std::exit(1);
}

void write_seeds(Target& target) {
  std::filesystem::remove_all("seeds");
  std::filesystem::create_directory("seeds");
  size_t count = 0;
  for (const std::string& seed : target.seeds()) write_file(fmt::format("seeds/{}", count++), seed);
}

std::optional<std::string> structured_mutation(const std::string& input, Random random) {
  if (random.percent(kByteMutationPercent)) return std::nullopt;
  return unless_refused("", [&] { return chosen_target->mutated(input, random); });
}

}  // namespace

void report_bug(std::string_view what) {
  fmt::print(stderr, "BUG: {}\n", what);
  std::abort();
}

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::vector<std::string> arguments(*argv + 1, *argv + *argc);
  chosen_target = target_for(arguments.empty() ? "" : arguments[0]);
  if (arguments.size() > 1 && arguments[1] == "--write-seeds") {
    write_seeds(*chosen_target);
    std::exit(0);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target->test(std::string(data, data + size));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned int seed) {
  const auto changed = structured_mutation(std::string(data, data + size), Random(seed));
  if (!changed || changed->size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  return changed->copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace morph::fuzz
