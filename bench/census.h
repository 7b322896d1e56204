#pragma once

#include <functional>
#include <set>

#include "hunt/targets/target.h"
#include "setting.h"

namespace morph::bench {

// Each names a verdict, the first pass to go wrong and, unless it is a wrong result, a signature.
using Failures = std::set<std::string>;

std::string failure_name(const hunt::Symptom& symptom, const std::string& pass);

// The benchmark's originals on `spirv-opt -O`, with the distinct failures that their variants have shown so far.
class Census {
 public:
  explicit Census(const Setting& setting);

  // Those that the target gets right.
  const std::vector<hunt::Shader>& shaders() const { return shaders_; }
  const Failures& failures() const { return failures_; }
  uint64_t variants() const { return variants_; }
  // CPU time, with that of child processes, but not that of telling failures apart.
  double seconds() const;

  // For a valid variant.
  void test(size_t shader, const Words& variant, Random& random);

 private:
  ScratchFolder scratch_;
  std::atomic<bool> never_cancelled_ = false;
  std::unique_ptr<hunt::Target> target_;
  std::vector<hunt::Shader> shaders_;
  std::vector<hunt::Baseline> baselines_;
  std::map<std::string, uint32_t> times_blamed_;
  Failures failures_;
  uint64_t variants_ = 0;
  double uncounted_seconds_ = 0;
};

struct Count {
  uint64_t variants = 0;
  Failures failures;
};

// The counts of one way of searching, over several seeds.
struct Side {
  std::vector<size_t> each;
  uint64_t variants = 0;
  size_t sum = 0;
  Failures all;

  void add(const Count& count);
  std::string text() const;
};

// Runs `count`, unless the setting's folder keeps its result under this name.
Count kept_count(const Setting& setting, const std::string& name, const std::function<Count()>& count);

}  // namespace morph::bench
