#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "log/schema.h"

namespace morph {

// "This scalar in a uniform buffer holds this constant."
struct UniformFact {
  uint32_t set = 0;
  uint32_t binding = 0;
  Words path;
  Words value;
  // What the set, the binding and the path lead to.
  Id variable = 0;
  Id type = 0;

  pb::UniformBufferElementDescriptor descriptor() const;
};

class UniformFacts {
 public:
  // Says why the fact cannot hold, or records it.
  std::optional<std::string> add(const Module& module, const pb::FactConstantUniform& fact);

  const UniformFact* find(const pb::UniformBufferElementDescriptor& descriptor) const;
  const std::vector<UniformFact>& all() const { return facts_; }

 private:
  std::vector<UniformFact> facts_;
};

}  // namespace morph
