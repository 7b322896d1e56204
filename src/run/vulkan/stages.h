#pragma once

#include <vector>

#include "run/comparison/outcome.h"
#include "run/interface/interface.h"

// The vertex shaders that a graphics pipeline needs around the shader under test.
namespace morph::run {

// Draws the triangle of Inputs from vertices 0 to 2, with the values of the fragment shader's inputs built in. The
// triangle is counter-clockwise.
Words covering_vertex_shader(const Interface& fragment, const Inputs& inputs);

// Not every driver has transform feedback, so a vertex shader is given a new entry point that calls the old one and
// then copies its outputs to a storage buffer. It does nothing for vertices from inputs.vertex_count on.
struct CapturedVertexShader {
  Module module;
  // With that buffer, zeroed.
  Inputs inputs;
  Slot buffer;
  // In the order in which they lie in the buffer. Their bytes have the right size.
  std::vector<Output> outputs;
};

CapturedVertexShader capture_vertex_outputs(const Module& module, const Inputs& inputs);

// Replaces the buffer among `outputs` with what it holds.
void unpack_captured(const CapturedVertexShader& shader, std::vector<Output>& outputs);

}  // namespace morph::run
