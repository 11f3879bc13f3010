#version 450
// Multiplies a buffer by a push constant.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { float values[]; } data;
layout(push_constant) uniform Push { float factor; };

void main() { data.values[gl_GlobalInvocationID.x] *= factor; }
