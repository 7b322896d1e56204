#pragma once

#include <string>

#include "base/files.h"
#include "spirv/words.h"

namespace morph {

// A binary of either byte order, or assembly text. It is not validated. Throws Error, naming `name`.
Words decode_module(std::string_view bytes, std::string_view name, const std::string& target_env = "");

Words read_module_file(const Path& path, const std::string& target_env = "");

// Assembly text if the name ends in .spvasm, else a binary.
FileContent module_file(const Path& path, std::span<const Word> module);
void write_module_file(const Path& path, std::span<const Word> module);

}  // namespace morph
