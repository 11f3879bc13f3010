// Takes the place of the two files that call glslang and SPIRV-Tools.
//
// Those are shared libraries with thousands of exported symbols, and a process that loads our
// OpenCL driver or CUDA runtime may have other versions of them. Neither API takes GLSL or SPIR-V's
// assembly text. With these definitions the linker leaves the two files in their archives, and the
// libraries are never loaded.
#include "frontend/glsl/Glslang.h"
#include "spirv-format/Tools.h"

using namespace llvm;

namespace lanewise {

Expected<std::string> runGlslang(const SourceInput &input, const GlslangJob &) {
  return errorAt({input.text.getBufferIdentifier().str()}, "only the command reads shaders");
}

Expected<std::string> preprocessHlsl(const SourceInput &input) { return runGlslang(input, {}); }

Expected<std::vector<uint32_t>> spirv::assembleText(StringRef, StringRef name) {
  return errorAt({name.str()}, "only the command reads SPIR-V's assembly text");
}

std::string spirv::findInvalidity(ArrayRef<uint32_t>, Environment, Version, const Capabilities &) {
  return "only the command has a validator";
}

std::string spirv::disassemble(ArrayRef<uint32_t>) { return {}; }

} // namespace lanewise
