#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "hunt/targets/spec.h"
#include "hunt/text/messages.h"
#include "spirv/features.h"

namespace morph::hunt {

class Target;
struct Shader;

// How targets of a sort are named and found. Each function may throw Error.
struct Locator {
  // What follows the sort's name in --target, such as "[=PATH]".
  std::string_view usage;
  // Takes what follows the '=', if anything. Relative paths start at `folder`.
  void (*take_argument)(TargetSpec& spec, const std::string& argument, const Path& folder);
  // Those that work on this machine.
  std::vector<TargetSpec> (*installed)(const TargetSpec& bare);
  // Fills in its location and version.
  void (*resolve)(TargetSpec& spec);
};

extern const Locator kProgram;
extern const Locator kManifest;
extern const Locator kShimmedManifest;

// In a call's arguments: the file that it reads, and the one that it writes.
constexpr const char* kIn = "{in}";
constexpr const char* kOut = "{out}";

constexpr const char* kGlslang = "glslangValidator";

struct Call {
  Flags arguments;
  // The extension of what it writes.
  std::string writes;
  // Empty for the target's own program. Any other is trusted, and is looked for on PATH.
  std::string program;
};

// The first call reads the module, and each later one what the one before wrote. If the last writes "spv", the referee
// judges that. Otherwise the target is tested for everything but its output.
using Route = std::vector<Call>;

struct RouteRequest {
  const Flags& flags;
  const Words& module;
  // Its original.
  const Shader& shader;
  // Whether the program's --help holds this text.
  std::function<bool(std::string_view)> offers;
};

struct Pipeline {
  uint32_t weight = 1;
  Flags flags;
  // For one that a build may lack: what its --help holds if it has it.
  std::string_view sign_in_help;
};

// A library that lets one of Mesa's drivers compile for a GPU that is not there.
struct Shim {
  // How the file name of the driver's manifest starts.
  std::string_view manifest;
  std::string_view library;
  std::string_view chip_variable;
  std::string_view usual_chip;
  // Such as what switches the compiler's own checks on.
  std::vector<std::pair<std::string, std::string>> environment;
};

using TargetMaker = std::unique_ptr<Target>(const TargetSpec& spec, const Path& scratch,
                                            const std::atomic<bool>& cancel);
TargetMaker make_compiler;
TargetMaker make_driver;

// All that is particular to one compiler or driver.
struct TargetSort {
  enum class Role : uint8_t { Compiler, RunningDriver, CompilingDriver, Self };
  enum class Diet : uint8_t { Shaders, Kernels, Anything };

  // As --target takes it. For a program, also the name that is looked for.
  std::string_view name;
  Role role = Role::Compiler;
  const Locator* locator = &kProgram;
  // The first line that it prints for these is its version.
  Flags version_arguments = {"--version"};
  Shim shim;

  Diet diet = Diet::Shaders;
  // What variants may ask for beyond their originals.
  Features features;
  // The first is the usual one.
  std::vector<Pipeline> pipelines;
  Route (*route)(const RouteRequest& request) = nullptr;
  // Whether its output has the version, bindings and specialisation constants of its input.
  bool keeps_form = false;
  // Whether it does what run::ForkServers asks for.
  bool can_be_forked = false;
  // As TargetSpec's.
  bool fixes_specialisations = false;
  // The pipeline that takes what a front end for HLSL writes, which no other need cope with.
  std::string_view legalising_flag;

  // The line of its output that says what went wrong.
  std::string (*message_in)(const std::string& log) = telling_line;
  // A failure whose message holds one of these is a limit that the compiler states, however it ends.
  std::vector<std::string_view> stated_limits;
  // What the reader of its output says of code that is ill-formed, and never of a feature that the reader lacks.
  std::vector<std::string_view> signs_of_bad_output;

  // For a target that needs more than its row.
  TargetMaker* make = make_compiler;
};

namespace sorts {
#define SORT(name) const TargetSort& name();
#include "hunt/targets/sorts.def"
// spirv-morph's own transformations, whose bugs are shrunk and stored like any other target's.
const TargetSort& self();
}  // namespace sorts

// Those of sorts.def. More may be added before any target is parsed.
std::vector<const TargetSort*>& target_sorts();

// Such as "spirv-opt[=PATH], vulkan[=MANIFEST]".
std::string target_usage();

// For a route through GLSL. glslang's name for the stage of the first entry point, which is the one that translators
// take. Empty for a stage that they lack.
std::string glsl_stage(const Shader& shader);
// Compiles that GLSL again, if glslang is installed. OpenGL's dialect has its bindings numbered anew.
enum class GlslDialect : uint8_t { Vulkan, OpenGl };
Route through_glslang(Call to_glsl, const Shader& shader, GlslDialect dialect);

// Flags and more flags.
Flags joined(Flags first, const Flags& second);

}  // namespace morph::hunt
