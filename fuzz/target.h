#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/random.h"

namespace morph::fuzz {

// One reader under test. It keeps its files in the working folder.
class Target {
 public:
  virtual ~Target() = default;

  virtual std::vector<std::string> seeds() = 0;
  // Ends the process, or lets an exception out, if the input shows a bug.
  virtual void test(const std::string& input) = 0;
  // A change that respects the input's structure. Throws Error if it has none, and its bytes are then changed instead.
  virtual std::string mutated(const std::string& input, Random& random) = 0;
};

std::unique_ptr<Target> module_target();
std::unique_ptr<Target> log_target();
std::unique_ptr<Target> facts_target();
std::unique_ptr<Target> inputs_target();
std::unique_ptr<Target> results_target();

[[noreturn]] void report_bug(std::string_view what);

// What `read` gives, or nothing if it refuses. Error is the only proper way to do so, and it must name `source`.
template <typename Read>
auto unless_refused(std::string_view source, Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(source) == std::string_view::npos) {
      report_bug(fmt::format("a refusal does not name {}: {}", source, error.what()));
    }
    return std::nullopt;
  }
}

}  // namespace morph::fuzz
