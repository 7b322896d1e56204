#include "hunt/targets/originals.h"

#include "hunt/targets/judge.h"

namespace morph::hunt {
namespace {

// A compiler's output does not depend on the inputs, so it is made once.
Observation on_other_inputs(Target& target, const Shader& shader, const Observation& first) {
  if (first.output.empty()) return target.test(shader.original.words, {&shader, target.usual_flags()});
  Observation seen;
  seen.output = first.output;
  seen.form = first.form;
  judge_output(seen, shader.original.words, shader, target.spec());
  return seen;
}

OriginalTrial given_up(OriginalRun run, Shader shader, size_t set) {
  const bool fails = run.observation.is_failure();
  OriginalTrial trial{.failing_set = set,
                      .set_aside_because = (fails ? "the target gets it wrong: " : "") + run.observation.detail};
  trial.run = std::move(run);
  if (fails) trial.failing = std::move(shader);
  return trial;
}

}  // namespace

OriginalTrial try_original(Target& target, const ShaderFile& file, const std::vector<run::Style>& input_sets) {
  Shader shader = shader_on(file, input_sets[0]);
  OriginalTrial trial{run_original(target, shader)};
  const Observation& first = trial.run.observation;
  if (first.verdict != Verdict::Fine) return given_up(std::move(trial.run), std::move(shader), 0);
  trial.usable_sets = {0};
  trial.coverage = first.comparison.coverage;
  if (trial.run.baseline.wrote_spirv && !shader.is_judged()) {
    trial.set_aside_because = "for wrong results only: " + shader.unjudged_because;
  } else if (!first.only_compiled_because.empty()) {
    trial.set_aside_because = "for wrong results only: " + first.only_compiled_because;
  }
  const bool gives_results = !first.actual.outputs.empty();
  for (size_t set = 1; gives_results && set < input_sets.size(); ++set) {
    shader = shader_on(file, input_sets[set]);
    const Observation seen = on_other_inputs(target, shader, first);
    if (seen.verdict == Verdict::Fine) {
      trial.usable_sets.push_back(set);
      trial.coverage.add(seen.comparison.coverage);
    } else if (seen.is_failure()) {
      OriginalRun again = run_original(target, shader);
      if (again.observation.is_failure()) return given_up(std::move(again), std::move(shader), set);
    }
  }
  return trial;
}

}  // namespace morph::hunt
