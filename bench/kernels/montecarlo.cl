// The payoff of an Asian call option along random price paths, one for each work-item.
uint hash(uint x) {
  x = (x ^ (x >> 16)) * 0x85ebca6bu;
  x = (x ^ (x >> 13)) * 0xc2b2ae35u;
  return x ^ (x >> 16);
}

// A xorshift step, giving a number in (0, 1].
float next_uniform(uint *state) {
  uint x = *state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  *state = x;
  return (float)((x >> 8) + 1) * 0x1p-24f;
}

// Two independent normal numbers, by the Box-Muller transform.
float2 next_normals(uint *state) {
  float radius = sqrt(-2.0f * log(next_uniform(state)));
  float angle = 2.0f * M_PI_F * next_uniform(state);
  return radius * (float2)(cos(angle), sin(angle));
}

// The number of steps is even.
kernel void montecarlo(global float *payoffs, uint seed, float spot, float strike, float rate,
                       float volatility, float years, int steps, int n) {
  int path = get_global_id(0);
  if (path >= n)
    return;
  uint state = hash(seed + path) | 1;
  float dt = years / steps;
  float drift = (rate - 0.5f * volatility * volatility) * dt;
  float spread = volatility * sqrt(dt);

  float price = spot, total = 0.0f;
  for (int t = 0; t < steps; t += 2) {
    float2 z = next_normals(&state);
    price *= exp(drift + spread * z.x);
    total += price;
    price *= exp(drift + spread * z.y);
    total += price;
  }
  payoffs[path] = exp(-rate * years) * fmax(total / steps - strike, 0.0f);
}
