#include <fmt/ranges.h>

#include <sstream>

#include "base/version.h"
#include "cli/description.h"

namespace morph::cli {
namespace {

// The leading \& keeps a full stop or an apostrophe from starting a request.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped;
}

std::string roff_term(const OptionDescription& option) {
  if (option.names.empty()) return fmt::format("\\fI{}\\fR{}", option.position, option.takes_many ? "..." : "");
  const std::string names = fmt::format("\\fB{}\\fR", roff_text(fmt::format("{}", fmt::join(option.names, ", "))));
  return option.value.empty() ? names : fmt::format("{} \\fI{}\\fR", names, roff_text(option.value));
}

std::string roff_synopsis(const CommandDescription& command) {
  std::string line = fmt::format("\\fBspirv\\-morph{}{}\\fR", command.name.empty() ? "" : " ", command.name);
  for (OptionDescription option : command.options) {
    if (!option.required && !option.names.empty()) continue;
    if (option.names.size() > 1) option.names.erase(option.names.begin() + 1, option.names.end());
    line += option.required ? " " + roff_term(option) : " [" + roff_term(option) + "]";
  }
  return line + " [\\fIoptions\\fR]\n";
}

// An indented line of a footer is an example, which keeps its own line.
std::string roff_footer(const std::string& footer) {
  std::string text = footer.empty() ? "" : ".PP\n";
  std::istringstream lines(footer);
  for (std::string line; std::getline(lines, line);) {
    text += line.empty() ? ".PP\n" : roff_text(line) + (line.starts_with(' ') ? "\n.br\n" : "\n");
  }
  return text;
}

std::string roff_options(const CommandDescription& command) {
  std::string text;
  for (const OptionDescription& option : command.options) {
    text += fmt::format(".TP\n{}\n{}\n", roff_term(option), roff_text(option.help));
  }
  return text + roff_footer(command.footer);
}

}  // namespace

std::string man_page(const ProgramDescription& program) {
  std::string page = fmt::format(R"(.TH SPIRV\-MORPH 1 "" "spirv\-morph {}"
.nh
.ad l
.SH NAME
spirv\-morph \- find bugs in SPIR\-V compilers and GPU drivers
.SH SYNOPSIS
)",
                                 kVersion);
  for (const CommandDescription& command : program.subcommands) page += roff_synopsis(command) + ".br\n";
  page += fmt::format("{}.SH DESCRIPTION\n{}\n.SH SUBCOMMANDS\n", roff_synopsis(program.classic), roff_text(kPurpose));
  for (const CommandDescription& command : program.subcommands) {
    page += fmt::format(".SS {}\n{}.\n{}", command.name, roff_text(command.summary), roff_options(command));
  }
  return page + fmt::format(R"(.SH WITHOUT A SUBCOMMAND
It takes the flags of spirv\-fuzz.
{}.SH FILES
Under the prefix that the program is installed in:
.TP
\fIshare/spirv\-morph/shaders\fR
The bundled shaders.
.TP
\fIshare/doc/spirv\-morph\fR
The full manual, and examples.
.SH SEE ALSO
\fBspirv\-opt\fR, \fBspirv\-reduce\fR, \fBspirv\-val\fR
)",
                            roff_options(program.classic));
}

}  // namespace morph::cli
