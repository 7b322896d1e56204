#include "api/bundled_modules.h"

#include "spirv/module_file.h"

namespace morph {

std::vector<Words> bundled_modules() {
  using std::string_view_literals::operator""sv;
  constexpr std::array kFiles = {
#include "bundled_modules.inc"
  };
  std::vector<Words> modules;
  modules.reserve(kFiles.size());
  for (const std::string_view bytes : kFiles) modules.push_back(decode_module(bytes, "a bundled shader"));
  return modules;
}

}  // namespace morph
