#include "findings/HostCalls.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::findings {
namespace {

/// CUDA's headers have templates such as `cudaMalloc<float>`, and Thrust's containers allocate too.
bool isWrapper(const DILineInfo &frame) {
  const StringRef name = frame.FunctionName;
  return name.starts_with("cudaError cuda") || name.starts_with("cudaMalloc") ||
         name.split('<').first.contains("thrust::") || name.starts_with("std::") ||
         StringRef(frame.FileName).starts_with("/usr/include/") ||
         StringRef(frame.FileName).contains("/include/lanewise/") ||
         StringRef(frame.FileName).contains("/lanewise/cuda/include/");
}

} // namespace

std::optional<HostCalls::Caller> HostCalls::callerOf(StringRef chain) {
  for (const StringRef line : split(chain, '\n')) {
    const auto [number, path] = line.split(' ');
    uint64_t address = 0;
    if (!to_integer(number, address, 16) || sys::path::filename(path).starts_with("libOpenCL."))
      continue;
    const std::optional<DIInliningInfo> frames =
        expectedToOptional(symbolizer.symbolizeInlinedCode(path, {address}));
    if (!frames)
      return Caller{{path.str()}, ""};
    for (const uint32_t index : seq(frames->getNumberOfFrames()))
      if (const DILineInfo &frame = frames->getFrame(index); !isWrapper(frame))
        return Caller{frame.Line != 0 ? SourceLocation{frame.FileName, frame.Line, frame.Column}
                                      : SourceLocation{path.str()},
                      frame.FunctionName == DILineInfo::BadString ? "" : frame.FunctionName};
  }
  return std::nullopt;
}

} // namespace lanewise::findings
