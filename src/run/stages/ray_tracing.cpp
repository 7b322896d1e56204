#include "base/random.h"
#include "ir/annotations.h"
#include "run/interpreter/real.h"
#include "run/interpreter/stage_run.h"
#include "run/vulkan/harness/companion.h"
#include "run/vulkan/needs.h"

// The six stages, each alone. The ray that a shader is given, and what the shaders that it calls give back, are fixed
// hashes. Each call is an output instead, whose set counts the ray's calls from 1: its integer operands, then its
// floats, then each scalar or vector of the payload or attributes that it passes. The Call of OpReturn holds the number
// of calls and the opcode that ended the shader.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kLaunchSide = 4;
constexpr uint32_t kMostCalls = 256;
// A built-in that the oldest headers that we build with lack.
constexpr Word kHitTriangleVertexPositions = 5335;

void make_up_rays(const Interface& /*interface*/, const Style& style, Inputs& inputs) {
  inputs.groups = {kLaunchSide * style.groups[0], kLaunchSide * style.groups[1], style.groups[2]};
}

Launch launch_rays(const Interface& /*interface*/, const Inputs& inputs) {
  const uint32_t rays = capped_product(inputs.groups);
  return {.input_rows = rays, .output_rows = rays, .reach = inputs.groups};
}

// It leaves out the operands of a call, which a compiler may round differently. They are compared as outputs.
Random modelled(const Invocation& self, Word subject, uint32_t call = 0) {
  return Random(hash_words(std::array{self.row, subject, call}));
}

// Shaders test payloads against 0 and 1, and use their integers as indices.
Cell modelled_cell(Random& random, ScalarKind kind, uint32_t width) {
  if (kind != ScalarKind::Float) return {random.below(kind == ScalarKind::Bool ? 2 : 3)};
  const double eighths = (static_cast<double>(random.between(1, 20)) - 4.5) / 8;
  return Real(random.percent(25) ? 1 : eighths, width).cell(0);
}

BuiltInValue modelled_floats(const Invocation& self, Word subject) {
  Random random = modelled(self, subject);
  BuiltInValue value;
  for (Cell& cell : value) cell = modelled_cell(random, ScalarKind::Float, 32);
  return value;
}

// An invocation's place is its LaunchId.
class RayRun : public StageRun {
 public:
  using StageRun::StageRun;

  bool decode(Decoder& decoder) override {
    const Source& source = decoder.source;
    switch (source.opcode) {
      case spv::OpTraceRayKHR:
      case spv::OpTraceNV:
        // Only these bits of the mask, the offset, the stride and the miss index count.
        return emit_call(decoder, {{0, ~0U}, {1, ~0U}, {2, 0xff}, {3, 0xf}, {4, 0xf}, {5, 0xffff}}, {6, 7, 8, 9},
                         variable_for(decoder, source[10], spv::StorageClassRayPayloadKHR));
      case spv::OpExecuteCallableKHR:
      case spv::OpExecuteCallableNV:
        return emit_call(decoder, {{0, ~0U}}, {}, variable_for(decoder, source[1], spv::StorageClassCallableDataKHR));
      case spv::OpReportIntersectionKHR:
        return emit_call(decoder, {{1, ~0U}}, {0}, hit_attributes());
      case spv::OpIgnoreIntersectionKHR:
      case spv::OpIgnoreIntersectionNV:
      case spv::OpTerminateRayKHR:
      case spv::OpTerminateRayNV:
        decoder.emit(in_stage<RayRun, &RayRun::note_ending>).d = source.opcode;
        emit_end(decoder);
        return true;
      default:
        return false;
    }
  }

  void run(Scheduler& scheduler) override {
    declare_outputs(Output::Row::Invocation);
    const Place& size = launch_.reach;
    for (uint32_t row = 0; row < launch_.output_rows; ++row) {
      calls_made_ = ending_ = 0;
      scheduler.run_alone({row, {row % size[0], row / size[0] % size[1], row / size[0] / size[1]}});
    }
  }

