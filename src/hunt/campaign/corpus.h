#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "hunt/triage/ledger.h"

namespace morph::hunt {

// The originals. Each is read, and tried on a target, when a job first draws it.
class Corpus {
 public:
  struct Ready {
    const Shader* shader = nullptr;
    Baseline baseline;
  };
  // Hears of an original that the target gets wrong.
  using OnFailure = std::function<void(const Shader&, const OriginalRun&)>;

  // A shader that `places` names itself is read at once, and Error is thrown if it is bad. One that is merely in a
  // folder is set aside.
  Corpus(const std::vector<Path>& places, ValidatorSettings validator, uint32_t size);

  // Nothing if every shader is set aside on this target.
  std::optional<Ready> draw(Target& target, Random& random, Ledger& ledger, const OnFailure& on_failure);

 private:
  struct Entry {
    Path path;
    std::mutex mutex;
    std::optional<Shader> shader;
    std::string unreadable_because;
    // By target. Nothing where it is set aside.
    std::map<std::string, std::optional<Baseline>> baselines;
  };

  std::optional<Baseline> baseline_of(Entry& entry, Target& target, Ledger& ledger, const OnFailure& on_failure) const;

  ValidatorSettings validator_;
  uint32_t size_;
  std::deque<Entry> entries_;
};

}  // namespace morph::hunt
