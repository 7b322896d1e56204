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

struct Inputs {
  // Empty: the first entry point that is a compute, fragment or vertex shader.
  std::string entry_point;

  // Compute.
  std::array<uint32_t, 3> groups = {1, 1, 1};
  // Fragment: one front-facing triangle with corners at the pixels (0, 0), (2 size, 0) and (0, 2 size), at z = 0.5 and
  // w = 1, covers a framebuffer of size by size pixels with one sample each.
  uint32_t size = 32;
  // Vertex: each instance has this many points, from index 0.
  uint32_t vertex_count = 16;
  uint32_t instance_count = 1;

  // Uniform and storage buffers. A runtime array's length follows from the size.
  std::map<Slot, Bytes> buffers;
  Bytes push_constants;
  // By SpecId. One that is absent keeps its default.
  std::map<uint32_t, uint64_t> specialisations;
  // A combined image sampler has an entry in each. A sampler that is absent is the default one.
  std::map<Slot, Image> images;
  std::map<Slot, Sampler> samplers;
  // Vertex: a value for each vertex. Fragment: one for each corner; a flat input takes the first.
  std::map<uint32_t, std::vector<LocationValue>> locations;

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
