// Turns and scales a picture about its centre, blending the four texels around each point.
kernel void bilinear(read_only image2d_t in, write_only image2d_t out, float2 step) {
  const sampler_t sampler =
      CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 from = convert_float2(pixel - get_image_dim(out) / 2);
  float2 point = from.x * step + from.y * (float2)(-step.y, step.x);
  write_imagef(out, pixel, read_imagef(in, sampler, point + convert_float2(get_image_dim(in) / 2)));
}
