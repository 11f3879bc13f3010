#version 460
// RUN: python3 %S/Inputs/expect.py %s
// RUN: %{glslang} -g %s -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform texture2D maps[];
layout(binding = 1) uniform sampler filters[2];
layout(binding = 2) uniform Scene { uint sky; uint mapOf[16]; };
layout(binding = 3, input_attachment_index = 0) uniform subpassInput layers[2];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 colour;

vec4 look(texture2D map) {
  return texture(sampler2D(map, filters[0]), uv); // expect: missing-nonuniform
}

void main() {
  colour = texture(sampler2D(maps[mapOf[material]], filters[0]), uv); // expect: missing-nonuniform
  colour += texture(sampler2D(maps[sky], filters[material]), uv);     // expect: missing-nonuniform
  colour += texture(sampler2D(maps[gl_PrimitiveID], filters[0]), uv); // expect: missing-nonuniform
  colour += subpassLoad(layers[material]);                            // expect: missing-nonuniform
  colour += look(maps[material]);
  colour += texture(sampler2D(maps[nonuniformEXT(material)], filters[0]), uv); // expect: missing-nonuniform
  colour += texture(nonuniformEXT(sampler2D(maps[material], filters[0])), uv);
  colour += texture(nonuniformEXT(sampler2D(maps[nonuniformEXT(material)], filters[sky])), uv);
  colour += texture(sampler2D(maps[mapOf[sky]], filters[1]), uv);
  colour += texture(nonuniformEXT(sampler2D(maps[sky], filters[0])), uv); // expect: needless-nonuniform
}
