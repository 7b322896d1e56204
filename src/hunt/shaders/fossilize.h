#pragma once

#include "base/files.h"
#include "spirv/words.h"

// Fossilize's stream archives, "*.foz", in which drivers' teams keep the pipelines of real programs.
namespace morph::hunt {

struct ArchivedModule {
  // Sixteen hexadecimal digits.
  std::string hash;
  // Of its entry in the file.
  uint64_t offset = 0;
};

// Both throw Error. A last entry that is cut short is left out, as the format asks.
std::vector<ArchivedModule> archived_modules(const Path& archive);
Words read_archived_module(const Path& archive, const ArchivedModule& module);

}  // namespace morph::hunt
