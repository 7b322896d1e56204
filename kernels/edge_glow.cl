// Images, conversions and nested loops.
kernel void edge_glow(read_only image2d_t picture, sampler_t sampler, write_only image2d_t glow, global uchar* mask) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 total = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      total += read_imagef(picture, sampler, convert_float2(at + (int2)(x, y))) * (x == 0 && y == 0 ? 8 : -1);
    }
  }
  write_imagef(glow, at, smoothstep(0.1f, 0.9f, total));
  vstore4(convert_uchar4_sat_rte(total * 255), at.y * get_image_width(picture) + at.x, mask);
}
