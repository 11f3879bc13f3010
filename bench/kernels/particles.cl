// One time step for an array of structs of float4, with drag and a bounce off the floor.
typedef struct {
  float4 position; // w is the age.
  float4 velocity; // w is the drag.
  float4 colour;
} Particle;

kernel void particles(global Particle *all, float4 gravity, float dt, int n) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  Particle p = all[i];
  float speed = length(p.velocity.xyz);
  p.velocity.xyz += (gravity.xyz - p.velocity.w * speed * p.velocity.xyz) * dt;
  p.position += (float4)(p.velocity.xyz, 1.0f) * dt;
  if (all[i].position.y < 0.0f && all[i].velocity.y < 0.0f) {
    p.position.y = -p.position.y;
    p.velocity *= (float4)(0.9f, -0.6f, 0.9f, 1.0f);
  }
  p.colour = clamp(p.colour - (float4)(0.1f, 0.3f, 0.5f, 0.2f) * dt, 0.0f, 1.0f);
  all[i] = p;
}
