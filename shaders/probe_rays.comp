#version 460
// Target: spirv1.4
#extension GL_EXT_ray_query : require
layout(local_size_x = 6) in;
layout(set = 0, binding = 0) buffer Probes { vec4 probes[]; };
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)
layout(set = 0, binding = 2) uniform accelerationStructureEXT scene;

void main() {
  int me = int(gl_GlobalInvocationID.x);
  vec4 found = vec4(0.0);
  for (int turn = ints.x; turn < ints.z; turn++) {
    rayQueryEXT query;
    vec3 origin = vec3(16 * (me % 3 - ints.y), turn, 0.0);
    rayQueryInitializeEXT(query, scene, 0u, me < 3 ? 0xff : 0x0c, origin, 0.0, vec3(0.125, 0.0, 1.0), 32.0);
    while (rayQueryProceedEXT(query)) {
      if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
        // It must be no further than what is committed, whatever the order of traversal.
        float distance = float(clamp(ints.w - turn, 1, 31));
        if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT ||
            distance < rayQueryGetIntersectionTEXT(query, true)) {
          rayQueryGenerateIntersectionEXT(query, distance);
        }
      } else if (turn == ints.y || me > 3) {
        rayQueryConfirmIntersectionEXT(query);
      }
    }
    uint type = rayQueryGetIntersectionTypeEXT(query, true);
    if (type == gl_RayQueryCommittedIntersectionNoneEXT) continue;
    found.x += rayQueryGetIntersectionTEXT(query, true);
    found.y += float(rayQueryGetIntersectionInstanceCustomIndexEXT(query, true));
    if (type == gl_RayQueryCommittedIntersectionTriangleEXT) found.zw += rayQueryGetIntersectionBarycentricsEXT(query, true);
  }
  probes[me] = found;
}
