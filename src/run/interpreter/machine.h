#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <string_view>

#include "ir/module.h"
#include "run/comparison/outcome.h"
#include "run/interpreter/program.h"
#include "run/interpreter/races.h"

// The state of a run.
namespace morph::run::interpreter {

constexpr uint32_t kSubgroupSize = 32;

// Thrown to end a run without a result.
struct Stop {
  Status status;
  std::string reason;
};

// A pointer to an invocation's or a workgroup's own memory is the index of a cell. A pointer into a buffer or an image
// has the index of the Memory in its upper half and a byte offset in its lower half.
constexpr uint64_t kMemoryStride = uint64_t{1} << 32;
constexpr uint32_t offset_of(uint64_t pointer) { return static_cast<uint32_t>(pointer); }

// An image is a pointer to its Memory, a sampler is these bits, and a sampled image is both.
constexpr uint64_t kLinearFilter = 1;
constexpr uint64_t kRepeatAddress = 2;

// A buffer, an image or the push constants.
struct Memory {
  Output contents;
  const Image* image = nullptr;
  bool is_supplied = false;
  bool is_writable = false;
  // One for each 2^granule bytes, made at the first access. They come from calloc, so untouched pages cost nothing.
  std::unique_ptr<History, void (*)(void*)> histories{nullptr, std::free};
  uint32_t granule = 2;
};

// Some subgroup operations give back an operand that all invocations share, however subgroups are formed. A run starts
// out guessing that each one does, and starts again if it finds otherwise.
struct UniformityGuesses {
  // The origins of those whose operand has varied.
  std::set<uint32_t> refuted;
  // Whether a driver may bring invocations or values to them that we do not.
  bool are_doubtful = false;
};

// Thrown to start again.
struct RefutedGuess {
  uint32_t origin;
};

// What a survey has seen of a block or a value so far.
struct Sighting {
  enum class State : uint8_t { Unwatched, Unseen, Fixed, Varying };

  uint64_t bits = 0;
  State state = State::Unwatched;
};

struct Machine {
  const Module& module;
  const Inputs& inputs;
  const UniformityGuesses& guesses;
  // By origin: the bits that each guess has seen.
  std::map<uint32_t, std::vector<uint64_t>> uniform_operands;
  bool has_inexact_uniform = false;
  Program program;
  std::vector<Memory> memories;
  std::vector<Cell> workgroup_cells;
  std::vector<History> workgroup_histories;
  Clock workgroup_clock;
  Clock buffer_clock;
  // Whether a barrier on buffers and images has run since the workgroup last met.
  bool has_fenced_buffers = false;
  bool has_run_atomics = false;
  // Whether some invocation may have taken another path, or written elsewhere, on another implementation.
  bool is_tainted = false;
  uint64_t invocation_count = 0;
  int64_t fuel = 0;
  bool excuses_unset_outputs = false;
  bool follows_undefined_branches = false;
  // By id. Empty unless the run is a survey.
  std::vector<Sighting> sightings;

  bool is_surveyed() const { return !sightings.empty(); }
  Memory& memory_at(uint64_t pointer) { return memories[pointer / kMemoryStride]; }
  // Such as "%12 = OpSDiv".
  std::string describe(uint32_t origin) const;
  [[noreturn]] void stop(Status status, std::string_view what, uint32_t origin) const;
  // `sink` is what the undefined value has reached.
  [[noreturn]] void stop_on_undefined(Mark mark, std::string_view sink) const;
  // What may be said of a component of an output. `has_defined_neighbour` excuses one that was never set.
  Certainty certainty_of(Mark mark, bool has_defined_neighbour, uint32_t origin) const;
};

// A call or a structured construct that an invocation is inside. Two invocations are at the same dynamic instance of an
// instruction if all their levels are equal, however many instructions each has run.
struct Level {
  // For a call.
  const Op* call = nullptr;
  Id merge = 0;
  Id continue_target = 0;
  // For a selection, the target taken. For a loop, twice the iteration, plus one in the continue construct.
  uint32_t phase = 0;
  // The calls, constructs and collective operations begun in this phase.
  uint32_t events = 0;

  bool operator==(const Level&) const = default;
};

struct Invocation {
  explicit Invocation(Machine& owner) : machine(owner) {}

  Machine& machine;
  Cell* cells = nullptr;
  const Op* ops = nullptr;
  std::vector<Level> levels;
  // The collective operation that it has reached, or null if it has ended.
  const Op* waiting_at = nullptr;
  // Unique in the run, from 1.
  uint32_t serial = 0;
  // Within its workgroup or quad.
  uint32_t lane = 0;
  // The workgroup, the pixel, or the vertex index.
  std::array<uint32_t, 3> place = {};
  bool is_helper = false;
  bool is_killed = false;
  bool is_tainted = false;
  // Whether it has done anything, other than meet its workgroup, that could order it after another invocation.
  bool may_have_acquired = false;

  bool is_beyond_framebuffer() const {
    return machine.program.stage == spv::ExecutionModelFragment && std::max(place[0], place[1]) >= machine.inputs.size;
  }
  // Runs until it ends or waits.
  void run(const Op* from);
  [[noreturn]] void undefined_behaviour(const Op& op, std::string_view what) const;
  // Ends the run if the value is undefined.
  void require(const Op& op, Mark mark, std::string_view role) const {
    if (is_undefined(mark)) stop_on_undefined(op, mark, role);
  }
  // For a value that decides what the invocation does next.
  void obey(const Op& op, Mark mark, std::string_view role) {
    if (!is_doubtful(mark)) return;
    require(op, mark, role);
    is_tainted = machine.is_tainted = true;
  }
  // For the address of a write to a buffer or an image. A vertex may be shaded any number of times, so what one with
  // side effects gives is open. Any pixel may also be shaded by a helper, whose writes are lost, which only a survey
  // sees.
  void obey_buffer_address(const Op& op, Mark mark) {
    const spv::ExecutionModel stage = machine.program.stage;
    const bool is_open =
        stage == spv::ExecutionModelVertex || (stage == spv::ExecutionModelFragment && machine.is_surveyed());
    obey(op, mark | (is_open ? kInexact : 0), "an address");
  }

 private:
  [[noreturn]] void stop_on_undefined(const Op& op, Mark mark, std::string_view role) const;
};

}  // namespace morph::run::interpreter
