#pragma once

#include <string>

#include "log/schema.h"

namespace morph {

// The step in plain words, from its kind's template.
std::string sentence_for(const pb::Transformation& step);

}  // namespace morph
