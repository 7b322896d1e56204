#include "engine/search/tester.h"

#include <future>
#include <map>

namespace morph {

// The id bound is left out, since a step that is dropped can change that and nothing else.
uint64_t key_of_module(const Words& module) {
  return std::hash<std::string_view>()(bytes_of(std::span(module).subspan(kHeaderWords))) + module[1] +
         31 * uint64_t{module[2]};
}

bool Tester::run(const Question& question) const {
  for (uint32_t i = 0; i < limits_.repeat; ++i) {
    if (question.ask()) return true;
  }
  return false;
}

bool Tester::retest(const Question& question) {
  ++tests_;
  return run(question);
}

bool Tester::is_interesting(const Question& question, const Lookahead& if_not) {
  const uint64_t key = question.key;
  const auto known = answers_.find(key);
  if (known != answers_.end() && known->second.counted) return known->second.interesting;
  if (is_spent()) return false;
  if (known == answers_.end()) {
    std::map<uint64_t, std::future<bool>> ahead;
    while (if_not && ahead.size() + 1 < limits_.jobs) {
      const std::optional<Question> next = if_not();
      if (!next) break;
      if (next->key == key || answers_.contains(next->key) || ahead.contains(next->key)) continue;
      ahead[next->key] = std::async(std::launch::async, [this, later = *next] { return run(later); });
    }
    answers_[key].interesting = run(question);
    for (auto& [next_key, answer] : ahead) answers_[next_key].interesting = answer.get();
  }
  ++tests_;
  answers_[key].counted = true;
  return answers_[key].interesting;
}

}  // namespace morph
