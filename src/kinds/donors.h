#pragma once

#include <functional>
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
  size_t size() const { return all.size() + unread_count; }

  std::vector<Donor> all;
  // Those of a large collection stay on disk, and one is read each time that it is drawn. Nothing if it is unfit.
  size_t unread_count = 0;
  std::function<std::optional<Module>(size_t index)> read;
};

// Why none of the donor's functions can be copied into that recipient. Nothing if one can.
std::optional<std::string> why_passed_over(const Donor& donor, const State& recipient);

}  // namespace morph
