#version 450
// Findings with one cause are one entry of the text and of SARIF. JSON and baselines have each.
// RUN: not lanewise check %s | FileCheck %s
// RUN: not lanewise check %s --format sarif | grep -c '"ruleId"' | grep -x 2
// RUN: not lanewise check %s --format json | grep -c '"cause"' | grep -x 3
// RUN: lanewise check %s --write-baseline %t.json && grep -c '"code"' %t.json | grep -x 3
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  if (uv.x < 0.5) {
    color = texture(map, uv);        // CHECK: causes.frag:[[@LINE]]:5: warning:
    color += texture(map, uv * 2.0); // CHECK: causes.frag:[[@LINE]]:5: note: this one has the same cause
  }
  if (uv.y < 0.5)
    color += texture(map, uv * 3.0); // CHECK: causes.frag:[[@LINE]]:5: warning:
  if (uv.y < 0.1) { // lanewise: ignore(divergent-derivative)
    color += texture(map, uv * 4.0);
    color += texture(map, uv * 5.0);
  }
}
// CHECK: {{^}}3 findings with 2 causes;
