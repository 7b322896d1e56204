#pragma once

#include "run/inputs/scene.h"
#include "run/interpreter/real.h"

// Where a ray meets the primitives of the scene, and whether every device must agree.
namespace morph::run::interpreter {

struct Ray {
  std::array<Real, 3> origin;
  Real nearest;
  std::array<Real, 3> direction;
  Real farthest;
};

struct Intersection {
  bool exists = false;
  bool is_certain = true;
  // The rest is for a triangle.
  Real distance;
  std::array<Real, 2> weights;
  bool is_front = false;
};

Intersection intersect(const Ray& ray, const ScenePrimitive& primitive);

}  // namespace morph::run::interpreter
