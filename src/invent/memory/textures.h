#pragma once

#include "invent/program.h"

// Declaring images, and their handles.
namespace morph::invent {

// Every device has room for these.
constexpr uint32_t kMostSampledImages = 3;
constexpr uint32_t kMostStorageImages = 4;

struct FormatRow {
  spv::ImageFormat format;
  Element element;
  uint32_t channels;
  uint32_t bits;
  bool is_extended = false;
  bool is_normalised = false;
};

// An image that is only read, with every texel known.
struct Texture {
  spv::Dim dim = spv::Dim2D;
  bool is_layered = false;
  bool is_storage = false;
  bool is_depth = false;
  Element element;
  // Width, height, and slices or layers. A cube has six for each layer.
  std::array<uint32_t, 3> size = {1, 1, 1};
  uint32_t levels = 1;
  bool repeats = false;
  // 0 unless it is an array of descriptors.
  uint32_t descriptors = 0;
  // For each descriptor, four numbers for each texel of one level after another.
  std::vector<std::vector<Number>> texels;

  const Type* image_type = nullptr;
  Id variable = 0;
  // 0 if the variable is a combined image sampler, or needs none.
  Id sampler = 0;
  bool is_combined = false;

  // Without the layer.
  uint32_t axes() const { return dim == spv::Dim3D ? 3 : dim == spv::Dim2D || dim == spv::DimCube ? 2 : 1; }
  std::array<uint32_t, 3> size_at(uint32_t level) const;
  const Number* texel(uint64_t descriptor, uint32_t level, const std::array<int64_t, 3>& place) const;
};

struct Images {
  std::deque<Texture> textures;
  uint32_t sampled = 0;
  uint32_t storage = 0;
};

// One use of a texture: which of its descriptors, and the ids that stand for it.
class TextureUse {
 public:
  TextureUse(Program& program, const Texture& texture);

  Id image();
  Id sampled_image();
  Value* descriptor() const { return descriptor_; }

 private:
  Id marked(Id id);
  Id load_handle(Id variable, const Type* type, bool is_indexed);

  Program& program_;
  const Texture& texture_;
  Value* descriptor_;
};

// A new or an earlier one. Null if it must be of that element, and none can be.
const Texture* draw_texture(Program& program, bool is_storage, std::optional<Element> element = std::nullopt);

// The steps of making one.
void draw_dimensions(Program& program, Texture& texture);
FormatRow draw_storage_format(Program& program, spv::Dim dim);
// Also draws its texels.
void declare_texture(Program& program, Texture& texture, const FormatRow& row);

// What a channel can hold.
Range channel_range(const FormatRow& row);
Number missing_channel(const FormatRow& row, uint32_t channel);

}  // namespace morph::invent
