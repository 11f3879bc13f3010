// A spiral in the Mandelbrot set. Neighbouring pixels leave the loop in different iterations.
kernel void mandelbrot(global uchar4 *pixels, int limit) {
  int x = get_global_id(0), width = get_global_size(0);
  int y = get_global_id(1), height = get_global_size(1);
  float step = 0.011f / width;
  float re = -0.7463f + (x - width / 2) * step;
  float im = 0.1102f + (y - height / 2) * step;

  float2 z = 0.0f;
  int count = 0;
  while (count < limit && dot(z, z) < 256.0f) {
    z = (float2)(z.x * z.x - z.y * z.y + re, 2.0f * z.x * z.y + im);
    count++;
  }

  float3 colour = 0.0f;
  if (count < limit) {
    float escape = count - log2(log2(dot(z, z)));
    colour = 0.5f + 0.5f * cos(3.0f * log(escape) + (float3)(3.0f, 3.6f, 4.0f));
  }
  pixels[y * width + x] = convert_uchar4((float4)(colour, 1.0f) * 255.0f);
}
