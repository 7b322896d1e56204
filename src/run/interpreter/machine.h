#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>

#include "run/interpreter/interpreter.h"
#include "run/interpreter/program.h"
#include "run/interpreter/races.h"

// The state of a run.
namespace morph::run::interpreter {

class Regions;
class StageRun;
struct Region;

// Thrown to end a run without a result.
struct Stop {
  Cause cause;
  std::string reason;
};

// A pointer to an invocation's or a workgroup's own memory is the index of a cell. A pointer into a buffer or an image
// has the index of the Memory in its upper half and a byte offset in its lower half. A device address is turned into
// such a pointer where it is used.
constexpr uint64_t kMemoryStride = uint64_t{1} << 32;
constexpr uint32_t offset_of(uint64_t pointer) { return static_cast<uint32_t>(pointer); }

// The pointers from `begin` up to `end`.
struct Extent {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool operator==(const Extent&) const = default;
  std::strong_ordering operator<=>(const Extent&) const = default;  // NOLINT(modernize-use-nullptr)
};

// An image is a pointer to its Memory, a sampler is these bits below its place in its array, and a sampled image is
// both.
constexpr uint64_t kLinearFilter = 1;
constexpr uint64_t kRepeatAddress = 2;
constexpr uint32_t kSamplerElementShift = 2;

// A buffer, an image, the push constants or the blocks of a workgroup.
struct Memory {
  // Without its ranges, which are kept here by position.
  Output contents;
  std::map<uint64_t, Range> ranges;
  const Image* image = nullptr;
  bool is_supplied = false;
  bool is_writable = false;
  bool is_in_array = false;
  // For the workgroup's blocks: what each byte starts as.
  std::optional<Certainty> workgroup_start;
  // Of offsets.
  std::vector<Extent> coherent;
  // For each byte, why another implementation may have written it otherwise. Empty if there is no such byte.
  std::vector<Cause> open;
  // One for each 2^granule bytes, made at the first access. They come from calloc, so untouched pages cost nothing.
  std::unique_ptr<History, void (*)(void*)> histories{nullptr, std::free};
  uint32_t granule = 2;

  Domain domain() const {
    return workgroup_start ? Domain::Workgroup : image != nullptr ? Domain::Image : Domain::Buffer;
  }
};

// Whether a value is certain can depend on what invocations that run later do. A run starts out hopeful, and is made
// again if it learns otherwise.
struct Hindsight {
  // Some subgroup operations give back an operand that all invocations share, however subgroups are formed. These are
  // the origins of those whose operand has varied.
  std::set<uint32_t> varying_operands;
  // Whether a driver may bring invocations or values to the others that we do not.
  bool doubts_uniform_operands = false;
  // Locations that a read may find in another state, each with the time that this applies to, or 0 for all.
  std::set<std::pair<uint64_t, uint32_t>> unsettled;
  bool doubts_atomics = false;
  // The dynamic instances that only some quads of the triangle reach.
  std::set<uint64_t> divergent_instances;
  bool has_learnt = false;
};

// Thrown to start again.
struct Restart {};

// What a survey has seen of a block or a value so far.
struct Sighting {
  enum class State : uint8_t { Unwatched, Unseen, Fixed, Varying };

  uint64_t bits = 0;
  State state = State::Unwatched;
};

struct Machine {
  const Module& module;
  const Inputs& inputs;
  const InterpreterOptions& options;
  Hindsight& hindsight;
  // Where each addressed memory starts. These are the first of the memories.
  std::span<const uint64_t> address_starts;
  Program program;
  StageRun* stage = nullptr;
  Regions* regions = nullptr;
  int64_t fuel = 0;
  uint64_t invocation_count = 0;
  Trace trace;

  std::vector<Memory> memories;
  std::vector<Cell> workgroup_cells;
  std::vector<History> workgroup_histories;
  // As Memory::open.
  std::vector<Cause> open_workgroup_cells;
  // What inexact pointers may point at, by number. The first stands for anything.
  std::vector<Extent> extents = std::vector<Extent>(1);
  std::map<Extent, uint32_t> extent_numbers;
  std::set<Extent> opened_buffers;
  // Why any buffer or image may have been written anywhere on another implementation.
  Cause taint = Cause::None;

