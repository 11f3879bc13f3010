#version 450
// The index into `maps` may differ within a subgroup, but lacks nonuniformEXT.
layout(binding = 0) uniform sampler2D maps[16];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 colour;

void main() { colour = texture(maps[material], uv); }
