// Runs glslang in this process. api/without-glslang defines each function too.
#pragma once

#include "ir/Shader.h"
#include "support/SourceInput.h"

namespace lanewise {

enum class ShaderDialect : uint8_t { Vulkan, OpenGL, Hlsl };

struct GlslangJob {
  ShaderDialect dialect;
  Stage stage;
  /// For GLSL without a `#version`.
  int version = 450;
  bool isES = false;
  /// The source may then lack a `#version` even where the language requires one.
  bool forcesVersion = false;
  /// SPIR-V 1.6 in place of 1.5, which some extensions need.
  bool targetsVulkan13 = false;
  /// The function of HLSL to compile.
  std::string entry = "main";
  /// Text to read before the source.
  std::string preamble = {};
};

/// Gives the bytes of a SPIR-V module with source lines.
llvm::Expected<std::string> runGlslang(const SourceInput &input, const GlslangJob &job);

llvm::Expected<std::string> preprocessHlsl(const SourceInput &input);

} // namespace lanewise
