#include <spirv/unified1/GLSL.std.450.h>

#include "ir/annotations.h"
#include "run/interpreter/real.h"
#include "run/interpreter/stage_run.h"
#include "run/interpreter/uniformity.h"
#include "run/vulkan/harness/companion.h"
#include "run/vulkan/supplies.h"

// One triangle or point covers the framebuffer, quad by quad. An invocation's place is its pixel.
namespace morph::run::interpreter {
namespace {

constexpr double kTriangleDepth = 0.5;
// A survey also shades the pixels that fill up a tile of this side, as lavapipe does.
constexpr uint32_t kTileSide = 4;
// Vulkan promises four bits for an interpolation offset, and for the place of a point within a pixel.
constexpr double kPixelMargin = 1.0 / 16;

using Corners = std::array<double, 3>;

void make_up_primitive(const Interface& interface, const Style& /*style*/, Inputs& inputs) {
  inputs.draws_point = std::ranges::any_of(listed_variables(interface.entry_point), [](Inst variable) {
    return decoration(variable.module(), variable.id(), spv::DecorationBuiltIn) == spv::BuiltInPointCoord;
  });
}

Launch launch_pixels(const Interface& /*interface*/, const Inputs& inputs) {
  return {.input_vertices = 3,
          .output_rows = inputs.size,
          .output_vertices = inputs.size,
          .reach = {inputs.size, inputs.size, 1}};
}

class FragmentRun : public StageRun {
 public:
  using StageRun::StageRun;

  bool decode(Decoder& decoder) override {
    Source& source = decoder.source;
    if (source.opcode != spv::OpExtInst || source[1] != GLSLstd450InterpolateAtOffset ||
        decoder.module.instruction_set(source[0]) != InstructionSet::Glsl) {
      return false;
    }
    source.operands.erase(source.operands.begin(), source.operands.begin() + 2);
    decoder.emit(in_stage<FragmentRun, &FragmentRun::interpolate_at_offset>, 2).variant =
        decoder.shape_of(source[1]).width;
    return true;
  }

  void run(Scheduler& scheduler) override {
    declare_outputs(Output::Row::Instance);
    const uint32_t side = machine_.is_survey ? (size() + kTileSide - 1) / kTileSide * kTileSide : size();
    for (uint32_t y = 0; y < side; y += 2) {
      for (uint32_t x = 0; x < side; x += 2) run_quad(scheduler, x, y);
    }
    find_divergent_instances(machine_, ((side + 1) / 2) * ((side + 1) / 2));
  }

  void collect(Invocation& invocation) override {
    if (invocation.is_beyond_framebuffer) return;
    const size_t item = size_t{invocation.place[1]} * size() + invocation.place[0];
    const bool has_ended = invocation.is_killed || invocation.is_helper;
    const bool is_discarded = has_ended || is_masked_out(invocation);
    if (is_discarded) outputs_.discard(item, invocation.taint);
    for (const Port& port : machine_.program.outputs) {
      if (is_discarded && (has_ended || port.built_in != spv::BuiltInSampleMask)) continue;
      Cell* cells = invocation.cells + port.cell;
      if (port.built_in == spv::BuiltInFragDepth) *cells = stored_depth(*cells);
      outputs_.collect(port, {cells, port.count}, item, invocation.taint);
    }
  }

 private:
  uint32_t size() const { return machine_.inputs.size; }

  // Pixels beyond the framebuffer run, as helpers, only in a survey or if the others wait for them.
  void run_quad(Scheduler& scheduler, uint32_t x, uint32_t y) const {
    for (const bool is_beyond : {false, true}) {
      for (uint32_t lane = 0; lane < 4 && (!is_beyond || scheduler.has_waiting() || machine_.is_survey); ++lane) {
        const Place pixel = {x + lane % 2, y + lane / 2, 0};
        if ((std::max(pixel[0], pixel[1]) >= size()) == is_beyond) scheduler.launch({0, pixel, lane, is_beyond});
      }
    }
    scheduler.finish();
  }

  // The triangle's other two corners are twice the framebuffer's size away from the first.
  Real interpolated(const Invocation& self, const Corners& corners, uint32_t width, double right = 0,
                    double down = 0) const {
    if (machine_.inputs.draws_point || (corners[0] == corners[1] && corners[0] == corners[2]))
      return {corners[0], width};
    const double side = 2.0 * size();
    const double value = corners[0] + (corners[1] - corners[0]) * (self.place[0] + 0.5 + right) / side +
                         (corners[2] - corners[0]) * (self.place[1] + 0.5 + down) / side;
    // Vulkan gives no precision for interpolation. This allows for twelve good bits.
    const double largest = std::max({std::abs(corners[0]), std::abs(corners[1]), std::abs(corners[2])});
    return Real(value, width).with_error(largest * (width == 16 ? 0x1p-9 : 0x1p-12));
  }

