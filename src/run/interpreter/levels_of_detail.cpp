#include "run/interpreter/levels_of_detail.h"

#include <algorithm>
#include <numbers>

#include "run/interpreter/real.h"

namespace morph::run::interpreter {
namespace {

// The least that Vulkan allows of mipmapPrecisionBits and maxSamplerLodBias.
constexpr double kLevelMargin = 1.0 / 16;
constexpr double kLargestSureBias = 2;

struct Detail {
  double low = 0;
  double value = 0;
  double high = 0;
};

// A device may measure a footprint by anything from its longest side to the root of 2 times their sum.
Detail from_gradients(const ImageAccess& access, const Image& image, const Invocation& self, Mark& mark) {
  const bool is_ours = self.machine.options.device.is_interpreter;
  Detail scale;
  for (const uint32_t gradient : access.gradients) {
    Detail side;
    for (uint32_t axis = 0; axis < axis_count(access); ++axis) {
      const Real step = absolute(Real(self.cells[gradient + axis], access.gradient_width));
      const double size = image.extent(0)[axis];
      const double least = std::max(step.low(), 0.0) * size;
      mark = merged(mark, step.undefined);
      side.value = std::hypot(side.value, step.value * size);
      side.low = is_ours ? std::hypot(side.low, least) : std::max(side.low, least);
      side.high =
          is_ours ? std::hypot(side.high, step.high() * size) : side.high + std::numbers::sqrt2 * step.high() * size;
    }
    scale = {std::max(scale.low, side.low), std::max(scale.value, side.value), std::max(scale.high, side.high)};
  }
  // These transform their gradients first, in ways that differ.
  if (access.dim == spv::DimCube || access.is_projective) return {-kUnbounded, 0, kUnbounded};
  return {std::log2(scale.low), std::log2(scale.value), std::log2(scale.high)};
}

}  // namespace

LevelChoice choose_level(const ImageAccess& access, const Image& image, const Invocation& self) {
  if (image.levels == 1) return {};
  const bool is_ours = self.machine.consult_device().is_interpreter;
  Mark mark = 0;
  const auto operand = [&](uint32_t cell) {
    const Real real(self.cells[cell], access.level_width);
    mark = merged(mark, real.undefined);
    return Detail{real.low(), real.value, real.high()};
  };
  Detail detail = access.gradients[0] != 0 ? from_gradients(access, image, self, mark) : operand(access.level);
  Detail bias = operand(access.bias);
  if (!is_ours) bias = {std::min(bias.low, kLargestSureBias), bias.value, std::max(bias.high, -kLargestSureBias)};
  const Detail least = operand(access.least_level);
  const double margin = is_ours ? 0x1p-16 : kLevelMargin;
  detail = {std::max(detail.low + bias.low, least.low) - margin, std::max(detail.value + bias.value, least.value),
            std::max(detail.high + bias.high, least.high) + margin};
  const double last = image.levels - 1;
  const auto nearest = [&](double level, double otherwise) {
    return static_cast<uint32_t>(std::isnan(level) ? otherwise : std::clamp(std::floor(level + 0.5), 0.0, last));
  };
  return {nearest(detail.value, 0), nearest(detail.low, 0), nearest(detail.high, last), mark};
}

}  // namespace morph::run::interpreter
