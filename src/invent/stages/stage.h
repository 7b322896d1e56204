#pragma once

#include "invent/program.h"

// The entry point, its invocations, and its inputs and outputs besides buffers and images.
namespace morph::invent {

// A fragment shader covers this many pixels each way: whole quads, and whole blocks of a software rasteriser.
constexpr uint32_t kFramebufferSide = 4;

struct StageRow {
  // Where its results go. With Copies they wait in private variables until the shader ends.
  enum class Outputs : uint8_t { Buffers, Locations, Copies };

  std::string_view name;
  std::string_view suffix;
  spv::ExecutionModel model;
  uint32_t weight = 0;
  std::optional<Feature> feature;
  Outputs outputs = Outputs::Buffers;
  // Sets the launch, and as the local size the invocations of one workgroup, primitive or patch. Gives their total.
  uint32_t (*launch)(Program&) = nullptr;
  // As row_index.
  Id (*number)(Program&, Variable::Row) = nullptr;
  // These may be null. A statement that only this stage has.
  bool (*add_statement)(Program&) = nullptr;
  // At the end of the entry point, before the last values are observed. It also declares the execution modes.
  void (*write_built_ins)(Program&) = nullptr;
  // After that, in place of the return. Every invocation must reach it.
  void (*end)(Program&) = nullptr;
};

const StageRow& row_of(Stage stage);
Word least_version_of(Stage stage);
inline bool writes_buffers(const Program& program) {
  return row_of(program.policy.stage).outputs == StageRow::Outputs::Buffers;
}
inline bool has_workgroups(const Program& program) {
  return program.is(Stage::Compute) || program.is(Stage::Task) || program.is(Stage::Mesh);
}

void begin_stage(Program& program);
// The invocation's number, or its number within the workgroup, primitive or patch, as a 32-bit unsigned integer.
Id row_index(Program& program, Variable::Row row);

// A statement that reads a built-in.
bool add_built_in(Program& program);
// Null unless the stage takes vertices, the value suits a location, and one is left.
Variable* add_vertex_attribute(Program& program, const Value& held);

// A place among the outputs that starts as zero, for a type that fits in a buffer or is a 32-bit scalar or vector.
Variable* add_output(Program& program, const Type* type);
// Whether there is such a place to spare, besides those that observing needs.
bool has_output_for(const Program& program, const Type* type);

void declare_entry_point(Program& program);

}  // namespace morph::invent
