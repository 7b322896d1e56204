#include "engine/shrink/tester.h"

#include <future>
#include <map>

namespace morph {
namespace {

// The header is left out: a step that is dropped can change the id bound and nothing else.
uint64_t key_of(const Words& module) {
  return std::hash<std::string_view>()(bytes_of(std::span(module).subspan(kHeaderWords)));
}

}  // namespace

bool Tester::is_spent() const {
  return (tests_ > 0 && tests_ >= options_.max_tests) || (options_.cancel != nullptr && *options_.cancel);
}

bool Tester::run(const Words& module) const {
  for (uint32_t i = 0; i < options_.repeat; ++i) {
    if (test_(module)) return true;
  }
  return false;
}

bool Tester::retest(const Words& module) {
  ++tests_;
  return run(module);
}

bool Tester::is_interesting(const Words& module, const std::function<std::optional<Words>()>& if_not) {
  const uint64_t key = key_of(module);
  const auto known = answers_.find(key);
  if (known != answers_.end() && known->second.counted) return known->second.interesting;
  if (is_spent()) return false;
  if (known == answers_.end()) {
    std::map<uint64_t, std::future<bool>> ahead;
    while (if_not && ahead.size() + 1 < options_.jobs) {
      std::optional<Words> next = if_not();
      if (!next) break;
      const uint64_t next_key = key_of(*next);
      if (next_key == key || answers_.contains(next_key) || ahead.contains(next_key)) continue;
      ahead[next_key] = std::async(std::launch::async, [this, words = std::move(*next)] { return run(words); });
    }
    answers_[key].interesting = run(module);
    for (auto& [next_key, answer] : ahead) answers_[next_key].interesting = answer.get();
  }
  ++tests_;
  answers_[key].counted = true;
  return answers_[key].interesting;
}

}  // namespace morph
