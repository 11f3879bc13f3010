// European option prices: exp, log, sqrt and division.

// The normal distribution function (Abramowitz and Stegun, 26.2.17).
float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float series =
      k * (0.31938153f +
           k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0.0f ? 1.0f - tail : tail;
}

// The inputs are in [0, 1), and are mapped to prices and years.
kernel void blackscholes(global const float *spots, global const float *strikes,
                         global const float *times, global float *calls, global float *puts,
                         float rate, float volatility, int n) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  float spot = mix(5.0f, 30.0f, spots[i]);
  float strike = mix(1.0f, 100.0f, strikes[i]);
  float years = mix(0.25f, 10.0f, times[i]);

  float spread = volatility * sqrt(years);
  float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  float p1 = normal_cdf(d1), p2 = normal_cdf(d1 - spread);
  float discounted = strike * exp(-rate * years);
  calls[i] = spot * p1 - discounted * p2;
  puts[i] = discounted * (1.0f - p2) - spot * (1.0f - p1);
}
