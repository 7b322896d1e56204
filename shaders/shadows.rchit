#version 460
// Target: spirv1.4
#extension GL_EXT_ray_tracing : require
layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)
layout(shaderRecordEXT) buffer Lamps { vec4 lamps[3]; };

struct Bounce {
  vec3 colour;
  int material;
};
layout(location = 0) rayPayloadInEXT Bounce bounce;
layout(location = 1) rayPayloadEXT bool is_shadowed;
layout(location = 0) callableDataEXT ivec2 pattern;
hitAttributeEXT vec2 weights;

void main() {
  vec3 place = gl_WorldRayOriginEXT + gl_WorldRayDirectionEXT * gl_HitTEXT;
  vec3 light = vec3(weights, 0.0);
  for (int lamp = gl_InstanceCustomIndexEXT & ints.y; lamp < 3; lamp++) {
    is_shadowed = true;
    traceRayEXT(scene, gl_RayFlagsTerminateOnFirstHitEXT, 0xff, 0, 0, ints.y, place, 0.125, lamps[lamp].xyz - place, 1.0, 1);
    if (!is_shadowed) light[lamp] += lamps[lamp].w;
  }
  pattern = ivec2(gl_PrimitiveID, bounce.material);
  if (gl_HitKindEXT != gl_HitKindBackFacingTriangleEXT) executeCallableEXT(gl_GeometryIndexEXT, 0);
  bounce = Bounce(light + bounce.colour, pattern.x * ints.w - pattern.y);
}
