#include "hunt/targets/diagnosis.h"

#include <cxxabi.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <set>

#include "hunt/text/messages.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

constexpr size_t kFramesInSignature = 3;
// Last words say much of what a further frame would, and that frame may be any of several callers.
constexpr size_t kFramesBesideMessage = 2;
constexpr std::string_view kBeforeLocation = " at ";

constexpr std::array<std::string_view, 7> kHardLimits = {"id overflow",
                                                         "bad_alloc",
                                                         "out of memory",
                                                         "cannot allocate memory",
                                                         "no space left",
                                                         "memory allocation of",
                                                         "allocation-size-too-big"};
constexpr std::array<std::string_view, 20> kStatedLimits = {
    "too many",          "too large",        "too big",       "too long",        "too deep",
    "too complex",       "exceed",           "exceeds",       "exceeded",        "limit of",
    "limit reached",     "the limit",        "the maximum",   "unsupported",     "not supported",
    "not yet supported", "does not support", "unimplemented", "not implemented", "not yet implemented"};
// With one of these the compiler says that the fault is its own, whatever else it says.
constexpr std::array<std::string_view, 4> kConfessions = {"internal error", "internal compiler error", "assertion",
                                                          "check failed"};

std::string demangled(const std::string& frame) {
  const std::unique_ptr<char, void (*)(void*)> full(abi::__cxa_demangle(frame.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  if (!frame.starts_with("_Z") || !full) return frame;
  std::string name;
  int depth = 0;
  for (const char c : replaced(full.get(), "(anonymous namespace)::", "")) {
    depth += c == '<' || c == '(' ? 1 : 0;
    if (depth == 0) name += c;
    depth -= depth > 0 && (c == '>' || c == ')') ? 1 : 0;
  }
  return replaced(name, " const", "");
}

std::string function_name(const std::string& frame) {
  const size_t offset = std::min(frame.size(), frame.find("+0x"));
  return demangled(frame.substr(0, offset)) + frame.substr(offset);
}

bool starts_with_any(const std::string& frame, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return frame.starts_with(prefix); });
}

bool is_runtime_frame(const std::string& frame) {
  return starts_with_any(frame, {"libstdc++", "libgcc_s", "std::", "__gnu_cxx::", "__cxa", "__cxxabi", "_Unwind",
                                 "operator new", "operator delete", "__asan", "__interceptor"});
}

// A wrapper script that passes a signal on has the same stack for every bug.
bool is_shell_frame(const std::string& frame) {
  return starts_with_any(frame, {"sh+0x", "dash+0x", "bash+0x", "kill_builtin"});
}

// Where a stack overflows within a cycle of calls is chance, so only the members of the cycle count.
std::string place_of_crash(const std::vector<std::string>& frames, size_t most) {
  std::set<std::string> cycle;
  for (const std::string& frame : frames) {
    if (std::ranges::count(frames, frame) >= 3) cycle.insert(frame);
  }
  if (!cycle.empty()) return fmt::format(" in a recursion through {}", *cycle.begin());
  const std::span top(frames.data(), std::min(frames.size(), most));
  return top.empty() ? "" : fmt::format(" in {}", fmt::join(top, " < "));
}

std::string joined_by_colon(const std::string& first, const std::string& second) {
  return second.empty() ? first : first + ": " + second;
}

// One check is one bug, whatever values it prints and however it was reached.
void pinpoint_by_location(Observation& seen, const std::string& message) {
  const auto location = source_location(message);
  if (!location) return;
  seen.signature = fmt::format("a failed check{}{}:{}", kBeforeLocation, location->file, location->line);
  seen.is_pinpointed = true;
}

bool is_limit_of(const TargetSort& sort, const std::string& message) {
  return std::ranges::any_of(sort.stated_limits,
                             [&](std::string_view limit) { return message.find(limit) != std::string::npos; });
}

std::vector<std::string> function_names_in(const Words& module) {
  std::vector<std::string> names;
  std::vector<std::pair<Id, std::string>> debug_names;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    const auto inst = std::span(module).subspan(at, module[at] >> spv::WordCountShift);
    const Word opcode = inst[0] & spv::OpCodeMask;
    if (opcode == spv::OpEntryPoint) names.push_back(decode_string(inst.subspan(3)));
    if (opcode == spv::OpName) debug_names.emplace_back(inst[1], decode_string(inst.subspan(2)));
    if (opcode != spv::OpFunction) continue;
    for (const auto& [id, name] : debug_names) {
      if (id == inst[2]) names.push_back(name);
    }
  }
  return names;
}

}  // namespace

bool reports_own_crash(const std::string& log) {
  constexpr std::array<std::string_view, 3> kReports = {"sanitizer: ", ": runtime error: ", "panicked at"};
  return mentions_any(telling_line(log), kReports);
}

void judge_crash(Observation& seen, const TargetSort& sort, const std::string& message, const std::string& ending) {
  if (is_limit_of(sort, message)) return seen.conclude_unsupported("a stated limit: " + message);
  // Only as its last words: a compiler may have recovered from a shortage that it spoke of earlier.
  if (is_alarm(message) && has_whole_phrase(message, kHardLimits) && !has_whole_phrase(message, kConfessions)) {
    return seen.conclude(Verdict::None, "over a limit: " + generalised(message));
  }
  for (std::string& frame : seen.frames) frame = printable(function_name(frame));
  std::erase_if(seen.frames, is_runtime_frame);
  if (std::ranges::any_of(seen.frames, is_shell_frame)) seen.frames.clear();
  const std::string place =
      ending + place_of_crash(seen.frames, message.empty() ? kFramesInSignature : kFramesBesideMessage);
  seen.conclude(Verdict::Crash, joined_by_colon(place, message), joined_by_colon(place, generalised(message)));
  seen.is_pinpointed = seen.frames.size() > 1;
  pinpoint_by_location(seen, message);
}

void judge_rejection(Observation& seen, const TargetSort& sort, const std::string& message, const std::string& ending) {
  const std::string general = generalised(message);
  const bool states_limit = has_whole_phrase(general, kHardLimits) || has_whole_phrase(general, kStatedLimits);
  if (is_limit_of(sort, message) || (states_limit && !has_whole_phrase(general, kConfessions))) {
    return seen.conclude_unsupported("a stated limit: " + message);
  }
  seen.conclude(Verdict::Rejected, message.empty() ? ending : message, general.empty() ? ending : general);
  pinpoint_by_location(seen, message);
}

void leave_out_function_names(Symptom& symptom, const Words& module) {
  // What comes before the message of a pinpointed failure is of the compiler's own functions.
  const size_t start = symptom.is_pinpointed ? symptom.signature.find(": ") : 0;
  if (start >= symptom.signature.size()) return;
  symptom.signature =
      symptom.signature.substr(0, start) + without_names(symptom.signature.substr(start), function_names_in(module));
}

std::string lasting_signature(const Symptom& symptom) {
  std::string text = symptom.signature;
  if (!symptom.is_pinpointed) return text;
  if (text.starts_with(fmt::format("a failed check{}", kBeforeLocation))) return text.substr(0, text.rfind(':'));
  size_t offsets = 0;
  for (size_t at = 0; (at = text.find("+0x", at)) != std::string::npos; ++offsets) {
    text.erase(at, text.find_first_of(" :", at) - at);
  }
  // Where no frame has a name, the offsets are all that tells one crash from another.
  const auto frames = static_cast<size_t>(std::ranges::count(text.substr(0, text.find(": ")), '<')) + 1;
  return offsets >= frames ? symptom.signature : text;
}

}  // namespace morph::hunt
