#pragma once

#include "hunt/results/evidence.h"

namespace morph::hunt {

// The recipe as a maintainer would type it in the finding's folder.
std::vector<std::string> plain_commands(const Observation& seen, const Recipe& recipe, std::string_view module);

// reproduce.sh.
std::string reproducing_script(const Evidence& evidence);

}  // namespace morph::hunt
