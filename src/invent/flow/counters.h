#pragma once

#include "invent/operations/operation.h"
#include "invent/program.h"

// The values that a loop carries from turn to turn. All but accumulators are worked out for every turn before the
// loop's body is made, so the body can use them as it would any other.
namespace morph::invent {

struct Recurrence {
  Value* start = nullptr;
  // The next value is this recurrence's present one, combined with `step` if there is one.
  size_t source = 0;
  spv::Op opcode = spv::OpNop;
  Value* step = nullptr;
  // Its step is something that the body computes, so it is Opaque.
  bool accumulates = false;
  // In the loop's frame.
  Value* present = nullptr;
};

struct Counting {
  // The counter comes first.
  std::vector<Recurrence> recurrences;
  Value* limit = nullptr;
  spv::Op test = spv::OpNop;
  bool has_limit_first = false;
  // What the test gives while the loop goes on.
  bool stays_if = true;
};

// For a loop that has no more than `most_turns`, which is at least 3, at any point.
Counting draw_counting(Program& program, uint32_t most_turns);
// Adds the loop's frame, makes it the current one, and works out the recurrences. `tests_next` says whether the test is
// on the counter's next value.
void enter_loop_frame(Program& program, Counting& counting, bool tests_next);
Value* emit_loop_test(Program& program, const Counting& counting, Value* counter);

}  // namespace morph::invent
