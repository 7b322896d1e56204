#include "run/stages/tessellator.h"

#include "run/stages/stage.h"
#include "run/vulkan/harness/companion.h"

namespace morph::run {
namespace {

constexpr uint32_t kLargestPatch = 32;

// Concentric triangles, each with two segments fewer on an edge than the one around it.
void add_rings(Tessellation& tessellation) {
  const uint32_t level = tessellation.level;
  for (uint32_t ring = 0; 2 * ring <= level; ++ring) {
    const uint32_t segments = level - 2 * ring;
    const double inset = 2.0 * ring / (3.0 * level);
    if (segments == 0) tessellation.points.push_back({inset, inset, inset});
    for (uint32_t step = 0; step < 3 * segments; ++step) {
      std::array<double, 3> point = {inset, inset, inset};
      const uint32_t corner = step / segments;
      point[corner] += static_cast<double>(segments - step % segments) / level;
      point[(corner + 1) % 3] += static_cast<double>(step % segments) / level;
      tessellation.points.push_back(point);
    }
  }
}

// There is no isoline at v = 1.
void add_grid(Tessellation& tessellation) {
  const uint32_t level = tessellation.level;
  const uint32_t lines = tessellation.domain == spv::ExecutionModeIsolines ? level : level + 1;
  for (uint32_t v = 0; v < lines; ++v) {
    for (uint32_t u = 0; u <= level; ++u) {
      tessellation.points.push_back({static_cast<double>(u) / level, static_cast<double>(v) / level, 0});
    }
  }
}

}  // namespace

// GLSL declares its arrays at the largest size whatever the patch, and other languages at the size that they read.
void make_up_patches(const Interface& interface, const Style& style, Inputs& inputs) {
  inputs.primitive_count *= style.instances;
  Word size = execution_mode(interface.entry_point, spv::ExecutionModeOutputVertices).value_or(0);
  for (const Varying& input : interface.inputs) {
    const uint32_t declared = input.is_arrayed() ? input.variable.type().pointee().part_count() : 0;
    if (declared < kLargestPatch) size = std::max(size, declared);
  }
  inputs.patch_size = std::clamp(size, inputs.patch_size, kLargestPatch);
}

Tessellation tessellation_of(Inst entry_point) {
  Tessellation tessellation;
  for (const spv::ExecutionMode mode : {spv::ExecutionModeQuads, spv::ExecutionModeIsolines}) {
    if (execution_mode(entry_point, mode)) tessellation.domain = mode;
  }
  for (const spv::ExecutionMode mode :
       {spv::ExecutionModeSpacingFractionalEven, spv::ExecutionModeSpacingFractionalOdd}) {
    if (execution_mode(entry_point, mode)) tessellation.spacing = mode;
  }
  if (tessellation.spacing == spv::ExecutionModeSpacingFractionalOdd) tessellation.level = 3;
  tessellation.domain == spv::ExecutionModeTriangles ? add_rings(tessellation) : add_grid(tessellation);
  return tessellation;
}

void declare_tessellation(Inst tested, uint32_t output_vertices, Companion& other) {
  const Tessellation tessellation = tessellation_of(tested);
  other.mode(spv::ExecutionModeOutputVertices, {output_vertices});
  other.mode(tessellation.domain);
  other.mode(tessellation.spacing);
  const bool is_clockwise = execution_mode(tested, spv::ExecutionModeVertexOrderCw).has_value();
  other.mode(is_clockwise ? spv::ExecutionModeVertexOrderCw : spv::ExecutionModeVertexOrderCcw);
}

}  // namespace morph::run
