// The names and descriptions of error codes.
#include "api/cuda/Api.h"

namespace {

struct ErrorText {
  cudaError_t code;
  const char *text;
};

#define NAME(name, number) {cudaError##name, "cudaError" #name},
constexpr ErrorText names[] = {{cudaSuccess, "cudaSuccess"}, __LW_ERROR_CODES(NAME)};
#undef NAME

/// The codes that this runtime returns. Programs and their users look for CUDA's own words.
constexpr ErrorText descriptions[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInvalidFilterSetting, "linear filtering needs a texture that gives floats"},
    {cudaErrorInvalidNormSetting, "only integers of 8 or 16 bits can be read as normalized floats"},
    {cudaErrorMissingConfiguration, "the launch has no configuration"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorInvalidKernelImage, "device kernel image is invalid"},
    {cudaErrorUnsupportedLimit, "the device has no such limit"},
    {cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorIllegalState, "the operation is not possible in the present state"},
    {cudaErrorNotReady, "device not ready"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
    {cudaErrorAssert, "device-side assert triggered"},
    {cudaErrorHostMemoryAlreadyRegistered, "some of the memory is already registered"},
    {cudaErrorHostMemoryNotRegistered, "the memory is not registered"},
    {cudaErrorMisalignedAddress, "misaligned address"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
    {cudaErrorNotPermitted, "operation not permitted"},
    {cudaErrorNotSupported, "operation not supported"},
    {cudaErrorStreamCaptureUnsupported,
     "the operation is not permitted while the stream is capturing"},
    {cudaErrorStreamCaptureInvalidated, "an earlier error has invalidated the capture"},
    {cudaErrorStreamCaptureMerge, "the operation would merge two captures"},
    {cudaErrorStreamCaptureUnmatched, "the capture began in another stream"},
    {cudaErrorStreamCaptureUnjoined, "the capture has work that was not joined"},
    {cudaErrorStreamCaptureIsolation, "captured work would depend on work outside the capture"},
    {cudaErrorStreamCaptureImplicit, "the legacy stream would depend on a capturing stream"},
    {cudaErrorCapturedEvent, "the event was last recorded in a capturing stream"},
    {cudaErrorStreamCaptureWrongThread, "the capture began on another thread"},
    {cudaErrorGraphExecUpdateFailure, "the graph differs in a way that an update does not allow"},
    {cudaErrorUnknown, "unknown error"},
};

const char *textOf(cudaError_t code, llvm::ArrayRef<ErrorText> table, const char *otherwise) {
  const auto *found = std::ranges::find(table, code, &ErrorText::code);
  return found == table.end() ? otherwise : found->text;
}

} // namespace

const char *cudaGetErrorName(cudaError_t error) {
  return textOf(error, names, "unrecognized error code");
}

const char *cudaGetErrorString(cudaError_t error) {
  return textOf(error, descriptions, cudaGetErrorName(error));
}
