#include "run/interpreter/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

#include "base/limits.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/sightings.h"
#include "run/interpreter/stage.h"
#include "run/interpreter/uniformity.h"

// The scheduler. Invocations run one after another, each until it ends or must wait for others, so the order of their
// effects never depends on how many instructions each one takes.
namespace morph::run {
namespace interpreter {
namespace {

constexpr uint32_t kMaxWorkgroupSize = 1U << 16;
constexpr uint64_t kMaxStageItems = uint64_t{1} << 24;
// For the cells of all the invocations that wait at once.
constexpr size_t kMaxWaitingBytes = 1024 * kMebibyte;
// A survey also shades the pixels that fill up a tile of this side, as lavapipe does.
constexpr uint32_t kTileSide = 4;

Status status_of(Cause cause) {
  if (cause == Cause::BrokenFact) return Status::BrokenFact;
  const auto ours = {Cause::NotSupplied,       Cause::NotModelled, Cause::PossibleRace,
                     Cause::BeyondFramebuffer, Cause::Fuel,        Cause::Limit};
  return std::ranges::count(ours, cause) != 0 ? Status::Inconclusive : Status::UndefinedBehaviour;
}

// Whether `a` may yet reach the place where `b` waits, so that `b` has to wait on.
bool comes_before(const Invocation& a, const Invocation& b) {
  if (a.levels.back() == b.levels.back()) return false;
  const auto [mine, theirs] = std::ranges::mismatch(a.levels, b.levels);
  if (mine == a.levels.end() || theirs == b.levels.end()) return false;
  if (mine->call != theirs->call || mine->merge != theirs->merge) return false;
  if (mine->phase == theirs->phase) return mine->events < theirs->events;
  return mine->continue_target != 0 && mine->phase < theirs->phase;
}

class Scheduler {
 public:
  explicit Scheduler(Machine& machine) : machine_(machine), outputs_(machine) {}

  std::vector<Output> run() {
    const Inputs& inputs = machine_.inputs;
    if (machine_.program.stage == spv::ExecutionModelVertex) {
      for (uint32_t item = 0; item < machine_.invocation_count; ++item) {
        launch(0, {item % inputs.vertex_count, item / inputs.vertex_count, 0});
        run_waiting();
      }
    } else if (machine_.program.stage == spv::ExecutionModelFragment) {
      const uint32_t side = machine_.is_survey ? (inputs.size + kTileSide - 1) / kTileSide * kTileSide : inputs.size;
      for (uint32_t y = 0; y < side; y += 2) {
        for (uint32_t x = 0; x < side; x += 2) run_quad(x, y);
      }
      find_divergent_instances(machine_, ((side + 1) / 2) * ((side + 1) / 2));
    } else if (machine_.invocation_count != 0) {
      for (uint32_t z = 0; z < inputs.groups[2]; ++z) {
        for (uint32_t y = 0; y < inputs.groups[1]; ++y) {
          for (uint32_t x = 0; x < inputs.groups[0]; ++x) run_workgroup({x, y, z});
        }
      }
    }
    return outputs_.finish();
  }

 private:
  using Place = std::array<uint32_t, 3>;

  void run_workgroup(const Place& place) {
    const Program& program = machine_.program;
    machine_.workgroup_cells = program.workgroup_cells;
    machine_.workgroup_histories.assign(program.workgroup_cells.size(), {});
    machine_.fuel -= static_cast<int64_t>(program.workgroup_cells.size());
    machine_.open_workgroup_cells.clear();
    machine_.uniform_resources.clear();
    machine_.clock.start_workgroup();
    const Place& size = program.local_size;
    for (uint32_t lane = 0; lane < size[0] * size[1] * size[2]; ++lane) launch(lane, place);
    run_waiting();
  }

  // Pixels beyond the framebuffer run, as helpers, only in a survey or if the others wait for them.
  void run_quad(uint32_t x, uint32_t y) {
    for (const bool is_helper : {false, true}) {
      for (uint32_t lane = 0; lane < 4 && (!is_helper || !waiting_.empty() || machine_.is_survey); ++lane) {
        const Place pixel = {x + lane % 2, y + lane / 2, 0};
        if ((std::max(pixel[0], pixel[1]) >= machine_.inputs.size) == is_helper) launch(lane, pixel, is_helper);
      }
    }
    std::ranges::sort(waiting_, {}, &Invocation::lane);
    run_waiting();
  }

