#include "run/images/picture.h"

#include <png.h>

#include <algorithm>

#include "base/error.h"
#include "run/images/texel.h"

namespace morph::run {

Picture picture_of(const Output& output) {
  const TexelFormat format = texel_format(output.format);
  Picture picture{output.width};
  for (size_t offset = 0; offset < output.bytes.size(); offset += format.bytes()) {
    for (const Word channel : unpack_texel(output.format, std::span(output.bytes).subspan(offset))) {
      const bool negative = format.kind == ChannelKind::Signed && static_cast<int32_t>(channel) < 0;
      const Word level = format.is_integer() ? std::min(channel, 255U) : pack_channel(ChannelKind::Unorm, 8, channel);
      picture.rgba.push_back(static_cast<uint8_t>(negative ? 0 : level));
    }
  }
  picture.height = static_cast<uint32_t>(picture.rgba.size() / 4 / std::max(picture.width, 1U));
  return picture;
}

std::string encode_png(const Picture& picture) {
  png_image image{
      .version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height, .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.rgba.data(), 0, nullptr) == 0) {
    fail("cannot make a PNG: {}", image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace morph::run
