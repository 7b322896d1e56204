#pragma once

#include "invent/stages/stage.h"

// What the files of the stages share.
namespace morph::invent {

// Every device has sixteen, and observing takes four.
constexpr uint32_t kSpareLocations = 10;

extern const StageRow kComputeRow, kFragmentRow, kVertexRow, kGeometryRow, kControlRow, kEvaluationRow, kTaskRow,
    kMeshRow;
// In the order of Stage.
extern const std::array<StageRow, 6> kRayRows;

// One lane of it, or the whole of a scalar, loaded anew.
Id built_in_lane(Program& program, spv::BuiltIn built_in, Word lane = 0);
// A scalar built-in as an unsigned integer.
Id built_in_word(Program& program, spv::BuiltIn built_in);
// major * length + minor.
Id number_in_rows(Program& program, Id major, Word length, Id minor);

// A 32-bit scalar or vector.
const Type* draw_location_type(Program& program);
run::LocationValue location_value(const Number* numbers, const Type* type);
Variable* input_variable(Program& program, const Value& held, spv::Decoration decoration, Word operand);
// An input with an item for each vertex, of which each invocation reads its own.
Variable* arrayed_input(Program& program, const Value& held, uint32_t location);
const Type* array_of(Program& program, const Type* type, uint32_t count);
Id output_variable(Program& program, const Type* type, spv::Decoration decoration, Word operand);
// A pointer to an item of an array in this storage class.
Id item_of(Program& program, spv::StorageClass storage, Id array, const Type* item, Id index);

void declare_mode(Program& program, spv::ExecutionMode mode, const Words& operands = {});
// An output that an early return leaves at 1. Gives its variable.
Id write_built_in(Program& program, spv::BuiltIn built_in, const Type* type, const Range& range);
// Counts one more for each time that the code runs. False, with nothing counted, if an invocation would pass `most`.
bool count_call(Program& program, uint32_t most);

}  // namespace morph::invent
