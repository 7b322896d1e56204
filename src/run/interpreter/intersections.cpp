#include "run/interpreter/intersections.h"

#include <algorithm>

namespace morph::run::interpreter {
namespace {

// Vulkan gives no precision for traversal. This allows for fourteen good bits of the numbers that take part.
constexpr double kTraversalPrecision = 0x1p-14;
// No primitive reaches further from the origin along an axis.
constexpr double kSceneReach = 32;
// A device may make a box larger.
constexpr double kBoxGrowth = 1.0 / 16;

// A ray in an instance's space, with how far a device's may be from it along any axis.
struct LooseRay {
  std::array<double, 3> origin = {};
  std::array<double, 3> direction = {};
  double origin_error = 0;
  double direction_error = 0;
  double speed = 0;
  // The distance at which it has ended or left the scene.
  double end = 0;

  LooseRay(const Ray& ray, const SceneInstance& instance) {
    double offset = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      origin[axis] = ray.origin[axis].value - instance.translation[axis];
      direction[axis] = ray.direction[axis].value;
      origin_error = std::max(origin_error, ray.origin[axis].error);
      direction_error = std::max(direction_error, ray.direction[axis].error);
      offset = std::max(offset, std::abs(ray.origin[axis].value));
      speed = std::max(speed, std::abs(direction[axis]));
    }
    origin_error += kTraversalPrecision * (offset + kSceneReach);
    direction_error += kTraversalPrecision * speed;
    end = std::min(ray.farthest.high(), 2 * (offset + origin_error + kSceneReach) / speed);
  }

  bool has_course() const {
    return speed > 2 * direction_error && speed > 0x1p-40 && speed < 0x1p40 && origin_error < 1;
  }
  double error_at(double distance) const { return origin_error + std::abs(distance) * direction_error; }
};

bool meets_box(const LooseRay& ray, const ScenePrimitive& box, double growth, double from, double to) {
  for (size_t axis = 0; axis < 3; ++axis) {
    const double low = box.corners[0][axis] - growth - ray.origin[axis];
    const double high = box.corners[1][axis] + growth - ray.origin[axis];
    if (low > high || (ray.direction[axis] == 0 && (low > 0 || high < 0))) return false;
    if (ray.direction[axis] == 0) continue;
    from = std::max(from, std::min(low / ray.direction[axis], high / ray.direction[axis]));
    to = std::min(to, std::max(low / ray.direction[axis], high / ray.direction[axis]));
  }
  return from <= to;
}

Intersection intersect_box(const Ray& ray, const LooseRay& loose, const ScenePrimitive& box) {
  const double error = loose.error_at(loose.end);
  const bool must = meets_box(loose, box, -error, ray.nearest.high(), ray.farthest.low());
  const bool may = meets_box(loose, box, error + kBoxGrowth, ray.nearest.low(), ray.farthest.high());
  return {meets_box(loose, box, 0, ray.nearest.value, ray.farthest.value), must || !may};
}

// Fills in the weights and the facing, for a ray that meets the plane square to `axis` at the hit's distance.
void locate_in_triangle(Intersection& hit, const LooseRay& ray, const ScenePrimitive& triangle, size_t axis) {
  const std::array<ScenePoint, 3>& corners = triangle.corners;
  const auto edge = [&](size_t corner, size_t step) {
    return double{corners[corner][(axis + step) % 3]} - corners[0][(axis + step) % 3];
  };
  const auto point = [&](size_t step) {
    const size_t along = (axis + step) % 3;
    return ray.origin[along] + hit.distance.value * ray.direction[along] - corners[0][along];
  };
  const double area = edge(1, 1) * edge(2, 2) - edge(1, 2) * edge(2, 1);
  const double drift = ray.error_at(hit.distance.value) + hit.distance.error * (ray.speed + ray.direction_error);
  for (size_t corner = 1; corner <= 2; ++corner) {
    const size_t other = 3 - corner;
    const double weight = (point(1) * edge(other, 2) - point(2) * edge(other, 1)) / (corner == 1 ? area : -area);
    const double error = drift * (std::abs(edge(other, 1)) + std::abs(edge(other, 2))) / std::abs(area);
    hit.weights[corner - 1] = Real(weight, 32).with_error(error);
  }
  hit.is_front = area * ray.direction[axis] < 0;
}

Intersection intersect_triangle(const Ray& ray, const LooseRay& loose, const ScenePrimitive& triangle) {
  const std::array<ScenePoint, 3>& corners = triangle.corners;
  size_t axis = 0;
  while (corners[0][axis] != corners[1][axis] || corners[0][axis] != corners[2][axis]) ++axis;
  const double gap = corners[0][axis] - loose.origin[axis];
  const double approach = std::abs(loose.direction[axis]);
  const bool falls_short = std::abs(gap) - loose.error_at(loose.end) > approach * loose.end;
  if (falls_short || approach == 0) return {false, falls_short};
  const double distance = gap / loose.direction[axis];
  const bool is_steep = approach > 2 * loose.direction_error;
  Intersection hit;
  hit.distance = Real(distance, 32)
                     .with_error(is_steep ? loose.error_at(distance) / (approach - loose.direction_error) : kUnbounded);
  locate_in_triangle(hit, loose, triangle, axis);
  // The ray hits if all of these are positive.
  const std::array<std::pair<double, double>, 5> margins = {{
      {distance - ray.nearest.value, hit.distance.error + ray.nearest.error},
      {ray.farthest.value - distance, hit.distance.error + ray.farthest.error},
      {hit.weights[0].value, hit.weights[0].error},
      {hit.weights[1].value, hit.weights[1].error},
      {1 - hit.weights[0].value - hit.weights[1].value, hit.weights[0].error + hit.weights[1].error},
  }};
  hit.exists = std::ranges::all_of(margins, [](auto margin) { return margin.first > 0; });
  hit.is_certain = std::ranges::all_of(margins, [](auto margin) { return margin.first > margin.second; }) ||
                   std::ranges::any_of(margins, [](auto margin) { return margin.first < -margin.second; });
  return hit;
}

}  // namespace

Intersection intersect(const Ray& ray, const ScenePrimitive& primitive) {
  const SceneInstance& instance = kSceneInstances[primitive.instance];
  // Only the values decide whether it exists, as a variant may know less about them than its original.
  Ray plain = ray;
  for (size_t axis = 0; axis < 3; ++axis) plain.origin[axis].error = plain.direction[axis].error = 0;
  plain.nearest.error = plain.farthest.error = 0;
  const auto meet = instance.has_boxes ? intersect_box : intersect_triangle;
  const LooseRay loose(ray, instance);
  if (loose.has_course() && ray.nearest.error != kUnbounded && ray.farthest.error != kUnbounded)
    return meet(ray, loose, primitive);
  Intersection hit = meet(plain, LooseRay(plain, instance), primitive);
  hit.is_certain = false;
  return hit;
}

}  // namespace morph::run::interpreter