  static bool is_interpolated(const Port& port) {
    return port.kind == ScalarKind::Float && port.width != 64 && !port.is_flat && port.rate != Rate::Vertex;
  }

  Corners corners_of(const Port& port, uint32_t lane) const {
    Port wide = port;
    wide.width = 32;
    Corners corners;
    for (uint32_t corner = 0; corner < corners.size(); ++corner) {
      const Cell cell = given_cell(wide, corner, lane);
      corners[corner] = is_undefined(cell.mark) && corner != 0 ? corners[0] : Real(cell, 32).value;
    }
    return corners;
  }

  Cell input_cell(const Invocation& self, const Port& port, uint32_t item, uint32_t lane) const override {
    const Cell given = StageRun::input_cell(self, port, item, lane);
    // The order in which a driver draws the corners is its own.
    if (port.rate == Rate::Vertex) return depending_on(given, on_device_only());
    if (is_undefined(given.mark) || !is_interpolated(port)) return given;
    return interpolated(self, corners_of(port, lane), port.width).cell(0);
  }

  Mark on_device_only() const { return inexact_unless(machine_.consult_device().is_interpreter, Cause::Device); }

  Cell at_offset(const Op& op, const Invocation& self, uint32_t cell) const {
    const std::vector<Port>& ports = machine_.program.inputs;
    const auto port = std::ranges::find_if(ports, [&](const Port& at) { return cell - at.cell < at.count; });
    if (port == ports.end() || port->built_in != spv::BuiltInMax)
      return {0, 0, undefined_mark(Cause::NotModelled, op.origin)};
    if (!is_interpolated(*port) || is_undefined(self.cells[cell].mark)) return self.cells[cell];
    const Real right(self.cells[op.b], op.variant);
    const Real down(self.cells[op.b + 1], op.variant);
    const Corners corners = corners_of(*port, cell - port->cell);
    const Real value = interpolated(self, corners, op.width, right.value, down.value).involving(right).involving(down);
    const double slope = (std::abs(corners[1] - corners[0]) + std::abs(corners[2] - corners[0])) / (2.0 * size());
    const double drift = slope * (std::max(right.error, down.error) + kPixelMargin);
    // A device need not reach beyond the pixel.
    const bool is_near = std::min(right.low(), down.low()) >= -0.5 && std::max(right.high(), down.high()) < 0.5;
    return value.with_error(drift + value.span * 0x1p-12).depending_on(is_near ? 0 : on_device_only()).cell(op.origin);
  }

  // The variant is the offset's width.
  void interpolate_at_offset(const Op& op, Invocation& self) {
    const Cell pointer = self.cells[op.a];
    const bool is_poisoned = self.is_poisoned_by(op, pointer.mark, "an address");
    for (uint32_t lane = 0; lane < op.count; ++lane) {
      const Cell value = is_poisoned ? Cell() : at_offset(op, self, offset_of(pointer.bits) + lane);
      self.cells[op.result + lane] = depending_on(value, pointer.mark);
    }
  }

  Cell point_coordinate(uint32_t pixel) const {
    const double error = machine_.consult_device().is_interpreter ? 0x1p-16 : kPixelMargin / size() + 0x1p-12;
    const Real coordinate = Real((pixel + 0.5) / size(), 32).with_error(error);
    return coordinate.depending_on(machine_.inputs.draws_point ? 0 : on_device_only()).cell(0);
  }

  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override {
    const Place& place = self.place;
    const auto weight = [&](const Corners& corners) { return interpolated(self, corners, 32).cell(0); };
    // clang-format off
    switch (which) {
      case spv::BuiltInFragCoord:
        return BuiltInValue{float_cell(place[0] + 0.5), float_cell(place[1] + 0.5), float_cell(kTriangleDepth), float_cell(1)};
      case spv::BuiltInPointCoord: return BuiltInValue{point_coordinate(place[0]), point_coordinate(place[1])};
      case spv::BuiltInSamplePosition: return BuiltInValue{float_cell(0.5), float_cell(0.5)};
      case spv::BuiltInBaryCoordKHR:
      case spv::BuiltInBaryCoordNoPerspKHR: return BuiltInValue{weight({1, 0, 0}), weight({0, 1, 0}), weight({0, 0, 1})};
      case spv::BuiltInHelperInvocation: return vector_value({self.is_helper ? 1U : 0U});
      case spv::BuiltInSampleMask: return vector_value({self.is_helper ? 0U : 1U});
      case spv::BuiltInFrontFacing: return vector_value({1});
      case spv::BuiltInPrimitiveId:
      case spv::BuiltInLayer:
      case spv::BuiltInViewportIndex:
      case spv::BuiltInSampleId:
      case spv::BuiltInShadingRateKHR: return BuiltInValue{};
      default: return StageRun::built_in(self, which);
    }
    // clang-format on
  }

