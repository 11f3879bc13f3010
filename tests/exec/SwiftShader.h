// Chromium's SwiftShader, the second Vulkan driver that the tests run on.
#pragma once

namespace lanewise::test {

constexpr unsigned swiftShaderSubgroupSize = 4;

/// Points the Vulkan loader at it for the rest of the process, so call this in a child.
void chooseSwiftShader();

} // namespace lanewise::test
