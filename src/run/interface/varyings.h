#pragma once

#include <optional>
#include <vector>

#include "ir/module.h"
#include "run/interface/specialisation.h"

// The values that pass from one stage to the next.
namespace morph::run {

// What a variable has one value for.
enum class Rate : uint8_t {
  Invocation,
  // For these two it is an array, with an item for each.
  Vertex,
  Primitive,
  // A patch, or for a payload a workgroup or a ray.
  Row,
};

// A scalar or vector among a stage's inputs or outputs.
struct Varying {
  Inst variable;
  // From the variable's pointee, or from one item of it if it is arrayed.
  Words path;
  Type type;
  uint32_t location = 0;
  uint32_t component = 0;
  Rate rate = Rate::Invocation;
  spv::BuiltIn built_in = spv::BuiltInMax;

  bool is_arrayed() const { return rate == Rate::Vertex || rate == Rate::Primitive; }
  // Where a lane starts, in 32-bit components counted from location 0.
  uint32_t first_word(uint32_t lane) const { return location * 4 + component + lane * (type.width() == 64 ? 2 : 1); }
};

// A variable that an entry point shares with the stage before it or after it.
struct StageVariable {
  Inst variable;
  bool is_input = false;
  bool is_output = false;
  Rate rate = Rate::Invocation;
  // For a payload or hit attributes, whose Location decorations mean something else.
  std::optional<uint32_t> first_location;
};

// For an entry point that has a Stage.
std::vector<StageVariable> stage_variables(Inst entry_point);

// Throws Error if there are too many.
void add_varyings(const StageVariable& shared, const Specialisations& specialisations, std::vector<Varying>& varyings);

// Position, PointSize, ClipDistance or CullDistance.
bool is_vertex_built_in(Word built_in);

}  // namespace morph::run
