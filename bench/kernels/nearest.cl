// Sharpens a picture with each pixel's eight neighbours, read through a nearest-texel sampler.
kernel void nearest(read_only image2d_t in, write_only image2d_t out, float amount) {
  const sampler_t sampler =
      CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x)
      sum += read_imagef(in, sampler, pixel + (int2)(x, y));
  float4 centre = read_imagef(in, sampler, pixel);
  write_imagef(out, pixel, centre + amount * (centre - sum / 9));
}