  bool is_masked_out(Invocation& invocation) const {
    const std::vector<Port>& ports = machine_.program.outputs;
    const auto port = std::ranges::find(ports, spv::BuiltInSampleMask, &Port::built_in);
    if (port == ports.end()) return false;
    const Cell& mask = invocation.cells[port->cell];
    if (is_doubtful(mask.mark)) invocation.taint = is_inexact(mask.mark) ? cause_of(merged(mask.mark)) : Cause::Device;
    return !is_undefined(mask.mark) && (mask.bits & 1) == 0;
  }

  // An attachment holds no depth outside 0 to 1, nor one that breaks the shader's promise about the triangle's.
  Cell stored_depth(const Cell& cell) const {
    const auto promises = [&](spv::ExecutionMode mode) { return machine_.program.modes.contains(mode); };
    const bool is_unchanged = promises(spv::ExecutionModeDepthUnchanged);
    const double least = is_unchanged || promises(spv::ExecutionModeDepthGreater) ? kTriangleDepth : 0;
    const double most = is_unchanged || promises(spv::ExecutionModeDepthLess) ? kTriangleDepth : 1;
    const Real depth(cell, 32);
    if (depth.low() >= least && depth.high() <= most) return cell;
    return depending_on(cell, on_device_only());
  }
};

}  // namespace
}  // namespace morph::run::interpreter

namespace morph::run {
namespace {

// Corners 1 and 2 change places to make the triangle counter-clockwise.
void harness_fragment(const Interface& interface, Harness& harness) {
  const Inputs& inputs = harness.inputs;
  harness.draw(inputs.draws_point ? Harness::Topology::Points : Harness::Topology::Triangles,
               inputs.draws_point ? 1 : 3);
  Companion cover(spv::ExecutionModelVertex, interface, harness);
  ShaderWriter& code = cover.code();
  const Id vertex = cover.input(spv::BuiltInVertexIndex);
  const Id at_first = code.equals(vertex, 0);
  const Id at_second = code.equals(vertex, 2);
  const auto choose = [&](const std::array<Word, 3>& corners) {
    const Ids values = {code.constant(corners[0]), code.constant(corners[1]), code.constant(corners[2])};
    return code.select(at_first, values[0], code.select(at_second, values[1], values[2]));
  };
  const float first = inputs.draws_point ? 0 : -1;
  Ids position;
  for (const auto& axis :
       {std::array{first, 3.0F, -1.0F}, {first, -1.0F, 3.0F}, {0.5F, 0.5F, 0.5F}, {1.0F, 1.0F, 1.0F}}) {
    position.push_back(code.cast(choose(std::bit_cast<std::array<Word, 3>>(axis)), code.float_type()));
  }
  cover.write_position(position);
  if (inputs.draws_point) {
    const Id size = code.built_in(spv::StorageClassOutput, code.float_type(), spv::BuiltInPointSize);
    code.store(size, code.float_constant(static_cast<float>(inputs.size)));
  }
  for (const Rate rate : {Rate::Invocation, Rate::Vertex}) {
    cover.write_inputs(rate, [&](const Varying& /*input*/, uint32_t word) {
      const std::vector<LocationValue>& corners = values_at_location(inputs, word / 4, 3);
      return choose({corners[0][word % 4], corners[1][word % 4], corners[2][word % 4]});
    });
  }
  cover.finish();
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kFragmentStage = {
    .model = spv::ExecutionModelFragment,
    .name = "fragment",
    .is_preferred = true,
    .repeats_invocations = true,
    .make_up_launch = interpreter::make_up_primitive,
    .launch = interpreter::launch_pixels,
    .interpret = interpreter::make_run<interpreter::FragmentRun>,
    .harness = harness_fragment,
};
