#include "hunt/shaders/sources.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "log/log_file.h"
#include "run/process/process.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

using Arguments = std::vector<std::string>;

constexpr double kSecondsToCompileSource = 60;

struct SourceStage {
  // As in a file's name.
  std::string_view name;
  // DXC's profile. Ray tracing needs a library.
  std::string_view profile;
  bool needs_vulkan_1_2 = false;
};

constexpr auto kSourceStages = std::to_array<SourceStage>({{"vert", "vs_6_2"},
                                                           {"tesc", "hs_6_2"},
                                                           {"tese", "ds_6_2"},
                                                           {"geom", "gs_6_2"},
                                                           {"frag", "ps_6_2"},
                                                           {"comp", "cs_6_2"},
                                                           {"task", "as_6_5", true},
                                                           {"mesh", "ms_6_5", true},
                                                           {"rgen", "lib_6_5", true},
                                                           {"rint", "lib_6_5", true},
                                                           {"rahit", "lib_6_5", true},
                                                           {"rchit", "lib_6_5", true},
                                                           {"rmiss", "lib_6_5", true},
                                                           {"rcall", "lib_6_5", true}});

const SourceStage* stage_in(const Path& name) {
  const std::string extension = name.extension();
  const auto* found = std::ranges::find_if(
      kSourceStages, [&](const SourceStage& stage) { return !extension.empty() && stage.name == extension.substr(1); });
  return found != kSourceStages.end() ? found : nullptr;
}

struct Compilation {
  // A copy, so its includes need `folder`.
  std::string source;
  std::string folder;
  std::string module;
  std::string environment;
  // Null if the file's name does not say.
  const SourceStage* stage = nullptr;
};

Arguments for_glslang(const Compilation& job) {
  return {"--quiet", "-V", "--target-env", job.environment, "-I" + job.folder, job.source, "-o", job.module};
}

Arguments for_glslang_from_hlsl(const Compilation& job) {
  Arguments arguments = for_glslang(job);
  arguments.insert(arguments.end(), {"-D", "-e", "main"});
  return arguments;
}

// Without a stage, each entry point must name its own with [shader("...")].
Arguments for_dxc(const Compilation& job) {
  const std::string profile(job.stage != nullptr ? job.stage->profile : "lib_6_5");
  return {"-spirv",  "-fspv-target-env=" + job.environment, "-T", profile, "-I", job.folder, job.source, "-Fo",
          job.module};
}

Arguments for_slangc(const Compilation& job) {
  return {job.source, "-target", "spirv", "-I", job.folder, "-o", job.module};
}

Arguments for_naga(const Compilation& job) { return {"--keep-coordinate-space", job.source, job.module}; }
Arguments for_tint(const Compilation& job) { return {job.source, "-f", "spirv", "-o", job.module}; }

struct FrontEnd {
  const char* program;
  Arguments (*arguments)(const Compilation&);
};

struct Language {
  std::string_view name;
  std::string_view extension;
  // The first that is installed compiles it.
  std::vector<FrontEnd> front_ends;

  const FrontEnd* installed() const {
    const auto found = std::ranges::find_if(
        front_ends, [](const FrontEnd& front_end) { return run::find_program(front_end.program).has_value(); });
    return found != front_ends.end() ? &*found : nullptr;
  }
  std::string need() const {
    return fmt::format("{} needs {}{} on PATH", name, front_ends[0].program,
                       front_ends.size() > 1 ? fmt::format(" or {}", front_ends[1].program) : "");
  }
};

// Null for SPIR-V and for any other file.
const Language* language_of(const Path& path) {
  static const std::array<Language, 4> languages = {
      {{"GLSL", ".glsl", {{"glslangValidator", for_glslang}}},
       {"HLSL", ".hlsl", {{"dxc", for_dxc}, {"glslangValidator", for_glslang_from_hlsl}}},
       {"Slang", ".slang", {{"slangc", for_slangc}}},
       {"WGSL", ".wgsl", {{"tint", for_tint}, {"naga", for_naga}}}}};
  const std::string extension = stage_in(path) != nullptr ? ".glsl" : path.extension();
  const auto* found = std::ranges::find(languages, extension, &Language::extension);
  return found != languages.end() ? found : nullptr;
}

const SourceStage* stage_of(const Path& path) { return stage_in(stage_in(path) != nullptr ? path : path.stem()); }

// A GLSL file that names no stage is there to be included.
bool is_source_to_hunt(const Path& path) {
  const Language* language = language_of(path);
  return language != nullptr && (language->name != "GLSL" || stage_of(path) != nullptr) &&
         !std::filesystem::exists(path.string() + ".spv");
}

