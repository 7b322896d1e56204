#pragma once

#include <array>
#include <cstdint>

// What every acceleration structure holds. Each instance has a structure of its own with one geometry, which is built
// with NO_DUPLICATE_ANY_HIT_INVOCATION. Instances have no flags.
namespace morph::run {

using ScenePoint = std::array<float, 3>;

struct SceneInstance {
  uint32_t mask = 0;
  uint32_t custom_index = 0;
  uint32_t record_offset = 0;
  // Its transform only moves it.
  ScenePoint translation = {};
  bool is_opaque = false;
  bool has_boxes = false;
};

// A triangle, which is square to an axis, or a box from its first corner to its second. In its instance's space.
struct ScenePrimitive {
  uint32_t instance = 0;
  // Within the instance.
  uint32_t index = 0;
  std::array<ScenePoint, 3> corners = {};
};

// Few rays from near the origin meet two of these, and none along an axis from a whole-numbered point meets an edge.
inline constexpr std::array<SceneInstance, 3> kSceneInstances = {{
    {0x11, 5, 0, {0, 0, 0}, true, false},
    {0x26, 9, 1, {16, 0, 0.5F}, false, false},
    {0x48, 2, 3, {-16, 1, 0}, false, true},
}};

inline constexpr std::array<ScenePrimitive, 5> kScenePrimitives = {{
    {0, 0, {{{-8.25F, -7.5F, 5}, {9.75F, -7.5F, 5}, {0.75F, 10.5F, 5}}}},
    {0, 1, {{{-8.25F, -7.5F, -6}, {9.75F, -7.5F, -6}, {0.75F, 10.5F, -6}}}},
    {0, 2, {{{-8.25F, -8.5F, -5.5F}, {0.75F, -8.5F, 12.5F}, {9.75F, -8.5F, -5.5F}}}},
    {1, 0, {{{-5.25F, -5.5F, 3}, {0.75F, 6.5F, 3}, {6.75F, -5.5F, 3}}}},
    {2, 0, {{{-4.5F, -4.5F, 2.5F}, {4.5F, 4.5F, 7.5F}}}},
}};

}  // namespace morph::run
