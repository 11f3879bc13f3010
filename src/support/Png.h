// PNG files, with the samples as they are stored: gamma and colour profiles are ignored.
#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <string>
#include <vector>

namespace lanewise {

struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  /// 1 is grey, 2 grey and alpha, 3 RGB, 4 RGBA.
  unsigned channels = 1;
  /// Of a sample: 8 or 16.
  unsigned bits = 8;
  /// Row by row from the top, and pixel by pixel.
  std::vector<uint16_t> samples;

  uint16_t maximum() const { return (1U << bits) - 1; }
  bool operator==(const Picture &) const = default;
};

/// A palette gives RGB, a transparent colour gives alpha, and fewer than 8 bits are scaled to 8.
llvm::Expected<Picture> decodePng(llvm::MemoryBufferRef file);
llvm::Expected<std::string> encodePng(const Picture &picture);

} // namespace lanewise
