#version 450
// Target: spirv1.4
layout(location = 0) out vec4 color;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)
layout(set = 0, binding = 2) uniform sampler2DArray layers;
layout(set = 0, binding = 3) uniform utexture2D palette;
layout(set = 0, binding = 4) uniform sampler nearest;

// The middle of four texels, far from where a gather would choose others.
vec2 corner(ivec2 texel, vec2 size) { return vec2(texel + ints.y) / size; }

void main() {
  ivec2 texel = ivec2(gl_FragCoord.xy) & ints.w;
  ivec3 size = textureSize(layers, 0);
  uvec4 entry = texelFetch(usampler2D(palette, nearest), texel.yx, 0);
  vec4 darkest = textureGather(layers, vec3(corner(texel, vec2(size.xy)), entry.x & 3u), 1);
  for (int layer = ints.x; layer < size.z; layer++) {
    if (entry[layer & 3] > 12u) continue;
    darkest = min(darkest, texelFetchOffset(layers, ivec3(texel >> 1, layer), 0, ivec2(1, 2)));
  }
  uvec4 around = textureGather(usampler2D(palette, nearest), corner(texel, vec2(textureSize(usampler2D(palette, nearest), 0))));
  color = mix(darkest, vec4(around) / 16.0, lessThan(around, entry));
}