  void collect(Invocation& invocation) override {
    const std::array counts = {Cell{calls_made_}, Cell{ending_}};
    const std::span<const Cell> made(counts.data(), calls_made_ + ending_ != 0 ? counts.size() : 0);
    outputs_.collect_counts({0, spv::OpReturn}, grid(), made, invocation.row, invocation.taint);
    for (const Port& port : machine_.program.outputs) {
      if (port.kind != ScalarKind::Other) collect_payload(invocation, port);
    }
  }

 private:
  struct IntegerOperand {
    // An operand's index, and later its cell.
    uint32_t place = 0;
    Word mask = 0;
  };
  struct Call {
    Word opcode = 0;
    std::vector<IntegerOperand> integers;
    // Cells.
    std::vector<uint32_t> floats;
    std::vector<Port> payload;
  };

  Grid grid() const { return {.rows = launch_.output_rows}; }

  // NVIDIA's instructions name it by its location.
  static Inst variable_for(Decoder& decoder, Id operand, spv::StorageClass storage) {
    if (decoder.module.def(operand).is(spv::OpVariable)) return decoder.module.def(operand);
    const std::optional<uint64_t> location = decoder.known_bits(operand);
    for (const Inst inst : decoder.module.section(Section::Globals)) {
      const Word incoming = storage == spv::StorageClassRayPayloadKHR ? spv::StorageClassIncomingRayPayloadKHR
                                                                      : spv::StorageClassIncomingCallableDataKHR;
      if (!inst.is(spv::OpVariable) || (inst[0] != storage && inst[0] != incoming)) continue;
      if (location && decoration(decoder.module, inst.id(), spv::DecorationLocation) == location) return inst;
    }
    throw Lacking{"the payload"};
  }

  Inst hit_attributes() const {
    const auto holds_them = [](Inst inst) {
      return inst.is(spv::OpVariable) && inst[0] == spv::StorageClassHitAttributeKHR;
    };
    std::vector<Inst> candidates = listed_variables(machine_.program.entry_point);
    if (machine_.module.version() < spirv_version(1, 4))
      candidates = machine_.module.section(Section::Globals).to_vector();
    const auto found = std::ranges::find_if(candidates, holds_them);
    return found != candidates.end() ? *found : Inst();
  }

  bool emit_call(Decoder& decoder, std::vector<IntegerOperand> integers, const Words& floats, Inst payload) {
    const Source& source = decoder.source;
    Call call{source.opcode, std::move(integers)};
    for (IntegerOperand& operand : call.integers) operand.place = decoder.cell_of(source[operand.place]);
    for (const Word operand : floats) {
      const uint32_t first = decoder.cell_of(source[operand]);
      for (uint32_t lane = 0; lane < decoder.shape_of(source[operand]).cells; ++lane)
        call.floats.push_back(first + lane);
    }
    if (payload) call.payload = ports_of(decoder, payload, 0);
    decoder.emit(in_stage<RayRun, &RayRun::make_call>).d = static_cast<uint32_t>(calls_.size());
    calls_.push_back(std::move(call));
    return true;
  }

  void record_call(const Op& op, const Invocation& self, const Call& call) {
    Slot slot{calls_made_, call.opcode};
    const auto record = [&](const Port& like, std::span<const Cell> cells) {
      outputs_.collect_call(slot, grid(), like, cells, self.row, self.taint);
      slot.element += static_cast<uint32_t>(cells.size() * std::max(like.width, 32U) + 127) / 128;
    };
    std::vector<Cell> cells;
    for (const IntegerOperand operand : call.integers) {
      cells.push_back({self.cells[operand.place].bits & operand.mask, 0, merged(self.cells[operand.place].mark)});
    }
    record({.width = 32, .kind = ScalarKind::Unsigned, .origin = op.origin}, cells);
    cells.clear();
    for (const uint32_t cell : call.floats) cells.push_back(self.cells[cell]);
    record({.width = 32, .kind = ScalarKind::Float, .origin = op.origin}, cells);
    for (const Port& port : call.payload) record(port, as_payload({self.cells + port.cell, port.count}));
  }

