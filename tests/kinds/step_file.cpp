#include "kinds/step_file.h"

#include <fmt/ranges.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "base/error.h"
#include "base/limits.h"
#include "support/places.h"

namespace morph::test {
namespace {

using Lines = std::vector<std::string>;

// "<3 times: %x#>" stands for " %x0 %x1 %x2".
std::string with_repeats_spelt_out(std::string line) {
  static const std::regex repeat(R"(<(\d+) times:([^>]*)>)");
  std::smatch match;
  if (line.find(" times:") == std::string::npos || !std::regex_search(line, match, repeat)) return line;
  std::string text = match.prefix();
  for (int i = 0; i < std::stoi(match.str(1)); ++i) {
    for (const char c : match.str(2)) text += c == '#' ? std::to_string(i) : std::string(1, c);
  }
  return text + match.suffix().str();
}

// What follows "with". To do without a comparison of results takes a reason.
std::string flag_in(const std::string& text) {
  for (const char* flag : {"unchecked", "no verdict"}) {
    if (text.starts_with(std::string(flag) + " because ")) return flag;
  }
  return text == "lenient" || text == "overflow" ? text : "";
}

Lines lines_in(const Path& path) {
  Lines lines;
  std::istringstream text(read_file(path, kMaxTextBytes));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

std::string trimmed(const std::string& line) { return line.substr(std::min(line.find_first_not_of(' '), line.size())); }

void append_assembly(Lines& module, const std::string& line) {
  if (!line.starts_with("include ")) return module.push_back(line);
  const Path included = source_folder() / "tests/kinds/modules" / (line.substr(line.find(' ') + 1) + ".spvasm");
  for (const std::string& inner : lines_in(included)) append_assembly(module, trimmed(inner));
}

// So that a module can add to an included one's early sections.
std::string in_section_order(Lines module) {
  const auto rank = [](const std::string& line) {
    static const Lines order = {"OpCapability",    "OpExtension", "OpExtInstImport", "OpMemoryModel", "OpEntryPoint",
                                "OpExecutionMode", "OpString",    "Name %",          "Decorat"};
    return std::ranges::find_if(order, [&](const std::string& word) { return line.find(word) != std::string::npos; }) -
           order.begin();
  };
  std::ranges::stable_sort(module, {}, rank);
  return fmt::format("{}\n", fmt::join(module, "\n"));
}

template <typename Replace>
std::string replace_ids(std::string_view text, Replace replace) {
  std::string result;
  for (size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%')) {
    size_t end = at + 1;
    while (end < text.size() && (std::isalnum(text[end]) != 0 || text[end] == '_')) ++end;
    result += text.substr(0, at);
    result += replace(text.substr(at + 1, end - at - 1));
    text.remove_prefix(end);
  }
  return result += text;
}

}  // namespace

bool StepCase::has_flag(std::string_view flag) const { return std::ranges::find(flags, flag) != flags.end(); }

std::vector<Path> step_files() {
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / "tests/kinds")) {
    if (entry.path().extension() == ".steps") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<StepCase> read_step_file(const Path& path) {
  const Lines lines = lines_in(path);
  std::vector<StepCase> cases;
  Lines module;
  bool in_module = false;
  for (size_t number = 0; number < lines.size(); ++number) {
    const std::string line = with_repeats_spelt_out(trimmed(lines[number]));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string word = line.substr(0, line.find(' '));
    const std::string rest = trimmed(line.substr(word.size()));
    if (word == "module") {
      in_module = true;
      module.clear();
      if (!rest.empty()) append_assembly(module, "include " + rest);
    } else if (word == "case") {
      in_module = false;
      cases.push_back({.title = rest, .module = in_section_order(module)});
    } else if (in_module) {
      append_assembly(module, line);
    } else if (cases.empty()) {
      fail("{}:{}: expected 'module' or 'case'", path.string(), number + 1);
    } else if (word == ">") {
      cases.back().expected += rest + '\n';
      cases.back().end_line = number + 1;
    } else {
      StepCase& current = cases.back();
      if (word == "step") {
        current.steps.push_back(rest);
      } else if (word == "fact") {
        current.facts.push_back(rest);
      } else if (word == "with") {
        current.flags.push_back(flag_in(rest));
        if (current.flags.back().empty())
          fail("{}:{}: an unknown flag, or one that lacks its reason", path.string(), number + 1);
      } else if (!current.steps.empty()) {
        current.steps.back() += ' ' + line;
      } else {
        fail("{}:{}: expected 'fact', 'with' or 'step'", path.string(), number + 1);
      }
      current.first_expected_line = current.end_line = number + 1;
    }
  }
  return cases;
}

void update_step_file(const Path& path, const std::vector<StepCase>& cases) {
  const Lines lines = lines_in(path);
  std::string text;
  size_t next = 0;
  for (const StepCase& step_case : cases) {
    for (; next < step_case.first_expected_line; ++next) text += lines[next] + '\n';
    std::istringstream expected(step_case.expected);
    for (std::string line; std::getline(expected, line);) text += "  > " + line + '\n';
    next = step_case.end_line;
  }
  for (; next < lines.size(); ++next) text += lines[next] + '\n';
  write_file(path, text);
}

std::string IdNames::to_numbers(std::string_view text, std::string_view prefix) {
  return replace_ids(text, [&](std::string_view name) {
    const auto [entry, added] = ids_.try_emplace(std::string(name), static_cast<Id>(names_.size()));
    if (added) names_.emplace_back(name);
    return fmt::format("{}{}", prefix, entry->second);
  });
}

std::string IdNames::to_names(std::string_view text) const {
  return replace_ids(text, [&](std::string_view number) {
    const size_t id = std::stoul(std::string(number));
    return id < names_.size() ? "%" + names_[id] : fmt::format("%overflow{}", id - names_.size());
  });
}

void parse_message(std::string text, const Module& module, IdNames& names, google::protobuf::Message& message) {
  static const std::regex shorthand(R"(@(\d+)|@\((\d+) (\w+) ?(\d*)\)|\b(Op[A-Z]\w*))");
  text = names.to_numbers(text, "");
  for (std::smatch match; std::regex_search(text, match, shorthand);) {
    std::string expanded;
    if (match[5].matched) {
      const OpInfo* info = op_info(match.str(5));
      if (info == nullptr) fail("no such opcode: {}", match.str(5));
      expanded = std::to_string(info->opcode);
    } else {
      const std::string base = match.str(match[1].matched ? 1 : 2);
      const std::string opcode =
          match[1].matched ? op_name(module.def(static_cast<Id>(std::stoul(base))).opcode()) : match.str(3);
      expanded =
          fmt::format("{{ base_instruction_result_id: {} target_instruction_opcode: {} num_opcodes_to_ignore: {} }}",
                      base, opcode, match.length(4) == 0 ? "0" : match.str(4));
    }
    text = match.prefix().str() + expanded + match.suffix().str();
  }
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) fail("cannot parse: {}", text);
}

Original original_of(const StepCase& step_case, IdNames& names) {
  Original original = make_original("the module", assemble(names.to_numbers(step_case.module, "%"), "the module"));
  pb::FactSequence facts;
  for (const std::string& fact : step_case.facts) parse_message(fact, original.state.module, names, *facts.add_fact());
  add_facts(original, facts, "the case");
  return original;
}

}  // namespace morph::test
