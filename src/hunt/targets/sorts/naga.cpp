#include "hunt/shaders/shader.h"
#include "hunt/targets/sort.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// naga takes the language from the output's extension, so a pipeline's first word is that extension, or "glsl".
Route naga_route(const RouteRequest& request) {
  const Flags& flags = request.flags;
  const Shader& shader = request.shader;
  const bool names_language = !flags.empty() && !flags[0].starts_with('-');
  const std::string language = names_language ? flags[0] : "spv";
  Flags options = joined({"--keep-coordinate-space"}, {flags.begin() + (names_language ? 1 : 0), flags.end()});
  // It writes 1.0 unless told, whatever the shader needs.
  if (request.module[1] >= spirv_version(1, 3) && request.offers("--spirv-version")) {
    options = joined(options, {"--spirv-version", "1.3"});
  }
  const Flags arguments = joined(options, {kIn, kOut});
  if (language == "wgsl") return {{arguments, "wgsl"}, {arguments, "spv"}};
  if (language != "glsl") return {{arguments, language}};
  const std::string stage = glsl_stage(shader);
  Flags entry_point;
  for (const Inst entry : shader.original.state.module.section(Section::EntryPoints)) {
    if (entry_point.empty() && entry.string(2) != "main") entry_point = {"--entry-point", entry.string(2)};
    break;
  }
  const Call call{joined(entry_point, arguments), stage == "vert" || stage == "frag" ? stage : "comp"};
  return through_glslang(call, shader, GlslDialect::OpenGl);
}

// An error is a chain of causes, or a diagnostic with notes. The innermost says the most.
std::string naga_message(const std::string& log) {
  if (log.find("panicked at") != std::string::npos) {
    const std::string line = telling_line(log);
    const size_t crate = line.find("/naga");
    return crate == std::string::npos ? line : "panicked at " + line.substr(crate + 1);
  }
  const std::vector<std::string> lines = lines_of(printable(log));
  std::string message = lines.empty() ? "" : lines[0];
  const bool is_parse_error = message.starts_with("Could not parse");
  for (const std::string& line : lines) {
    std::string text = line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
    if (is_parse_error && text.starts_with("error: ")) return text;
    if (line.starts_with('\t')) message = text;
    if (!is_parse_error && text.starts_with("= ")) message = text.substr(2);
  }
  return message.substr(0, message.find(" (of type "));
}

}  // namespace

const TargetSort& sorts::naga() {
  static const TargetSort sort{
      .name = "naga",
      .features = {spirv_version(1, 5),
                   {spv::CapabilityInt64, spv::CapabilityFloat16, spv::CapabilityFloat64,
                    spv::CapabilityGroupNonUniformVote, spv::CapabilityGroupNonUniformArithmetic,
                    spv::CapabilityGroupNonUniformBallot, spv::CapabilityGroupNonUniformQuad}},
      .pipelines = {{30, {"spv"}},
                    {8, {"spv", "--compact"}},
                    {8, {"spv", "--index-bounds-check-policy", "Restrict"}},
                    {8, {"spv", "--index-bounds-check-policy", "ReadZeroSkipWrite"}},
                    {22, {"wgsl"}},
                    {12, {"glsl", "--profile", "core460"}},
                    {6, {"hlsl", "--shader-model", "67"}},
                    {6, {"metal", "--metal-version", "3.1"}}},
      .route = naga_route,
      .fixes_specialisations = true,
      .message_in = naga_message,
      .stated_limits = {"Naga supports ", "naga only supports ", "is not currently supported",
                        // Its IR has WGSL's rules, even in code that never runs.
                        "Float literal is ", "Division by zero", "Remainder by zero", "Accessing index ",
                        "fall-through switch case block", "is not a multiple of the required alignment"}};
  return sort;
}

}  // namespace morph::hunt
