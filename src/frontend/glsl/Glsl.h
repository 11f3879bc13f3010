// Compiles GLSL for Vulkan 1.2 to SPIR-V, with glslang.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <string>

namespace lanewise {

/// Whether the name ends in `.glsl`, or in a stage's extension such as `.frag`.
bool isGlslFile(llvm::StringRef path);

/// Gives the bytes of a module with source lines. The stage comes from the file's name (`a.frag`,
/// `a.frag.glsl`) or from `#pragma shader_stage(fragment)`; a file with a `local_size` needs
/// neither. Of `flags`, it takes `-D`, `-U` and `-I`.
llvm::Expected<std::string> compileGlsl(llvm::MemoryBufferRef source,
                                        llvm::ArrayRef<std::string> flags,
                                        llvm::raw_ostream &warnings, llvm::vfs::FileSystem &disk);

} // namespace lanewise
