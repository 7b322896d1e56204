// How much of a hunt's CPU time is our own work, and how much the compiler's.

#include <ctime>

#include "engine/donor_files.h"
#include "hunt/campaign/hunt.h"
#include "run/interpreter/interpreter.h"
#include "setting.h"

// The linker sends the hunt's calls of the validator and the interpreter through the two timed functions.
namespace morph::bench {
namespace {

constexpr uint64_t kVariantsOfAHunt = 600;

std::atomic<double> judging_seconds;

template <typename Call>
auto timed_as_judging(const Call& call) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  const double start = now();
  auto result = call();
  judging_seconds += now() - start;
  return result;
}

}  // namespace

decltype(validation_error) real_validation asm("__real_" VALIDATOR_SYMBOL);
decltype(validation_error) timed_validation asm("__wrap_" VALIDATOR_SYMBOL);
decltype(run::interpret) real_interpretation asm("__real_" INTERPRETER_SYMBOL);
decltype(run::interpret) timed_interpretation asm("__wrap_" INTERPRETER_SYMBOL);

std::optional<std::string> timed_validation(std::span<const Word> module, const ValidatorSettings& settings) {
  return timed_as_judging([&] { return real_validation(module, settings); });
}

run::Outcome timed_interpretation(const Module& module, const run::Inputs& inputs,
                                  const run::InterpreterOptions& options) {
  return timed_as_judging([&] { return real_interpretation(module, inputs, options); });
}

Table measure_hunt_share(const Setting& setting) {
  const Donors donors = read_donors(setting.donor_list);
  hunt::HuntOptions options{.shaders = setting.shaders,
                            .targets = {hunt::parse_target("spirv-opt", {})},
                            .folder = setting.scratch / "hunt",
                            .variants = kVariantsOfAHunt,
                            .seed = 1,
                            .generate = {.donors = &donors},
                            .reduce = false};
  // Shrinking a hang keeps the compiler busy for minutes, which would flatter our share.
  options.targets[0].ignore = {"still running after"};
  hunt::resolve_targets(options.targets);
  const CpuTime before = cpu_time();
  judging_seconds = 0;
  const size_t findings = hunt::hunt(options).bug_count();
  const double ours = cpu_time().own - before.own - judging_seconds;
  const double theirs = cpu_time().children - before.children;
  return {{fmt::format("Our share of a hunt: {} variants, {} findings shrunk", kVariantsOfAHunt, findings),
           fmt::format("{:.1f} s, and {:.1f} s in the validator and interpreter", ours, judging_seconds.load()),
           fmt::format("`spirv-opt`: {:.1f} s", theirs), fmt::format("{:.1f}%", 100 * ours / (ours + theirs))}};
}

}  // namespace morph::bench
