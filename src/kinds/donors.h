#pragma once

#include <optional>
#include <string>
#include <vector>

#include "edit/state.h"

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

// Why none of the donor's functions can be copied into that recipient. Nothing if one can.
std::optional<std::string> why_passed_over(const Donor& donor, const State& recipient);

}  // namespace morph
