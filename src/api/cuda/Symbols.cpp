// The calls that name a variable of device code.
#include "api/cuda/Program.h"
#include "api/cuda/Transfers.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

cudaError_t variableCall(const void *symbol,
                         function_ref<cudaError_t(MutableArrayRef<std::byte>)> use) {
  return apiCall([&] {
    MutableArrayRef<std::byte> bytes;
    const cudaError_t error = findVariable(symbol, bytes);
    return error ? error : use(bytes);
  });
}

/// `direction` is the kind of a copy whose `other` side is on the host.
cudaError_t copy(cudaMemcpyKind direction, const void *symbol, const void *other, size_t bytes,
                 size_t offset, cudaMemcpyKind kind,
                 std::optional<cudaStream_t> stream = std::nullopt) {
  return variableCall(symbol, [&](MutableArrayRef<std::byte> variable) {
    if (!is_contained({direction, cudaMemcpyDeviceToDevice, cudaMemcpyDefault}, kind))
      return cudaErrorInvalidMemcpyDirection;
    if (SaturatingAdd(offset, bytes) > variable.size())
      return cudaErrorInvalidValue;
    std::byte *start = variable.data() + offset;
    return submitCopy(direction == cudaMemcpyHostToDevice
                          ? copyOfBytes(start, other, bytes, kind)
                          : copyOfBytes(const_cast<void *>(other), start, bytes, kind),
                      stream);
  });
}

} // namespace

extern "C" {

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  return variableCall(symbol, [&](MutableArrayRef<std::byte> variable) {
    return answer(address, variable.data());
  });
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  return variableCall(
      symbol, [&](MutableArrayRef<std::byte> variable) { return answer(bytes, variable.size()); });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy(cudaMemcpyHostToDevice, symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(cudaMemcpyHostToDevice, symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy(cudaMemcpyDeviceToHost, symbol, to, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(cudaMemcpyDeviceToHost, symbol, to, bytes, offset, kind, stream);
}

} // extern "C"
} // namespace lanewise::cuda
