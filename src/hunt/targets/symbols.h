#pragma once

#include <map>
#include <string>
#include <vector>

namespace morph::hunt {

// What has been looked up, by a stack's "path(+0xoffset". Empty where there is no name.
using FrameNames = std::map<std::string, std::string>;

// A crash's own stack names only exported functions, and gives the rest as "file+0xoffset", which every build changes.
// This names those from their file's symbol table, unless it is stripped. The innermost keeps its offset within the
// function. `stack` is the text that the frames were read from, which has the files' paths.
void name_private_frames(std::vector<std::string>& frames, const std::string& stack, FrameNames& names);

}  // namespace morph::hunt
