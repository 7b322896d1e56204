#pragma once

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

// One mip level and one sample. Also a texel buffer or an input attachment.
struct Image {
  // A storage image has its declared format. Any other has Rgba32f, Rgba32i or Rgba32ui, or R32f if it is sampled
  // with a depth comparison.
  spv::ImageFormat format = spv::ImageFormatRgba32f;
  uint32_t width = 1;
  uint32_t height = 1;
  // Slices of a 3D image, or layers. A cube has six for each of its array layers.
  uint32_t depth = 1;
  // Tightly packed, x fastest.
  Bytes texels;

  bool operator==(const Image&) const = default;
};

// Coordinates are normalised, and a depth comparison is "reference < texel".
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
  // Vertex: one instance of this many points, from index 0.
  uint32_t vertex_count = 16;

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

  bool operator==(const Inputs&) const = default;
};

}  // namespace morph::run
