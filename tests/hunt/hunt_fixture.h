#pragma once

#include <gtest/gtest.h>

#include "hunt/results/results.h"
#include "run/process/process.h"
#include "support/places.h"

namespace morph::test {

// Runs the program as a user would, with its results in a folder whose name needs quoting.
class Hunt : public testing::Test {
 protected:
  using Arguments = std::vector<std::string>;

  static run::ProcessResult morph(Arguments arguments, const run::ProcessLimits& limits = {});
  static std::string shader(const std::string& name = "gcd_tiles.frag.spv");
  // The target for the test compiler with these bugs.
  static std::string planted(const std::string& bugs);

  // Adds the arguments that keep a hunt small and repeatable.
  Arguments hunting(const std::string& target, uint32_t variants, const Arguments& more = {}) const;
  run::ProcessResult hunt(const std::string& target, uint32_t variants, const Arguments& more = {}) const {
    return morph(hunting(target, variants, more));
  }
  // With the program and its tools on PATH.
  static run::ProcessResult shell(const std::string& commands, const Arguments& arguments);
  // A program in the scratch folder, whose commands find those tools too.
  Path script(const std::string& name, const std::string& commands) const;
  hunt::Results results() const { return hunt::read_results(folder); }
  std::string text_of(const hunt::Finding& finding, const std::string& file) const;

  ScratchFolder scratch;
  Path folder = scratch.path() / "it's results";
};

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace morph::test
