#include "run/interpreter/stage_run.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/harness/companion.h"

// A row of outputs is one invocation of one primitive, and holds its vertices in the order that it emits them. For
// each, a Call of OpEmitVertex holds its place in its strip, from 1, and its stream. It holds zeros where there is no
// vertex.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kMostStreams = 4;

uint32_t vertices_of_primitive(Inst entry_point) {
  for (const auto& [mode, count] : {std::pair(spv::ExecutionModeInputLines, 2U),
                                    {spv::ExecutionModeTriangles, 3U},
                                    {spv::ExecutionModeInputLinesAdjacency, 4U},
                                    {spv::ExecutionModeInputTrianglesAdjacency, 6U}}) {
    if (execution_mode(entry_point, mode)) return count;
  }
  return 1;
}

void make_up_primitives(const Interface& /*interface*/, const Style& style, Inputs& inputs) {
  inputs.primitive_count *= style.instances;
}

Launch launch_primitives(const Interface& interface, const Inputs& inputs) {
  const Inst entry_point = interface.entry_point;
  const uint32_t invocations = execution_mode(entry_point, spv::ExecutionModeInvocations).value_or(1);
  const uint32_t rows = capped_product(inputs.primitive_count, std::max(invocations, 1U));
  return {.input_rows = inputs.primitive_count,
          .input_vertices = vertices_of_primitive(entry_point),
          .output_rows = rows,
          .output_vertices = execution_mode(entry_point, spv::ExecutionModeOutputVertices).value_or(0),
          .reach = {rows, 1, 1}};
}

// An invocation's place is its row of outputs and its InvocationId.
class GeometryRun : public StageRun {
 public:
  using StageRun::StageRun;

  bool decode(Decoder& decoder) override {
    const Word opcode = decoder.source.opcode;
    const bool emits = is_one_of(opcode, {spv::OpEmitVertex, spv::OpEmitStreamVertex});
    if (!emits && !is_one_of(opcode, {spv::OpEndPrimitive, spv::OpEndStreamPrimitive})) return false;
    const uint64_t stream = decoder.source[0] != 0 ? decoder.known_bits(decoder.source[0]).value_or(kMostStreams) : 0;
    if (stream >= kMostStreams) throw Lacking{"this many streams"};
    decoder
        .emit(emits ? in_stage<GeometryRun, &GeometryRun::emit_vertex> : in_stage<GeometryRun, &GeometryRun::end_strip>)
        .d = offset_of(stream);
    return true;
  }

  void run(Scheduler& scheduler) override {
    declare_outputs(Output::Row::Invocation);
    for (uint32_t row = 0; row < launch_.output_rows; ++row) {
      const uint32_t invocations = launch_.output_rows / launch_.input_rows;
      emitted_ = 0;
      strip_lengths_ = {};
      scheduler.run_alone({row / invocations, {row, row % invocations}});
    }
  }

  void collect(Invocation& invocation) override {
    while (emitted_ < launch_.output_vertices) record_vertex(invocation, {});
  }

 private:
  std::optional<BuiltInValue> built_in(const Invocation& self, spv::BuiltIn which) const override {
    if (which == spv::BuiltInPrimitiveId) return vector_value({self.row});
    if (which == spv::BuiltInInvocationId) return vector_value({self.place[1]});
    return StageRun::built_in(self, which);
  }

  size_t next_item(const Invocation& self) const { return size_t{self.place[0]} * launch_.output_vertices + emitted_; }

  void record_vertex(const Invocation& self, std::span<const Cell> call) {
    const Grid grid{launch_.output_vertices, launch_.output_rows, Output::Item::Vertex};
    outputs_.collect_counts({0, spv::OpEmitVertex}, grid, call, next_item(self), self.taint);
    ++emitted_;
  }

  // For both, d is the stream.
  void emit_vertex(const Op& op, Invocation& self) {
    if (emitted_ == launch_.output_vertices) machine_.stop(Cause::Index, op.origin, "more vertices than are declared");
    collect_outputs(self, next_item(self));
    record_vertex(self, std::array{Cell{++strip_lengths_[op.d]}, Cell{op.d}});
    for (const Port& port : machine_.program.outputs) {
      std::fill_n(self.cells + port.cell, port.count, Cell{0, 0, undefined_mark(Cause::Unwritten, port.origin)});
    }
  }