  Clock clock;
  uint32_t fence_epochs = 0;
  bool has_run_atomics = false;
  // The pointers at which an atomic has given an old value that was taken as certain.
  std::set<uint64_t> trusted_atomics;
  bool has_side_effects = false;

  // By origin: the bits that each subgroup operation has seen, while they have not varied.
  std::map<uint32_t, std::vector<uint64_t>> uniform_operands;
  bool has_inexact_uniform = false;
  // By dynamic instance: the resource that it uses in this workgroup or draw, and the whole quads that have run it.
  std::unordered_map<uint64_t, uint64_t> uniform_resources;
  std::unordered_map<uint64_t, uint32_t> quads_at;

  // By id. Empty unless the run is a survey or notes blocks.
  std::vector<Sighting> sightings;
  bool is_survey = false;

  bool repeats_invocations() const { return program.stage->repeats_invocations; }
  bool speculates() const { return options.subject == Subject::CompilerOutput; }
  const DeviceChoices& consult_device() {
    trace.depends_on_device = true;
    return options.device;
  }
  Memory& memory_at(uint64_t pointer) { return memories[pointer / kMemoryStride]; }
  // Such as "%12 = OpSDiv".
  std::string describe(uint32_t origin) const;
  // Such as "an oversized shift at %7 = OpShiftLeftLogical".
  std::string describe_undefined(Mark mark) const;
  // `what` takes the place of the cause's own words.
  [[noreturn]] void stop(Cause cause, uint32_t origin, std::string_view what = {}) const;
  // `sink` is what the undefined value has reached.
  [[noreturn]] void stop_on_undefined(Mark mark, std::string_view sink) const;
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
  bool is_switch = false;
  // A hash of the levels before it, which do not change while it lasts.
  uint64_t outer = 0;

  bool operator==(const Level&) const = default;
  // Of it and those before it. It is the same in every run of the module.
  uint64_t hash() const;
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
  // The row of the stage's inputs that it reads.
  uint32_t row = 0;
  // Its stage gives the meaning, such as the workgroup or the pixel.
  std::array<uint32_t, 3> place = {};
  uint64_t iterations = 0;
  bool is_helper = false;
  bool is_killed = false;
  bool is_beyond_framebuffer = false;
  bool may_write_shared_outputs = true;
  // Why nothing that it gives is certain.
  Cause taint = Cause::None;
  // The code that an inexact branch has led it into, until the paths join.
  const Region* region = nullptr;
  Cause region_cause = Cause::None;
  // By Domain.
  std::array<Fences, 3> fences;
  // Whether it has done anything, other than meet its workgroup, that could order it after another invocation.
  bool may_have_acquired = false;

  bool is_tainted() const { return taint != Cause::None; }
  // Names the dynamic instance of the operation.
  uint64_t instance_of(const Op& op) const;
  // Runs until it ends or waits.
  void run(const Op* from);
  // Undefined behaviour. A compiler may do such a thing early and never use it, so in its output it gives a poisoned
  // value, with this mark.
  Mark fault(const Op& op, Cause cause, std::string_view what = {}) const;
  // Ends the run if the value is undefined.
  void require(const Op& op, Mark mark, std::string_view role) const {
    if (is_undefined(mark)) stop_on_undefined(op, mark, role);
  }
  // The same, except in a compiler's output, where the result is to be poisoned too.
  bool is_poisoned_by(const Op& op, Mark mark, std::string_view role) const {
    if (is_undefined(mark) && !(machine.speculates() && cause_of(mark) < Cause::NotSupplied)) {
      stop_on_undefined(op, mark, role);
    }
    return is_undefined(mark);
  }

 private:
  [[noreturn]] void stop_on_undefined(const Op& op, Mark mark, std::string_view role) const;
};

}  // namespace morph::run::interpreter
