#pragma once

#include "hunt/targets/observation.h"
#include "hunt/targets/sort.h"

// What a target's crash or error comes to: no verdict, or a failure with a signature.
namespace morph::hunt {

// Sanitisers and Rust report a crash themselves. The program may then exit, and a driver return an error.
bool reports_own_crash(const std::string& log);

// From its frames and its message. `ending` is such as "SIGSEGV".
void judge_crash(Observation& seen, const TargetSort& sort, const std::string& message, const std::string& ending);

void judge_rejection(Observation& seen, const TargetSort& sort, const std::string& message, const std::string& ending);

// The only frame of a crash after a jump to where no code is.
constexpr std::string_view kUnknownAddress = "an unknown address";
inline bool is_wild_jump(const Observation& crash) {
  return crash.frames.size() == 1 && crash.frames[0] == kUnknownAddress;
}

// A message may name the function that was being compiled, which says nothing about the bug.
void leave_out_function_names(Symptom& symptom, const Words& module);

// What is left of a signature after a rebuild, which moves offsets and lines.
std::string lasting_signature(const Symptom& symptom);

}  // namespace morph::hunt
