#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <map>
#include <string>
#include <vector>

#include "spirv/words.h"

// Everything that decides a shader's result. Inputs are keyed by bindings and locations, never by ids, so one set
// serves an original and all of its variants.
namespace morph::run {

using Bytes = std::vector<uint8_t>;

struct Slot {
  uint32_t set = 0;
  uint32_t binding = 0;
  // Within an array of descriptors.
  uint32_t element = 0;

  bool operator==(const Slot&) const = default;
  std::strong_ordering operator<=>(const Slot&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Also a texel buffer or an input attachment.
struct Image {
  // A storage image has its declared format. Any other has Rgba32f, Rgba32i or Rgba32ui, or R32f if it is sampled
  // with a depth comparison.
  spv::ImageFormat format = spv::ImageFormatRgba32f;
  uint32_t width = 1;
  uint32_t height = 1;
  // Slices of a 3D image, or layers. A cube has six for each of its array layers.
  uint32_t depth = 1;
  // Tightly packed, x fastest, one level or sample after another.
  Bytes texels;
  // Only a sampled image has more than one level. Each is half the size of the one before.
  uint32_t levels = 1;
  uint32_t samples = 1;
  // Whether it is a 3D image with several levels, whose depth halves too.
  bool halves_depth = false;

  std::array<uint32_t, 3> extent(uint32_t level) const {
    const auto halved = [&](uint32_t size) { return std::max(size >> level, 1U); };
    return {halved(width), halved(height), halves_depth ? halved(depth) : depth};
  }
  // The texels before this level, or in all of them.
  uint64_t texels_before(uint32_t level) const {
    uint64_t count = 0;
    for (uint32_t at = 0; at < level; ++at) count += uint64_t{extent(at)[0]} * extent(at)[1] * extent(at)[2];
    return count;
  }
  uint64_t texel_count() const { return texels_before(levels) * samples; }

  bool operator==(const Image&) const = default;
};

// Coordinates are normalised, the nearest level is taken, and a depth comparison is "reference < texel".
struct Sampler {
  bool linear = false;
  // Otherwise clamps to the edge.
  bool repeat = false;

  bool operator==(const Sampler&) const = default;
};

// The four 32-bit components of one location, at one vertex. A 16-bit component is held as its 32-bit equivalent,
// and a 64-bit one takes two.
using LocationValue = std::array<Word, 4>;

// What a stage is given beside its locations is keyed as locations from these on.
constexpr uint32_t kBuiltInLocations = 1U << 16;
// An incoming ray payload, callable data or task payload. Each scalar or vector in it takes the next location.
constexpr uint32_t kPayloadLocations = 2U << 16;
constexpr uint32_t kHitAttributeLocations = 3U << 16;
constexpr uint32_t kLocationsOfBuiltIn = 4;
// For the Position, PointSize, ClipDistance or CullDistance of an input vertex. Four distances share a location.
constexpr uint32_t location_of(spv::BuiltIn which) { return kBuiltInLocations + kLocationsOfBuiltIn * which; }

// Buffers that have no descriptor are keyed by sets that no module can use.
constexpr uint32_t kAddressedSet = 0xffffffff;
constexpr Slot kShaderRecordSlot{0xfffffffe};
// The memory behind a device address. addresses.h says which words point at it.
constexpr Slot addressed_slot(uint32_t number) { return {kAddressedSet, number}; }
constexpr bool has_descriptor(Slot slot) { return slot.set < kShaderRecordSlot.set; }

struct Inputs {
  // Empty: the first entry point that is a compute, fragment or vertex shader, or else the first of any stage.
  std::string entry_point;

  // Compute, task and mesh: the workgroups. Ray tracing: the launch size.
  std::array<uint32_t, 3> groups = {1, 1, 1};
  // Fragment: one front-facing triangle with corners at the pixels (0, 0), (2 size, 0) and (0, 2 size), at z = 0.5 and
  // w = 1, covers a framebuffer of size by size pixels with one sample each.
  uint32_t size = 32;
  // Vertex: each instance has this many points, from index 0.
  uint32_t vertex_count = 16;
  uint32_t instance_count = 1;

  // Uniform and storage buffers, the shader record and addressed memory. A runtime array's length follows from the
  // size.
  std::map<Slot, Bytes> buffers;
  Bytes push_constants;
  // By SpecId. One that is absent keeps its default.
  std::map<uint32_t, uint64_t> specialisations;
  // A combined image sampler has an entry in each. A sampler that is absent is the default one.
  std::map<Slot, Image> images;
  std::map<Slot, Sampler> samplers;
  // Vertex: a value for each vertex. Fragment: one for each corner; a flat input takes the first. Geometry and
  // tessellation: one for each vertex of each primitive or patch, or for each patch. A payload has one for each
  // ray, or one for all mesh workgroups.
  std::map<uint32_t, std::vector<LocationValue>> locations;

  // Geometry: a list of this many primitives, which share no vertices. Tessellation: this many patches.
  uint32_t primitive_count = 4;
  // Tessellation: the vertices in each patch that the shader reads.
  uint32_t patch_size = 4;
  // Fragment: in place of the triangle, a point as large as the framebuffer covers it, with the first corner's values.
  bool draws_point = false;

  // Of its buffers and images.
  uint64_t bytes() const {
    uint64_t total = 0;
    for (const auto& entry : buffers) total += entry.second.size();
    for (const auto& entry : images) total += entry.second.texels.size();
    return total;
  }
  bool operator==(const Inputs&) const = default;
};

}  // namespace morph::run