std::vector<Path> shaders_below(const Path& folder) {
  std::error_code error;
  std::vector<Path> paths;
  std::map<std::string, size_t> passed_over;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    const Path& path = at->path();
    if (at->is_directory()) {
      // An earlier hunt's findings are not shaders to start from.
      if (std::filesystem::exists(path / "hunt.sqlite")) at.disable_recursion_pending();
    } else if (is_source_to_hunt(path) && language_of(path)->installed() == nullptr) {
      ++passed_over[language_of(path)->need()];
    } else if (is_source_to_hunt(path) || std::set<Path>{".spv", ".spvasm", ".foz"}.contains(path.extension())) {
      paths.push_back(path);
    }
  }
  if (error) fail("{}: cannot read: {}", folder.string(), error.message());
  if (paths.empty()) {
    fail("{}: the folder holds no .spv or .spvasm file, and {}", folder.string(),
         passed_over.empty() ? "no source or archive" : passed_over.begin()->first);
  }
  for (const auto& [need, count] : passed_over) {
    fmt::print(stderr, "Warning: {}: passing over {}: {}\n", printable(folder.string()), counted(count, "file"), need);
  }
  std::ranges::sort(paths);
  return paths;
}

Words compiled_source(const Path& path, const Language& language, const ValidatorSettings& settings) {
  const FrontEnd* front_end = language.installed();
  if (front_end == nullptr) fail("{}: {}", path.string(), language.need());
  const ScratchFolder scratch;
  Compilation job{scratch.path() / path.filename(), std::filesystem::absolute(path).parent_path(),
                  scratch.path() / "compiled.spv", "vulkan1.1", stage_of(path)};
  if (job.stage == nullptr && std::string_view(front_end->program) == "glslangValidator") {
    fail("{}: glslang needs the stage in the file's name, as in a.frag{}", path.string(), language.extension);
  }
  if (job.stage == nullptr || job.stage->needs_vulkan_1_2) job.environment = "vulkan1.2";
  if (settings.is_vulkan()) job.environment = settings.target_env.substr(0, job.environment.size());
  const std::string text = read_file(path, kMaxTextBytes);
  if (const std::string_view encoding = wide_encoding_of(text); !encoding.empty()) {
    fail("{}: it is in {}; save it as UTF-8", path.string(), encoding);
  }
  write_file(job.source, without_byte_order_mark(text));
  Arguments argv = front_end->arguments(job);
  argv.insert(argv.begin(), run::find_program(front_end->program).value_or(front_end->program));
  const run::ProcessResult result = run::run_process(argv, {.cpu_seconds = kSecondsToCompileSource});
  if (!result.succeeded() || !std::filesystem::exists(job.module)) {
    const std::string said = replaced(telling_line(result.out + result.err), job.source + ":", "line ");
    fail("{}: {} does not compile it: {}", path.string(), replaced(front_end->program, "Validator", ""), said);
  }
  return read_module_file(job.module);
}

}  // namespace

Path ShaderSource::inputs_path() const {
  const bool is_spirv = !archived && language_of(path) == nullptr;
  return (is_spirv ? name().replace_extension() : name()).string() + ".inputs.json";
}

std::vector<ShaderSource> shader_sources(const std::vector<Path>& places) {
  std::vector<ShaderSource> sources;
  std::set<Path> seen;
  for (const Path& place : places) {
    std::error_code error;
    if (!std::filesystem::exists(place, error)) fail("{}: no such file or folder", place.string());
    bool has_module = false;
    for (const Path& path : std::filesystem::is_directory(place) ? shaders_below(place) : std::vector{place}) {
      const bool is_new = seen.insert(path.lexically_normal()).second;
      const size_t before = sources.size();
      if (is_new && path.extension() == ".foz") {
        for (ArchivedModule& module : archived_modules(path)) sources.emplace_back(path, std::move(module));
      } else if (is_new) {
        sources.emplace_back(path);
      }
      has_module |= !is_new || sources.size() > before;
    }
    if (!has_module) fail("{}: no archive there holds a shader module", place.string());
  }
  return sources;
}

Original read_source(const ShaderSource& source, const ValidatorSettings& settings) {
  const Path& path = source.path;
  if (source.archived) return make_original(source.name(), read_archived_module(path, *source.archived), settings);
  const Language* language = language_of(path);
  if (language == nullptr) return read_original(path, settings);
  Original original = make_original(path.string(), compiled_source(path, *language, settings), settings);
  const Path facts = path.string() + ".facts";
  if (std::filesystem::exists(facts)) add_facts(original, read_facts(facts), facts.string());
  return original;
}

}  // namespace morph::hunt
