#pragma once

#include "hunt/results/evidence.h"

namespace morph::hunt {

// Whether the recipe alone can tell that the failure still shows.
bool shows_without_us(const Symptom& symptom, const Recipe& recipe);

// The recipe as a maintainer would type it in the finding's folder.
std::vector<std::string> plain_commands(const Symptom& symptom, const Recipe& recipe);

// reproduce.sh.
std::string reproducing_script(const Evidence& evidence);

}  // namespace morph::hunt
