// Sphere tracing through a signed distance field, with a normal and a shadow ray, in float3.
float sphere(float3 p, float radius) { return length(p) - radius; }

float box(float3 p, float3 size) {
  float3 q = fabs(p) - size;
  return length(fmax(q, 0.0f)) + fmin(fmax(q.x, fmax(q.y, q.z)), 0.0f);
}

float torus(float3 p, float ring, float tube) {
  return length((float2)(length(p.xz) - ring, p.y)) - tube;
}

float scene(float3 p) {
  float d = p.y + 1.0f;
  d = fmin(d, sphere(p - (float3)(-1.6f, -0.2f, 0.0f), 0.8f));
  d = fmin(d, box(p - (float3)(1.6f, -0.3f, 0.3f), (float3)(0.6f)) - 0.1f);
  return fmin(d, torus(p - (float3)(0.0f, -0.7f, -1.0f), 0.7f, 0.25f));
}

float march(float3 origin, float3 direction, float far) {
  float t = 0.02f;
  for (int i = 0; i < 96; i++) {
    float d = scene(origin + t * direction);
    if (d < 0.001f)
      return t;
    t += d;
    if (t > far)
      break;
  }
  return -1.0f;
}

float3 normal_at(float3 p) {
  float2 e = (float2)(0.01f, 0.0f);
  return normalize((float3)(scene(p + e.xyy) - scene(p - e.xyy),
                            scene(p + e.yxy) - scene(p - e.yxy),
                            scene(p + e.yyx) - scene(p - e.yyx)));
}

kernel void raymarch(global float4 *pixels, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;
  float2 uv = (float2)(2 * x - width, height - 2 * y) / (float)height;
  float3 eye = (float3)(0.0f, 0.8f, -4.5f);
  float3 direction = normalize((float3)(uv.x, uv.y - 0.45f, 1.8f));
  float3 sun = normalize((float3)(0.6f, 0.8f, -0.4f));

  float3 colour = (float3)(0.5f, 0.7f, 0.9f) - 0.4f * direction.y;
  float t = march(eye, direction, 20.0f);
  if (t > 0.0f) {
    float3 p = eye + t * direction;
    float3 normal = normal_at(p);
    float light = fmax(dot(normal, sun), 0.0f);
    if (light > 0.0f && march(p + 0.01f * normal, sun, 6.0f) > 0.0f)
      light = 0.0f;
    colour = mix((float3)(0.9f, 0.7f, 0.5f) * (0.15f + light), colour, t / 20.0f);
  }
  pixels[y * width + x] = (float4)(colour, 1.0f);
}
