// Compiles and links the device code of a whole CUDA program. Each result is an encoded
// `CudaBinary`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace lanewise {

struct CudaFile {
  std::string path;
  /// As clang's driver spells them.
  std::vector<std::string> flags;
  unsigned architecture = 0;
  /// The result is for `linkCudaObjects`, and may use what other files define.
  bool isRelocatable = false;
  bool usesFastMath = false;
};

llvm::Expected<std::string> compileCudaFile(const CudaFile &file);

struct CudaObject {
  /// The file that it came from, for messages.
  std::string path;
  /// One or more relocatable binaries. Zero bytes may follow each.
  std::string bytes;
  /// As for the host's linker, a definition in a library yields to an earlier one.
  bool isInLibrary = false;
};

llvm::Expected<std::string> linkCudaObjects(llvm::ArrayRef<CudaObject> objects);

} // namespace lanewise