  void end_strip(const Op& op, Invocation& /*self*/) { strip_lengths_[op.d] = 0; }

  // By the invocation that is running.
  uint32_t emitted_ = 0;
  std::array<uint32_t, kMostStreams> strip_lengths_ = {};
};

}  // namespace
}  // namespace morph::run::interpreter

namespace morph::run {
namespace {

Harness::Topology topology_of(uint32_t vertices) {
  using enum Harness::Topology;
  constexpr std::array kByVertices = {Points, Lines, Triangles, LinesWithAdjacency};
  return vertices <= kByVertices.size() ? kByVertices.at(vertices - 1) : TrianglesWithAdjacency;
}

// It takes the stream. `strips` holds the length of each stream's strip.
Id write_vertex_recorder(Capture& capture, Id strips) {
  ShaderWriter& code = capture.code();
  const Launch& launch = capture.launch();
  const uint32_t calls = capture.add_call(spv::OpEmitVertex, Output::Item::Vertex);
  const Id counter = code.variable(spv::StorageClassPrivate, code.uint_type(), code.constant(0));
  const Function recorder = code.begin_function(1);
  const Id stream = recorder.parameters()[0].id();
  const Id emitted = code.load(counter);
  code.when(code.value(spv::OpULessThan, code.bool_type(), {emitted, code.constant(launch.output_vertices)}), [&] {
    Id row = code.times(capture.input(spv::BuiltInPrimitiveId), launch.output_rows / launch.input_rows);
    row = code.sum(row, capture.input(spv::BuiltInInvocationId));
    const Id item = code.sum(code.times(row, launch.output_vertices), emitted);
    const Id strip = code.pointer_into(strips, stream, {}, code.uint_type());
    const Id place = code.next(code.load(strip));
    code.store(strip, place);
    code.store(counter, code.next(emitted));
    capture.store_words(calls, item, {place, stream});
    capture.copy_outputs(Rate::Invocation, item);
  });
  code.statement(spv::OpReturn);
  return recorder.id();
}

void harness_geometry(const Interface& interface, Harness& harness) {
  Capture capture(harness, Output::Row::Invocation);
  ShaderWriter& code = capture.code();
  const Id lengths = code.array_of(code.uint_type(), interpreter::kMostStreams);
  const Id strips = code.variable(spv::StorageClassPrivate, lengths, code.zero_of(lengths));
  const Id recorder = write_vertex_recorder(capture, strips);
  const auto size_point = [&] {
    if (execution_mode(interface.entry_point, spv::ExecutionModeOutputPoints)) capture.write_point_size();
  };
  const auto stream_of = [&](Inst inst) { return inst.size() != 0 ? code.as_uint(inst[0]) : code.constant(0); };
  for (const Inst emit : capture.instructions({spv::OpEmitVertex, spv::OpEmitStreamVertex})) {
    code.move_before(emit);
    code.call(recorder, {stream_of(emit)});
    code.move_after(emit);
    size_point();
  }
  for (const Inst end : capture.instructions({spv::OpEndPrimitive, spv::OpEndStreamPrimitive})) {
    code.move_before(end);
    const Id strip = code.pointer_into(strips, stream_of(end), {}, code.uint_type());
    code.store(strip, code.constant(0));
  }
  capture.wrap(size_point, [] {});
  capture.finish();
  add_feeding_vertex_shader(interface, harness, topology_of(capture.launch().input_vertices));
  add_reading_fragment_shader(interface, harness);
}

}  // namespace
}  // namespace morph::run

const morph::run::Stage morph::run::kGeometryStage = {
    .model = spv::ExecutionModelGeometry,
    .name = "geometry",
    .repeats_invocations = true,
    .has_arrayed_inputs = true,
    .make_up_launch = interpreter::make_up_primitives,
    .launch = interpreter::launch_primitives,
    .interpret = interpreter::make_run<interpreter::GeometryRun>,
    .harness = harness_geometry,
};
