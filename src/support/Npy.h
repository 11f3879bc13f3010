// NumPy's .npy files of plain numbers, format versions 1 to 3.
#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <string>
#include <vector>

namespace lanewise {

struct NpyArray {
  /// NumPy's letter: `i` signed, `u` unsigned, `f` floating-point, `b` boolean.
  char kind = 'u';
  unsigned itemBytes = 1;
  std::vector<uint64_t> shape;
  /// Little-endian, and the last index runs fastest, whatever the file had.
  std::string data;
};

llvm::Expected<NpyArray> decodeNpy(llvm::MemoryBufferRef file);
std::string encodeNpy(const NpyArray &array);

} // namespace lanewise