  // Every cell is written before it is read, but for the constants, so a finished invocation's cells can be reused.
  Invocation& idle_invocation() {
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

  void launch(uint32_t lane, const Place& place, bool is_helper = false) {
    Invocation& invocation = idle_invocation();
    invocation.levels.assign(1, {});
    invocation.serial = ++launched_;
    invocation.lane = lane;
    invocation.place = place;
    invocation.is_helper = is_helper;
    invocation.is_killed = invocation.may_have_acquired = false;
    invocation.taint = Cause::None;
    invocation.region = nullptr;
    invocation.iterations = 0;
    invocation.fences = {};
    supply_inputs(invocation);
    if (advance(invocation, invocation.ops)) waiting_.push_back(&invocation);
  }

  // Gives whether it now waits.
  bool advance(Invocation& invocation, const Op* from) {
    try {
      invocation.run(from);
    } catch (const Stop& stop) {
      if (!invocation.is_beyond_framebuffer() || status_of(stop.cause) == Status::Inconclusive) throw;
      // A variant may run this pixel where its original did not, and that is no fault in the variant.
      throw Stop{Cause::BeyondFramebuffer, fmt::format("{}: {}", cause_words(Cause::BeyondFramebuffer), stop.reason)};
    }
    if (invocation.waiting_at != nullptr) return true;
    machine_.trace.iterations = std::max(machine_.trace.iterations, invocation.iterations);
    outputs_.collect(invocation);
    idle_.push_back(&invocation);
    return false;
  }

  void run_waiting() {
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

  Machine& machine_;
  StageOutputs outputs_;
  std::deque<Invocation> invocations_;
  std::deque<std::vector<Cell>> cells_;
  std::vector<Invocation*> idle_;
  // In lane order.
  std::vector<Invocation*> waiting_;
  std::vector<Invocation*> together_;
  uint32_t launched_ = 0;
};

uint64_t capped_product(const std::array<uint32_t, 3>& factors) {
  uint64_t product = 1;
  for (const uint32_t factor : factors) product = std::min<uint64_t>(product * factor, UINT32_MAX);
  return product;
}

uint64_t count_invocations(const Machine& machine) {
  const Inputs& inputs = machine.inputs;
  const uint64_t workgroup_size = capped_product(machine.program.local_size);
  if (workgroup_size == 0 || workgroup_size > kMaxWorkgroupSize) {
    throw Stop{Cause::Limit, "the workgroup size is zero or too large"};
  }
  if (machine.program.stage == spv::ExecutionModelGLCompute) return workgroup_size * capped_product(inputs.groups);
  const bool is_vertex = machine.program.stage == spv::ExecutionModelVertex;
  const uint64_t items =
      is_vertex ? uint64_t{inputs.vertex_count} * inputs.instance_count : uint64_t{inputs.size} * inputs.size;
  if (items > kMaxStageItems) throw Stop{Cause::Limit, "there are too many vertices or pixels"};
  return items;
}

// Nothing if it has to be made again.
std::optional<Outcome> try_run(Machine& machine) {
  Hindsight& hindsight = machine.hindsight;
  const auto fuel = static_cast<int64_t>(std::min<uint64_t>(machine.options.fuel, INT64_MAX / 2));
  machine.fuel = fuel;
  if (machine.is_survey || machine.options.notes_blocks) machine.sightings.resize(machine.module.bound());
  Outcome outcome;
  try {
    Decoder decoder(machine);
    decode(decoder);
    Regions regions(decoder);
    machine.regions = &regions;
    machine.invocation_count = count_invocations(machine);
    outcome.outputs = Scheduler(machine).run();
    const bool skips_helpers = machine.program.stage == spv::ExecutionModelFragment && machine.inputs.size % 2 != 0;
    const bool may_vary = machine.has_inexact_uniform || machine.trace.has_open_flow || skips_helpers;
    if (may_vary && !machine.uniform_operands.empty()) {
      hindsight.has_learnt |= !std::exchange(hindsight.doubts_uniform_operands, true);
    }
    if (std::exchange(hindsight.has_learnt, false)) return std::nullopt;
  } catch (const Restart&) {
    return std::nullopt;
  } catch (Stop& stop) {
    outcome = {status_of(stop.cause), std::move(stop.reason), {}, stop.cause};
  }
  outcome.trace = machine.trace;
  outcome.trace.steps = static_cast<uint64_t>(std::max<int64_t>(fuel - machine.fuel, 1));
  if (machine.options.notes_blocks) outcome.trace.entered_blocks = entered_blocks(machine);
  return outcome;
}

}  // namespace
}  // namespace interpreter

Outcome interpret(const Module& module, const Inputs& inputs, const InterpreterOptions& options) {
  for (interpreter::Hindsight hindsight;;) {
    interpreter::Machine machine{module, inputs, options, hindsight};
    if (auto outcome = interpreter::try_run(machine)) return std::move(*outcome);
  }
}

Survey survey(const Module& module, const Inputs& inputs) {
  const InterpreterOptions options;
  for (interpreter::Hindsight hindsight{.doubts_uniform_operands = true};;) {
    interpreter::Machine machine{module, inputs, options, hindsight};
    machine.is_survey = true;
    const std::optional<Outcome> outcome = interpreter::try_run(machine);
    if (outcome) return outcome->status == Status::Result ? interpreter::conclusions(machine) : Survey{outcome->reason};
  }
}

}  // namespace morph::run
