#include "hunt/shaders/shader.h"

#include "base/error.h"
#include "hunt/targets/timesheet.h"
#include "run/inputs/inputs_file.h"
#include "run/run_facts.h"
#include "run/subject.h"

namespace morph::hunt {
namespace {

// For its tables and analyses.
constexpr size_t kBytesForWordOfModule = 64;

}  // namespace

size_t Shader::bytes() const {
  size_t total = original.words.size() * kBytesForWordOfModule + inputs.bytes();
  for (const run::Output& output : expected.outputs)
    total += 3 * output.bytes.size() + output.ranges.size() * sizeof(run::Range);
  return total + (with_run_facts ? with_run_facts->bytes() : 0);
}

Shader make_shader(Original original, run::Inputs inputs) {
  const Spell spell(Activity::Judging);
  Shader shader{std::move(original), std::move(inputs)};
  const Module& module = shader.original.state.module;
  shader.expected = run::interpret_original(module, shader.inputs);
  const run::Comparison own =
      run::compare(shader.expected, shader.expected, shader.inputs, run::Strictness::WithinBounds);
  if (own.verdict == run::Comparison::Verdict::Same) {
    if (shader.expected.outputs.empty()) shader.unjudged_because = "it has no output";
  } else {
    // Undefined outputs are best explained by a run that does not allow them.
    const bool is_undefined = own.coverage.main_cause() > run::Cause::Unset;
    const run::Outcome& failed = is_undefined ? run::interpret(module, shader.inputs) : shader.expected;
    shader.unjudged_because = failed.status != run::Status::Result ? run::describe(failed) : own.detail;
  }
  return shader;
}

ShaderFile read_shader_file(const ShaderSource& source, const ValidatorSettings& settings, uint32_t size) {
  ShaderFile file{read_source(source, settings)};
  file.basis.options = {.size = size, .pinned = run::pinned_values(file.original.state.facts)};
  const Path given = source.inputs_path();
  if (std::error_code missing; std::filesystem::exists(given, missing)) {
    file.basis.name = given.string();
    file.basis.text = read_file(given, run::kMaxInputsFileBytes);
    file.warnings =
        run::parse_inputs(*file.basis.text, file.basis.name, file.original.state.module, file.basis.options).warnings;
  }
  return file;
}

std::vector<run::Style> input_sets_of(const ShaderFile& file, size_t most) {
  const run::Claims claims = run::claims_of(file.original.state);
  try {
    return run::choose_input_sets(file.original.state.module, file.basis, &claims, most);
  } catch (const Error&) {
    // shader_on says why.
    return {run::Style()};
  }
}

Shader shader_on(const ShaderFile& file, const run::Style& input_set) {
  Original original = file.original;
  run::Inputs inputs;
  try {
    inputs = file.basis.in_style(original.state.module, input_set);
    run::bind_to_inputs(original, inputs, file.basis.text ? file.basis.name : "the made-up inputs");
  } catch (const Error& error) {
    return {std::move(original), {}, {run::Status::Inconclusive}, error.what()};
  }
  return make_shader(std::move(original), std::move(inputs));
}

Shader with_run_facts(Shader shader) {
  if (!shader.is_judged()) return shader;
  auto bound = std::make_shared<Shader>(shader);
  if (!run::bind_to_run(bound->original, bound->inputs)) shader.with_run_facts = std::move(bound);
  return shader;
}

Shader read_shader(const Path& path, const ValidatorSettings& settings, uint32_t size) {
  const ShaderFile file = read_shader_file(path, settings, size);
  return with_run_facts(shader_on(file, input_sets_of(file, 1)[0]));
}

}  // namespace morph::hunt
