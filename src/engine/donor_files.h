#pragma once

#include <vector>

#include "base/files.h"
#include "kinds/donors.h"
#include "spirv/tools.h"

namespace morph {

// The .spv and .spvasm files in a folder and below, sorted.
std::vector<Path> modules_in(const Path& folder);

Path bundled_shader_folder();

// `source` is a folder of modules, one module, or a text file with one path on each line. A relative path in it is
// taken from the working folder, or failing that from the list's own. Throws Error for a missing or invalid donor.
// Of a larger collection than this, a donor is read only when drawn, and an invalid one is passed over with a warning.
constexpr size_t kMostDonorsReadAtOnce = 100;
Donors read_donors(const Path& source, const ValidatorSettings& settings = {});
Donors bundled_donors();

}  // namespace morph
