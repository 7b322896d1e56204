// Structs, vectors, calls and floating-point built-ins.
typedef struct {
  float4 place;
  float4 speed;
  int2 bounces;
} Body;

static float4 pull(global const Body* other, float4 place) {
  const float4 gap = other->place - place;
  return gap * rsqrt(fma(dot(gap, gap), dot(gap.xy, gap.zw), 0.5f));
}

kernel void orbits(global Body* bodies, int count, float step) {
  Body own = bodies[get_global_id(0)];
  for (int other = 0; other < count; ++other) {
    if (other != get_global_id(0)) own.speed += step * pull(bodies + other, own.place);
  }
  const int4 outside = isgreater(fabs(own.place), (float4)8);
  own.speed = select(own.speed, -own.speed.wzyx, outside);
  own.bounces -= outside.lo + outside.hi;
  own.place = clamp(mad(own.speed, (float4)step, own.place), -9.0f, 9.0f);
  bodies[get_global_id(0)] = own;
}
