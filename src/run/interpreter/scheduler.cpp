#include "run/interpreter/scheduler.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/stage_run.h"

namespace morph::run::interpreter {
namespace {

constexpr uint32_t kMaxWorkgroupSize = 1U << 16;
// For the cells of all the invocations that wait at once.
constexpr size_t kMaxWaitingBytes = 1024 * kMebibyte;

// Whether `a` may yet reach the place where `b` waits, so that `b` has to wait on.
bool comes_before(const Invocation& a, const Invocation& b) {
  if (a.levels.back() == b.levels.back()) return false;
  const auto [mine, theirs] = std::ranges::mismatch(a.levels, b.levels);
  if (mine == a.levels.end() || theirs == b.levels.end()) return false;
  if (mine->call != theirs->call || mine->merge != theirs->merge) return false;
  if (mine->phase == theirs->phase) return mine->events < theirs->events;
  return mine->continue_target != 0 && mine->phase < theirs->phase;
}

}  // namespace

Status status_of(Cause cause) {
  if (cause == Cause::BrokenFact) return Status::BrokenFact;
  const auto ours = {Cause::NotSupplied,       Cause::NotModelled, Cause::PossibleRace,
                     Cause::BeyondFramebuffer, Cause::Fuel,        Cause::Limit};
  return std::ranges::count(ours, cause) != 0 ? Status::Inconclusive : Status::UndefinedBehaviour;
}

void Scheduler::prepare_workgroup() {
  const Program& program = machine_.program;
  machine_.workgroup_cells = program.workgroup_cells;
  machine_.workgroup_histories.assign(program.workgroup_cells.size(), {});
  machine_.fuel -= static_cast<int64_t>(program.workgroup_cells.size());
  machine_.open_workgroup_cells.clear();
  if (program.has_workgroup_blocks) reset_workgroup_blocks(machine_);
  // The invocations of a draw all have to choose the same descriptors.
  if (program.stage->model == spv::ExecutionModelGLCompute) machine_.uniform_resources.clear();
  machine_.clock.start_workgroup();
}

void Scheduler::run_workgroup(uint32_t row, const Place& place) {
  const uint32_t size = capped_product(machine_.program.local_size);
  if (size == 0 || size > kMaxWorkgroupSize) throw Stop{Cause::Limit, "the workgroup size is zero or too large"};
  prepare_workgroup();
  for (uint32_t lane = 0; lane < size; ++lane) launch({row, place, lane});
  finish();
}

// Every cell is written before it is read, but for the constants, so a finished invocation's cells can be reused.
Invocation& Scheduler::idle_invocation() {
  if (idle_.empty()) {
    if ((cells_.size() + 1) * machine_.program.cells.size() * sizeof(Cell) > kMaxWaitingBytes) {
      throw Stop{Cause::Limit, "the invocations of a workgroup need too much memory"};
    }
    Invocation& fresh = invocations_.emplace_back(machine_);
    fresh.cells = cells_.emplace_back(machine_.program.cells).data();
    fresh.ops = machine_.program.ops.data();
    return fresh;
  }
  Invocation& reused = *idle_.back();
  idle_.pop_back();
  return reused;
}

void Scheduler::launch(const Start& start) {
  Invocation& invocation = idle_invocation();
  invocation.levels.assign(1, {});
  invocation.serial = ++launched_;
  invocation.lane = start.lane;
  invocation.row = start.row;
  invocation.place = start.place;
  invocation.is_helper = invocation.is_beyond_framebuffer = start.is_beyond_framebuffer;
  invocation.is_killed = invocation.may_have_acquired = false;
  invocation.taint = Cause::None;
  invocation.region = nullptr;
  invocation.iterations = 0;
  invocation.fences = {};
  machine_.stage->supply(invocation);
  if (advance(invocation, invocation.ops)) waiting_.push_back(&invocation);
}

bool Scheduler::advance(Invocation& invocation, const Op* from) {
  try {
    invocation.run(from);
  } catch (const Stop& stop) {
    if (!invocation.is_beyond_framebuffer || status_of(stop.cause) == Status::Inconclusive) throw;
    // A variant may run this pixel where its original did not, and that is no fault in the variant.
    throw Stop{Cause::BeyondFramebuffer, fmt::format("{}: {}", cause_words(Cause::BeyondFramebuffer), stop.reason)};
  }
  if (invocation.waiting_at != nullptr) return true;
  machine_.trace.iterations = std::max(machine_.trace.iterations, invocation.iterations);
  machine_.stage->collect(invocation);
  idle_.push_back(&invocation);
  return false;
}

void Scheduler::finish() {
  std::ranges::sort(waiting_, {}, &Invocation::lane);
  while (!waiting_.empty()) {
    const Invocation* earliest = waiting_[0];
    for (const Invocation* other : waiting_) {
      if (comes_before(*other, *earliest)) earliest = other;
    }
    const Op& op = *earliest->waiting_at;
    together_.clear();
    for (Invocation* other : waiting_) {
      if (other->waiting_at == &op && other->levels.back() == earliest->levels.back()) together_.push_back(other);
    }
    machine_.fuel -= static_cast<int64_t>(waiting_.size());
    machine_.program.collectives[op.d](op, together_);
    for (Invocation* invocation : together_) advance(*invocation, &op + 1);
    std::erase_if(waiting_, [](const Invocation* invocation) { return invocation->waiting_at == nullptr; });
  }
}

}  // namespace morph::run::interpreter