  // d is the Call.
  void make_call(const Op& op, Invocation& self) {
    const Call& call = calls_[op.d];
    if (++calls_made_ > kMostCalls) machine_.stop(Cause::Limit, op.origin, "too many calls for one ray");
    record_call(op, self, call);
    Random random = modelled(self, call.opcode, calls_made_);
    if (call.opcode == spv::OpReportIntersectionKHR) {
      self.cells[op.result] = {random.below(2)};
      return;
    }
    for (const Port& port : call.payload) {
      if (port.kind == ScalarKind::Other) continue;
      for (Cell& cell : std::span(self.cells + port.cell, port.count))
        cell = modelled_cell(random, port.kind, port.width);
    }
  }

  void note_ending(const Op& op, Invocation& /*self*/) { ending_ = op.d; }

  void collect_payload(const Invocation& self, const Port& port) {
    const std::span<const Cell> cells(self.cells + port.cell, port.count);
    outputs_.collect(port, as_payload(cells), self.row, self.taint);
    for (uint32_t lane = 0; lane < port.count && !self.is_tainted(); ++lane) {
      if (!is_doubtful(cells[lane].mark) && cells[lane].bits == given_cell(port, self.row, lane).bits) {
        outputs_.note_unchanged(port, lane, self.row);
      }
    }
  }

  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override {
    Random random = modelled(self, which);
    // clang-format off
    switch (static_cast<Word>(which)) {
      case spv::BuiltInLaunchIdKHR: return vector_value(self.place);
      case spv::BuiltInLaunchSizeKHR: return vector_value(launch_.reach);
      case spv::BuiltInRayTminKHR: return BuiltInValue{float_cell(random.below(3) / 16.0)};
      case spv::BuiltInHitTNV:
      case spv::BuiltInRayTmaxKHR: return BuiltInValue{float_cell(modelled(self, spv::BuiltInRayTmaxKHR).between(2, 64) / 8.0)};
      case spv::BuiltInHitKindKHR: return vector_value({random.pick({0xfeU, 0xffU, 0U, 1U})});
      case spv::BuiltInIncomingRayFlagsKHR: return vector_value({random.pick({0U, 1U, 2U, 0x14U})});
      case spv::BuiltInCullMaskKHR: return vector_value({random.between(1, 0xff)});
      case spv::BuiltInPrimitiveId:
      case spv::BuiltInInstanceId:
      case spv::BuiltInInstanceCustomIndexKHR:
      case spv::BuiltInRayGeometryIndexKHR: return vector_value({random.below(4)});
      case spv::BuiltInWorldRayOriginKHR:
      case spv::BuiltInWorldRayDirectionKHR:
      case spv::BuiltInObjectRayOriginKHR:
      case spv::BuiltInObjectRayDirectionKHR:
      case spv::BuiltInObjectToWorldKHR:
      case spv::BuiltInWorldToObjectKHR:
      case kHitTriangleVertexPositions: return modelled_floats(self, which);
      default: return StageRun::built_in(self, which);
    }
    // clang-format on
  }

  std::vector<Call> calls_;
  // By the invocation that is running.
  uint32_t calls_made_ = 0;
  Word ending_ = 0;
};

// The tested shader's variable of this class, or nothing.
Inst variable_in(const Interface& tested, spv::StorageClass storage) {
  for (const StageVariable& shared : stage_variables(tested.entry_point)) {
    if (shared.variable[0] == storage) return shared.variable;
  }
  return {};
}

