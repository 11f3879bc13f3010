// Khronos's assembler, validator and disassembler. api/without-glslang defines each function too.
#pragma once

#include "spirv-format/Profile.h"

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace lanewise::spirv {

/// Numbers that the text uses as ids are kept. `name` is for messages.
llvm::Expected<std::vector<uint32_t>> assembleText(llvm::StringRef text, llvm::StringRef name);

/// What is wrong with a module that declares `capabilities`; empty if it is valid. It is held to
/// the rules of its environment as well as SPIR-V's own, if the validator knows of a version of the
/// environment that has those capabilities.
std::string findInvalidity(llvm::ArrayRef<uint32_t> words, Environment environment, Version version,
                           const Capabilities &capabilities);

/// The assembly text of a valid module.
std::string disassemble(llvm::ArrayRef<uint32_t> words);

} // namespace lanewise::spirv
