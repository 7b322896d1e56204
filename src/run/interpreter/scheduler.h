#pragma once

#include <deque>

#include "run/interpreter/machine.h"

// Invocations run one after another, each until it ends or must wait for others, so the order of their effects never
// depends on how many instructions each one takes.
namespace morph::run::interpreter {

using Place = std::array<uint32_t, 3>;

class Scheduler {
 public:
  // As the members of Invocation.
  struct Start {
    uint32_t row = 0;
    Place place = {};
    uint32_t lane = 0;
    bool is_beyond_framebuffer = false;
  };

  explicit Scheduler(Machine& machine) : machine_(machine) {}

  // Runs a new invocation until it ends or waits.
  void launch(const Start& start);
  bool has_waiting() const { return !waiting_.empty(); }
  // Runs those that wait, together, until all have ended.
  void finish();
  void run_alone(const Start& start) {
    launch(start);
    finish();
  }

  void run_workgroup(uint32_t row, const Place& place);

 private:
  void prepare_workgroup();
  Invocation& idle_invocation();
  // Gives whether it now waits.
  bool advance(Invocation& invocation, const Op* from);

  Machine& machine_;
  std::deque<Invocation> invocations_;
  std::deque<std::vector<Cell>> cells_;
  std::vector<Invocation*> idle_;
  std::vector<Invocation*> waiting_;
  std::vector<Invocation*> together_;
  uint32_t launched_ = 0;
};

// Of a run that stops for this cause.
Status status_of(Cause cause);

}  // namespace morph::run::interpreter
