#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/original.h"

// The .steps files that test kinds. docs/adding-a-kind.md describes the format.
namespace morph::test {

struct StepCase {
  std::string title;
  // Assembly, with its includes in place.
  std::string module;
  std::vector<std::string> facts;
  std::vector<std::string> steps;
  std::vector<std::string> flags;
  std::string expected;
  // The lines of the file that hold `expected`.
  size_t first_expected_line = 0;
  size_t end_line = 0;

  bool has_flag(std::string_view flag) const;
};

// All of them, sorted.
std::vector<Path> step_files();
std::vector<StepCase> read_step_file(const Path& path);
// Writes each case's `expected` back.
void update_step_file(const Path& path, const std::vector<StepCase>& cases);

// Gives each %name a number, the first time that it is met.
class IdNames {
 public:
  // `prefix` goes before each number.
  std::string to_numbers(std::string_view text, std::string_view prefix);
  std::string to_names(std::string_view text) const;
  Id bound() const { return static_cast<Id>(names_.size()); }

 private:
  std::map<std::string, Id, std::less<>> ids_;
  std::vector<std::string> names_ = {"0"};
};

// With the case's facts.
Original original_of(const StepCase& step_case, IdNames& names);
// Expands @%id, @(%base OpName skip) and opcode names, and parses the rest as protobuf text.
void parse_message(std::string text, const Module& module, IdNames& names, google::protobuf::Message& message);

}  // namespace morph::test
