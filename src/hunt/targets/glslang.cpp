#include "hunt/targets/glslang.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hunt/text/text.h"
#include "run/process/fork_protocol.h"

namespace morph::hunt {
namespace {

// Lines on which some numbers must be constants.
constexpr std::array<std::string_view, 9> kNeedConstants = {"layout", "case ",  "const ",   "subgroup", "coop",
                                                            "Offset", "Gather", "traceRay", "Callable"};

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }
bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

size_t end_of_word(const std::string& line, size_t start) {
  const bool is_decimal = is_decimal_digit(line[start]) && line.compare(start, 2, "0x") != 0;
  size_t end = start + 1;
  const auto is_exponent_sign = [&] {
    return is_decimal && line[end - 1] == 'e' && (line[end] == '-' || line[end] == '+');
  };
  while (end < line.size() && (is_in_word(line[end]) || is_exponent_sign())) ++end;
  return end;
}

// A sequence is not a constant expression.
std::string with_numbers_hidden(const std::string& line) {
  std::string hidden;
  for (size_t at = 0; at < line.size();) {
    const size_t end = is_in_word(line[at]) ? end_of_word(line, at) : at + 1;
    const std::string word = line.substr(at, end - at);
    const bool hides = is_decimal_digit(word[0]) && !hidden.ends_with('[');
    hidden += hides ? "(0, " + word + ")" : word;
    at = end;
  }
  return hidden;
}

}  // namespace

// Nearly all of glslang's time goes on its built-in functions, which it declares once it has read the line with the
// version. So that line is a file of its own, and glslang is forked as it includes the rest. Nor does it get to free
// them.
run::ProcessResult run_glslang_forked(run::ForkServers& servers, const GlslangRun& run) {
  const std::string text = read_file(run.input, kMaxTextBytes);
  if (!text.starts_with("#version ")) return run::run_process(run.command(run.input), run.limits);
  const std::string version = text.substr(0, text.find('\n'));
  const Path head = run.input.parent_path() / fmt::format("head-{:x}.glsl", std::hash<std::string>()(version));
  const Path body = run.input.parent_path() / "body.glsl";
  write_file(head, version + "\n#extension GL_GOOGLE_include_directive : require\n#include \"body.glsl\"\n");
  write_file(body, text.substr(version.size()));
  run::ProcessResult end = servers.run(run.command(head), body, run.limits, {{run::kForkUntilVariable, run.output}});
  for (std::string* said : {&end.out, &end.err}) *said = replaced(*said, body.native(), run.input.native());
  return end;
}

std::string with_constants_hidden(const std::string& glsl) {
  constexpr std::string_view kConst = "const ";
  std::string hidden;
  for (const std::string& line : lines_of(glsl)) {
    const auto is_on_line = [&](std::string_view word) { return line.find(word) != std::string::npos; };
    if (line.starts_with(kConst) && is_on_line("] = ")) {
      hidden += with_numbers_hidden(line.substr(kConst.size()));
    } else {
      hidden +=
          line.starts_with(' ') && std::ranges::none_of(kNeedConstants, is_on_line) ? with_numbers_hidden(line) : line;
    }
    hidden += '\n';
  }
  return hidden;
}

}  // namespace morph::hunt
