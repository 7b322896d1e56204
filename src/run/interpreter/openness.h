#pragma once

#include <map>
#include <vector>

#include "run/interpreter/decoder.h"

// What becomes uncertain when a branch or the address of a write is inexact: all that could have been written instead.
namespace morph::run::interpreter {

// The code between a branch and the place where all of its paths join.
struct Region {
  // A block, or the function if they join only on return.
  Id join = 0;
  // What it can write, by Space.
  std::array<std::vector<Extent>, 3> written;
  // Whether it can do more: end the invocation, meet others, or write through a pointer that cannot be traced.
  bool is_boundless = false;
};

// Finds each region when it is first needed.
class Regions {
 public:
  explicit Regions(Decoder& decoder) : decoder_(decoder) {}

  const Region& after(uint32_t branch_origin);

 private:
  Decoder& decoder_;
  std::map<uint32_t, Region> found_;
};

// Nothing that the invocation gives is certain any more, and nor is any buffer.
void taint_everything(Invocation& self, Cause cause);
void take_inexact_branch(const Op& op, Invocation& self, Cause cause);
void leave_region(Invocation& self);
// At a block that ends a construct, or on return from a function.
inline void arrive_at(Invocation& self, Id place) {
  if (self.region != nullptr && self.region->join == place) leave_region(self);
}

// The mark of a pointer that may be anywhere in the extent.
Mark pointer_within(Machine& machine, Extent extent, Cause cause);
void open_pointee(Invocation& self, Space space, Mark pointer);
// Ends the run if the address of a write is undefined.
inline void obey_address(const Op& op, Invocation& self, Space space, Mark pointer) {
  if (!is_doubtful(pointer)) return;
  self.require(op, pointer, "an address");
  open_pointee(self, space, pointer);
}

}  // namespace morph::run::interpreter
