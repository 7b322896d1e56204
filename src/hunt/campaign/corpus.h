#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "hunt/triage/ledger.h"

namespace morph::hunt {

// For compilers of OpenCL.
Path bundled_kernel_folder();

// The originals. Each is read, and tried on a target with all its sets of inputs, when a job first draws it.
class Corpus {
 public:
  struct Ready {
    std::shared_ptr<const Shader> shader;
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
  // Of a shader for one target.
  struct Fitness {
    Baseline baseline;
    // Empty if it is set aside.
    std::vector<size_t> input_sets;
  };
  struct Entry {
    explicit Entry(ShaderSource from) : source(std::move(from)) {}

    ShaderSource source;
    std::mutex mutex;
    std::vector<run::Style> input_sets;
    // By target.
    std::map<std::string, Fitness> fitness;
    // By input set.
    std::map<size_t, std::shared_ptr<const Shader>> kept;
  };

  const Fitness& fitness_of(Entry& entry, Target& target, Ledger& ledger, const OnFailure& on_failure);
  // Null if it can no longer be read.
  std::shared_ptr<const Shader> shader_of(Entry& entry, size_t input_set);

  ValidatorSettings validator_;
  uint32_t size_;
  std::deque<Entry> entries_;
  std::atomic<size_t> kept_bytes_ = 0;
};

}  // namespace morph::hunt
