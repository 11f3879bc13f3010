#version 450
// Scales each pixel and clamps it, with the settings in a uniform block.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Pixels { float pixels[]; };
layout(binding = 1) uniform Params { float gain; vec2 range; } params;

void main() {
  uint i = gl_GlobalInvocationID.x;
  pixels[i] = clamp(pixels[i] * params.gain, params.range.x, params.range.y);
}