// It is never run, and is there so that a driver which compiles a pipeline as a whole finds the tested shader in use.
void add_calling_generation_shader(const Interface& tested, Harness& harness) {
  const bool calls = tested.stage == spv::ExecutionModelCallableKHR;
  Companion caller(spv::ExecutionModelRayGenerationKHR, tested, harness);
  ShaderWriter& code = caller.code();
  const auto storage = calls ? spv::StorageClassCallableDataKHR : spv::StorageClassRayPayloadKHR;
  const Inst incoming =
      variable_in(tested, calls ? spv::StorageClassIncomingCallableDataKHR : spv::StorageClassIncomingRayPayloadKHR);
  const Id payload = incoming ? caller.counterpart(incoming, storage) : code.variable(storage, code.uint_type());
  const Id zero = code.constant(0);
  if (calls) {
    code.statement(spv::OpExecuteCallableKHR, {zero, payload});
    return caller.finish();
  }
  const Id launch =
      code.load(code.built_in(spv::StorageClassInput, code.vector_of(code.uint_type(), 3), spv::BuiltInLaunchIdKHR));
  const Id address = code.value(spv::OpVectorShuffle, code.vector_of(code.uint_type(), 2), {launch, launch, 0, 1});
  const Id scene = code.value(spv::OpConvertUToAccelerationStructureKHR,
                              code.type(spv::OpTypeAccelerationStructureKHR, {}), {address});
  const Id line = code.value(spv::OpConvertUToF, code.vector_of(code.float_type(), 3), {launch});
  code.statement(spv::OpTraceRayKHR, {scene, zero, code.constant(0xff), zero, zero, zero, line, code.float_constant(0),
                                      line, code.float_constant(100), payload});
  caller.finish();
}

// A triangle's attributes are two floats, and others must come from an intersection shader.
void add_reporting_intersection_shader(const Interface& tested, Harness& harness) {
  const Inst attributes = variable_in(tested, spv::StorageClassHitAttributeKHR);
  uint32_t floats = 0;
  for (const Varying& input : tested.inputs) {
    if (input.variable == attributes)
      floats += input.type.scalar().is_float() && input.type.width() == 32 ? input.type.lanes() : 3;
  }
  if (floats <= 2) return;
  Companion reporter(spv::ExecutionModelIntersectionKHR, tested, harness);
  ShaderWriter& code = reporter.code();
  reporter.counterpart(attributes, spv::StorageClassHitAttributeKHR);
  code.value(spv::OpReportIntersectionKHR, code.bool_type(), {code.float_constant(1), code.constant(0)});
  reporter.finish();
}

void add_callable_shader(const Interface& tested, Harness& harness) {
  Inst data;
  for_each_instruction(tested.entry_point.module(), [&](Inst inst) {
    if (inst.is(spv::OpExecuteCallableKHR)) data = inst.def(1);
  });
  if (!data || tested.stage == spv::ExecutionModelCallableKHR) return;
  Companion callable(spv::ExecutionModelCallableKHR, tested, harness);
  callable.counterpart(data, spv::StorageClassIncomingCallableDataKHR);
  callable.finish();
}

void harness_ray_stage(const Interface& interface, Harness& harness) {
  harness.pipeline = Harness::Pipeline::Rays;
  add_callable_shader(interface, harness);
  if (interface.stage == spv::ExecutionModelRayGenerationKHR) return;
  add_calling_generation_shader(interface, harness);
  add_reporting_intersection_shader(interface, harness);
}

constexpr Stage ray_stage(spv::ExecutionModel model, std::string_view name) {
  return {.model = model,
          .name = name,
          .is_modelled = true,
          .make_up_launch = make_up_rays,
          .launch = launch_rays,
          .interpret = make_run<RayRun>,
          .harness = harness_ray_stage};
}

}  // namespace
}  // namespace morph::run::interpreter

const std::array<morph::run::Stage, 6> morph::run::kRayTracingStages = {
    interpreter::ray_stage(spv::ExecutionModelRayGenerationKHR, "ray generation"),
    interpreter::ray_stage(spv::ExecutionModelIntersectionKHR, "intersection"),
    interpreter::ray_stage(spv::ExecutionModelAnyHitKHR, "any-hit"),
    interpreter::ray_stage(spv::ExecutionModelClosestHitKHR, "closest-hit"),
    interpreter::ray_stage(spv::ExecutionModelMissKHR, "miss"),
    interpreter::ray_stage(spv::ExecutionModelCallableKHR, "callable"),
};
