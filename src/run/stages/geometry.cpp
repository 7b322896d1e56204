#include "run/interpreter/stage_run.h"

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

const morph::run::Stage morph::run::kGeometryStage = {
    .model = spv::ExecutionModelGeometry,
    .name = "geometry",
    .repeats_invocations = true,
    .has_arrayed_inputs = true,
    .make_up_launch = interpreter::make_up_primitives,
    .launch = interpreter::launch_primitives,
    .interpret = interpreter::make_run<interpreter::GeometryRun>,
};
