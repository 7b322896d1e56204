#include "hunt/shaders/shader.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "log/log_file.h"
#include "run/inputs/inputs_file.h"
#include "run/process/process.h"
#include "run/run_facts.h"
#include "run/subject.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

// For its tables and analyses.
constexpr size_t kBytesForWordOfModule = 64;

bool is_glsl_name(const Path& path) {
  const Path stage = path.extension() == ".glsl" ? path.stem().extension() : path.extension();
  return std::set<Path>{".vert", ".frag", ".comp", ".geom", ".tesc", ".tese"}.contains(stage);
}

std::vector<Path> shaders_below(const Path& folder) {
  const bool has_glslang = run::find_program("glslangValidator").has_value();
  std::error_code error;
  std::vector<Path> paths;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    const Path& path = at->path();
    if (at->is_directory()) {
      // An earlier hunt's findings are not shaders to start from.
      if (std::filesystem::exists(path / "hunt.sqlite")) at.disable_recursion_pending();
      continue;
    }
    const bool is_source = has_glslang && is_glsl_name(path) && !std::filesystem::exists(path.string() + ".spv");
    if (is_source || path.extension() == ".spv" || path.extension() == ".spvasm") paths.push_back(path);
  }
  if (error) fail("{}: cannot read: {}", folder.string(), error.message());
  if (paths.empty()) {
    fail("{}: the folder holds no .spv or .spvasm file, and {}", folder.string(),
         has_glslang ? "no GLSL" : "GLSL needs glslangValidator on PATH");
  }
  std::ranges::sort(paths);
  return paths;
}

Original compiled_original(const Path& path, const ValidatorSettings& settings) {
  const auto glslang = run::find_program("glslangValidator");
  if (!glslang) fail("{}: GLSL needs glslangValidator on PATH", path.string());
  const ScratchFolder scratch;
  const Path source = scratch.path() / path.filename();
  const Path module = scratch.path() / "compiled.spv";
  write_file(source, without_byte_order_mark(read_file(path, kMaxTextBytes)));
  const std::string includes = "-I" + std::filesystem::absolute(path).parent_path().string();
  const std::string environment = settings.is_vulkan() ? settings.target_env.substr(0, 9) : "vulkan1.1";
  const run::ProcessResult result = run::run_process(
      {*glslang, "--quiet", "-V", "--target-env", environment, includes, source, "-o", module}, {.cpu_seconds = 60});
  if (!result.succeeded()) {
    const std::string said = replaced(telling_line(result.out + result.err), source.string() + ":", "line ");
    fail("{}: glslang does not compile it: {}", path.string(), said);
  }
  Original original = make_original(path.string(), read_module_file(module), settings);
  const Path facts = path.string() + ".facts";
  if (std::filesystem::exists(facts)) add_facts(original, read_facts(facts), facts.string());
  return original;
}

}  // namespace

std::vector<Path> shader_files(const std::vector<Path>& places) {
  std::vector<Path> paths;
  std::set<Path> seen;
  for (const Path& place : places) {
    std::error_code error;
    if (!std::filesystem::exists(place, error)) fail("{}: no such file or folder", place.string());
    for (const Path& path : std::filesystem::is_directory(place) ? shaders_below(place) : std::vector{place}) {
      if (seen.insert(path.lexically_normal()).second) paths.push_back(path);
    }
  }
  return paths;
}

size_t Shader::bytes() const {
  size_t total = original.words.size() * kBytesForWordOfModule + inputs.bytes();
  for (const run::Output& output : expected.outputs)
    total += 3 * output.bytes.size() + output.ranges.size() * sizeof(run::Range);
  return total + (with_run_facts ? with_run_facts->bytes() : 0);
}

Shader make_shader(Original original, run::Inputs inputs) {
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

ShaderFile read_shader_file(const Path& path, const ValidatorSettings& settings, uint32_t size) {
  const bool is_glsl = is_glsl_name(path);
  ShaderFile file{is_glsl ? compiled_original(path, settings) : read_original(path, settings)};
  file.basis.options = {.size = size, .pinned = run::pinned_values(file.original.state.facts)};
  const Path given = (is_glsl ? path : Path(path).replace_extension()).string() + ".inputs.json";
  if (std::filesystem::exists(given)) {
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
