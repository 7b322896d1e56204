#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace morph {

struct Donor {
  std::string name;
  // Valid, though perhaps not in the recipient's environment.
  Module module;
};

// The modules whose functions add_function's proposer may copy.
class Donors {
 public:
  std::vector<Donor> all;
};

}  // namespace morph
