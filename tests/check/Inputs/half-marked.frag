#version 450
#extension GL_EXT_nonuniform_qualifier : require
// glslang does not carry the qualifier through the constructor to the sampled image.
layout(binding = 0) uniform texture2D maps[];
layout(binding = 1) uniform sampler linear;
layout(location = 0) flat in uint material;
layout(location = 0) out vec4 colour;

void main() { colour = texture(sampler2D(maps[nonuniformEXT(material)], linear), vec2(0.5)); }
