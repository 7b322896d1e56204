#include "hunt/triage/reduce.h"

#include <fmt/format.h>

#include "hunt/results/evidence.h"
#include "hunt/text/text.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

// It keeps each module that passes, since spirv-reduce writes nothing if it is stopped.
constexpr const char* kReductionTest = R"sh(#!/bin/sh
work=$(dirname "$0")
ulimit -t 5
said=$(TMPDIR=$work /bin/sh {script} "$1" 2>&1) || exit 1
case $said in *{phrase}*) ;; *) exit 1 ;; esac
{validate} "$1" || exit 1
count=0
[ ! -e "$work/count" ] || read -r count <"$work/count"
cp "$1" "$work/part" && mv "$work/part" "$work/kept-$count.spv" && echo $((count + 1)) >"$work/count"
)sh";

std::string reduction_test(const Finding& finding, const Path& folder, const ValidatorSettings& validator) {
  const auto spirv_val = run::find_program("spirv-val");
  const std::string phrase = finding.verdict == Verdict::InvalidOutput ? fixed_phrase(finding.signature) : "";
  return fmt::format(
      kReductionTest, fmt::arg("script", shell_word(std::filesystem::absolute(folder / "reproduce.sh"))),
      fmt::arg("phrase", shell_word(phrase)),
      fmt::arg("validate", spirv_val ? shell_word(*spirv_val) + " " + shell_words(validator.arguments()) : ":"));
}

}  // namespace

void reduce_module(const Path& spirv_reduce, Target& target, const Finding& finding, const Path& folder,
                   double seconds) {
  StoredCase stored = read_case(folder);
  const ValidatorSettings validator = admitting(stored.variant, stored.shader.original.validator);
  const ScratchFolder work(target.scratch());
  const Path test = work.path() / "test.sh";
  write_file(test, reduction_test(finding, folder, validator));

  ValidatorSettings relaxations = validator;
  relaxations.target_env.clear();
  Flags argv = relaxations.arguments();
  argv.insert(argv.begin(), {spirv_reduce, "--temp-file-prefix=" + (work.path() / "try-").string()});
  argv.insert(argv.end(), {std::filesystem::absolute(folder / "variant.spv"), "-o", work.path() / "out.spv", "--",
                           "/bin/sh", test});
  run::run_process(argv, {.wall_seconds = seconds, .cancel = &target.cancel()});

  // The script cannot see stacks, so the reduction may have drifted to another crash. The last before that is taken.
  const auto kept = [&](size_t number) { return work.path() / fmt::format("kept-{}.spv", number); };
  stored.shader.unjudged_because = "reduction changes the result";
  const Trial trial{&stored.shader, finding.flags, Baseline{.wrote_spirv = finding.verdict == Verdict::InvalidOutput}};
  size_t bad = 0;
  while (std::filesystem::exists(kept(bad))) ++bad;
  Words best;
  for (size_t good = 0; bad - good > 1;) {
    const size_t middle = (good + bad) / 2;
    Words module = read_module_file(kept(middle));
    const bool shows = !validation_error(module, validator) && target.test(module, trial).matches(finding);
    (shows ? good : bad) = middle;
    if (shows) best = std::move(module);
  }
  if (target.cancel()) throw Cancelled();
  if (best.empty()) return;
  for (const char* name : {"reduced.spv", "reduced.spvasm"}) write_module_file(folder / name, best);
}

}  // namespace morph::hunt
