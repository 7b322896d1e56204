#pragma once

#include <optional>
#include <vector>

#include "run/comparison/outcome.h"
#include "run/interface/interface.h"

// What a driver is given to test one shader: that shader, the other stages of its pipeline, and the work to launch.
// Each Stage fills it in with the parts in this folder.
namespace morph::run {

enum class HarnessUse : uint8_t {
  Run,
  Compile,
  // Work is launched, but the shader's own code is never entered. A software driver compiles only then.
  Idle,
};

struct Harness {
  enum class Pipeline : uint8_t { Compute, Draw, Mesh, Rays };
  enum class Topology : uint8_t { Points, Lines, Triangles, LinesWithAdjacency, TrianglesWithAdjacency, Patches };
  struct CapturedOutput {
    // Its bytes have the right size.
    Output output;
    // In words of the buffer.
    uint32_t start = 0;
  };

  // With any code that captures its outputs.
  Module module;
  Inputs inputs;
  HarnessUse use = HarnessUse::Run;

  Pipeline pipeline = Pipeline::Compute;
  // Each has one entry point, called "main".
  std::vector<Words> companions;
  // For Draw.
  Topology topology = Topology::Points;
  uint32_t patch_size = 0;
  uint32_t vertex_count = 0;
  uint32_t instance_count = 1;
  // For Compute and Mesh.
  std::array<uint32_t, 3> groups = {1, 1, 1};

  // A storage buffer among `inputs`, for what companions read and the shader's outputs.
  std::optional<Slot> buffer;
  std::vector<CapturedOutput> captured;

  // Those of the inputs. A software driver compiles even for none, so an idle run has none.
  void launch_groups(Pipeline sort) {
    pipeline = sort;
    groups = inputs.groups;
    if (use == HarnessUse::Idle) groups[0] = 0;
  }
  void draw(Topology shape, uint32_t vertices) {
    pipeline = Pipeline::Draw;
    topology = shape;
    vertex_count = vertices;
    patch_size = shape == Topology::Patches ? inputs.patch_size : 0;
  }
  // Makes the buffer if there is none. Its first word stays zero in an idle run.
  Slot buffer_slot();
  // Gives the word at which they start.
  uint32_t add_to_buffer(std::span<const uint8_t> bytes);
};

// Throws Error for a stage or an interface that we cannot make a pipeline for.
Harness make_harness(const Module& module, const Inputs& inputs, HarnessUse use = HarnessUse::Run);

// Replaces the harness's buffer among `outputs` with what it holds.
void unpack_captured(const Harness& harness, std::vector<Output>& outputs);

}  // namespace morph::run
