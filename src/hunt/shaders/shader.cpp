#include "hunt/shaders/shader.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "hunt/text/text.h"
#include "log/log_file.h"
#include "run/inputs/inputs_file.h"
#include "run/process/process.h"
#include "run/run_facts.h"
#include "run/subject.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

// Made-up inputs can be unlucky, and give a zero divisor for example.
constexpr uint64_t kInputSeedsTried = 4;
constexpr uint64_t kLeastFuel = uint64_t{1} << 17;
constexpr uint64_t kMostFuel = uint64_t{1} << 26;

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

Shader on_made_up_inputs(Original original, uint64_t seed, uint32_t size) {
  run::Inputs inputs;
  try {
    inputs = run::bind_to_made_up_inputs(original, seed, size);
  } catch (const Error& error) {
    return {std::move(original), {}, {run::Status::Inconclusive}, error.what()};
  }
  return make_shader(std::move(original), std::move(inputs));
}

Shader on_its_inputs(const Path& path, const ValidatorSettings& settings, uint32_t size) {
  const bool is_glsl = is_glsl_name(path);
  Original original = is_glsl ? compiled_original(path, settings) : read_original(path, settings);
  const Path given = (is_glsl ? path : Path(path).replace_extension()).string() + ".inputs.json";
  if (std::filesystem::exists(given)) {
    const run::InputOptions options{.size = size, .pinned = run::pinned_values(original.state.facts)};
    run::Inputs inputs =
        run::parse_inputs(read_file(given, kMaxTextBytes), given.string(), original.state.module, options).inputs;
    run::bind_to_inputs(original, inputs, given.string());
    return make_shader(std::move(original), std::move(inputs));
  }
  Shader first = on_made_up_inputs(original, 0, size);
  for (uint64_t seed = 1; first.expected.status == run::Status::UndefinedBehaviour && seed < kInputSeedsTried; ++seed) {
    if (Shader other = on_made_up_inputs(original, seed, size); other.is_judged()) return other;
  }
  return first;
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

bool ran_out_of_fuel(const run::Outcome& outcome) { return outcome.reason.starts_with("out of fuel"); }

run::Outcome interpret_measuring_fuel(const Module& module, const run::Inputs& inputs, uint64_t& fuel) {
  for (fuel = kLeastFuel;; fuel *= 2) {
    run::Outcome outcome = run::interpret(module, inputs, {.fuel = fuel});
    if (!ran_out_of_fuel(outcome) || fuel >= kMostFuel) return outcome;
  }
}

Shader make_shader(Original original, run::Inputs inputs) {
  Shader shader{std::move(original), std::move(inputs)};
  shader.expected = interpret_measuring_fuel(shader.original.state.module, shader.inputs, shader.fuel);
  if (shader.expected.status != run::Status::Result) {
    shader.unjudged_because = run::describe(shader.expected);
  } else if (run::compare(shader.expected, shader.expected, shader.inputs, run::Strictness::ExactBytes)
                 .compared_bytes == 0) {
    shader.unjudged_because = "no output is exact";
  }
  return shader;
}

Shader read_shader(const Path& path, const ValidatorSettings& settings, uint32_t size) {
  Shader shader = on_its_inputs(path, settings, size);
  if (!shader.is_judged()) return shader;
  auto bound = std::make_shared<Shader>(shader);
  if (!run::bind_to_run(bound->original, bound->inputs)) shader.with_run_facts = std::move(bound);
  return shader;
}

}  // namespace morph::hunt
