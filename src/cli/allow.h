#pragma once

#include "cli/command.h"
#include "spirv/environment.h"

namespace morph::cli {

// The names are for parse_features().
inline void declare_allow(Command& command, std::vector<std::string>& names, const std::string& when_absent) {
  command.option("--allow", names, "FEATURE",
                 "What a variant may ask for beyond its original: a version such as spv1.5, a capability such as "
                 "Int16, all or none. Repeatable. Default: " +
                     when_absent);
}

}  // namespace morph::cli
