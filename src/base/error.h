#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace morph {

// A fault in the user's input or surroundings. The message is one line that names the file and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace morph
