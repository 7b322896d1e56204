#pragma once

#include <vector>

#include "run/inputs/style.h"
#include "run/interface/interface.h"

// The patches that both tessellation stages are given, and how they are divided.
namespace morph::run {

void make_up_patches(const Interface& interface, const Style& style, Inputs& inputs);

struct Tessellation {
  // Triangles with equal spacing, where an evaluation shader leaves these to the control shader.
  spv::ExecutionMode domain = spv::ExecutionModeTriangles;
  spv::ExecutionMode spacing = spv::ExecutionModeSpacingEqual;
  // Every outer and inner level of every patch. The spacing leaves it as it is.
  uint32_t level = 4;
  // The TessCoord of each vertex, in the order of a row of outputs. No two are within 1/16 in both u and v.
  std::vector<std::array<double, 3>> points;
};

// For an evaluation shader.
Tessellation tessellation_of(Inst entry_point);

class Companion;
// Gives the other tessellation stage every mode that a pipeline needs, in agreement with the tested one.
void declare_tessellation(Inst tested, uint32_t output_vertices, Companion& other);

}  // namespace morph::run
