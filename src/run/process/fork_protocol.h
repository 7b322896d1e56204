#pragma once

#include <sys/resource.h>

// Between a ForkServer and fork-server.so, which links nothing of ours.
namespace morph::run {

// Environment variables, each of which holds a path. Opening the first stops the program. It then forks for each byte
// that comes from the second, and writes a ForkEnd to the third.
constexpr const char* kForkAtVariable = "SPIRV_MORPH_FORK_AT";
constexpr const char* kForkRequestsVariable = "SPIRV_MORPH_FORK_REQUESTS";
constexpr const char* kForkRepliesVariable = "SPIRV_MORPH_FORK_REPLIES";
// If this is set, a child succeeds as soon as it has closed that file.
constexpr const char* kForkUntilVariable = "SPIRV_MORPH_FORK_UNTIL";

// As wait4 gives it.
struct ForkEnd {
  int status = 0;
  rusage usage{};
};

}  // namespace morph::run
