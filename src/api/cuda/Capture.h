// Stream capture, which turns the operations given to streams into the nodes of a graph.
#pragma once

#include "api/cuda/Stream.h"

namespace lanewise::cuda {

/// The stream must be capturing.
cudaError_t captureOperation(CudaStream &stream, const OperationRef &operation);

/// For what cannot be captured. It fails, and invalidates the capture, if the stream is capturing,
/// or if it is the legacy stream and would have to wait for one that is.
cudaError_t refuseIfCapturing(CudaStream &stream);

/// Makes the stream wait for the place at which an event was recorded. At least one of the two is
/// in a capture.
cudaError_t joinCapture(CudaStream &stream, const CapturePoint &point);

/// Takes a stream that is about to be destroyed out of its capture, if it is in one.
void abandonCapture(CudaStream &stream);

} // namespace lanewise::cuda
