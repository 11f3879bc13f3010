#include "api/cuda/Capture.h"

#include "api/cuda/Graph.h"

#include <llvm/ADT/SetVector.h>

#include <thread>

using namespace llvm;

namespace lanewise::cuda {

struct Capture {
  /// Null once the capture has ended.
  std::shared_ptr<Graph> graph;
  /// The program has given the graph, and so owns it already.
  bool isGraphGiven;
  const CudaStream *origin;
  cudaStreamCaptureMode mode;
  unsigned long long id;
  std::thread::id thread = std::this_thread::get_id();
  bool isInvalidated = false;
};

namespace {

unsigned long long captureCount = 0;
/// The mode only makes CUDA refuse calls, such as `cudaMalloc`, that are safe here.
thread_local cudaStreamCaptureMode threadMode = cudaStreamCaptureModeGlobal;

cudaError_t invalidate(Capture &capture, cudaError_t reason) {
  capture.isInvalidated = true;
  return reason;
}

void addDependencies(CapturePoint &point, ArrayRef<GraphNode *> nodes) {
  for (GraphNode *node : nodes)
    if (!is_contained(point.nodes, node))
      point.nodes.push_back(node);
}

cudaError_t begin(CudaStream &stream, const std::shared_ptr<Graph> &given,
                  std::vector<GraphNode *> dependencies, cudaStreamCaptureMode mode) {
  if (stream.isLegacy())
    return cudaErrorStreamCaptureUnsupported;
  if (stream.captured.capture)
    return cudaErrorIllegalState;
  const std::shared_ptr<Graph> graph = given ? given : std::make_shared<Graph>();
  ++graph->captures;
  stream.captured = {
      std::make_shared<Capture>(graph, given != nullptr, &stream, mode, ++captureCount),
      std::move(dependencies)};
  return cudaSuccess;
}

/// Whether the stream that began the capture has come to depend on the work of all the others.
bool isJoined(const CapturePoint &end) {
  SetVector<const GraphNode *> reached(llvm::from_range, end.nodes);
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert_range(reached[next]->dependencies);
  return all_of(allStreams(), [&](const std::shared_ptr<CudaStream> &stream) {
    return stream.get() == end.capture->origin || stream->captured.capture != end.capture ||
           all_of(stream->captured.nodes,
                  [&](const GraphNode *node) { return reached.contains(node); });
  });
}

std::shared_ptr<Graph> end(CudaStream &origin) {
  const std::shared_ptr<Capture> capture = origin.captured.capture;
  for (const std::shared_ptr<CudaStream> &stream : allStreams())
    if (stream->captured.capture == capture)
      stream->captured = {};
  --capture->graph->captures;
  return std::exchange(capture->graph, nullptr);
}

} // namespace

cudaError_t captureOperation(CudaStream &stream, const OperationRef &operation) {
  auto &[capture, nodes] = stream.captured;
  if (capture->isInvalidated)
    return cudaErrorStreamCaptureInvalidated;
  nodes = {&capture->graph->add(operation, nodes)};
  return cudaSuccess;
}

cudaError_t refuseIfCapturing(CudaStream &stream) {
  if (stream.captured.capture)
    return invalidate(*stream.captured.capture, cudaErrorStreamCaptureUnsupported);
  if (stream.isLegacy())
    for (const std::shared_ptr<CudaStream> &other : allStreams())
      if (other->captured.capture && other->isBlocking())
        return invalidate(*other->captured.capture, cudaErrorStreamCaptureImplicit);
  return cudaSuccess;
}

cudaError_t joinCapture(CudaStream &stream, const CapturePoint &point) {
  std::shared_ptr<Capture> &own = stream.captured.capture;
  if (!point.capture)
    return invalidate(*own, cudaErrorStreamCaptureIsolation);
  if (!point.capture->graph)
    return cudaErrorCapturedEvent;
  if (own && own != point.capture)
    return invalidate(*own, cudaErrorStreamCaptureMerge);
  if (stream.isLegacy())
    return invalidate(*point.capture, cudaErrorStreamCaptureImplicit);
  own = point.capture;
  addDependencies(stream.captured, point.nodes);
  return cudaSuccess;
}

void abandonCapture(CudaStream &stream) {
  if (stream.captured.capture && stream.captured.capture->origin == &stream)
    end(stream);
  stream.captured = {};
}

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return streamCall(stream, [&](CudaStream &found) { return begin(found, nullptr, {}, mode); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData * /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return streamCall(stream, [&](CudaStream &found) {
    const std::shared_ptr<Graph> given = Graph::from(graph);
    std::vector<GraphNode *> nodes;
    return !given || given->findNodes(dependencies, count, nodes)
               ? cudaErrorInvalidValue
               : begin(found, given, nodes, mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  return streamCall(stream, [&](CudaStream &found) {
    const std::shared_ptr<Capture> capture = found.captured.capture;
    if (!capture)
      return cudaErrorIllegalState;
    if (capture->origin != &found)
      return invalidate(*capture, cudaErrorStreamCaptureUnmatched);
    if (capture->mode != cudaStreamCaptureModeRelaxed &&
        capture->thread != std::this_thread::get_id())
      return cudaErrorStreamCaptureWrongThread;
    const bool isWhole = isJoined(found.captured);
    const std::shared_ptr<Graph> made = end(found);
    give(graph, nullptr);
    if (capture->isInvalidated || !isWhole)
      return capture->isInvalidated ? cudaErrorStreamCaptureInvalidated
                                    : cudaErrorStreamCaptureUnjoined;
    give(graph, made->handle());
    return capture->isGraphGiven ? cudaSuccess : made->handOut(graph);
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **dependencies, size_t *count) {
  return streamCall(stream, [&](const CudaStream &found) {
    const auto &[capture, nodes] = found.captured;
    if (!capture || capture->isInvalidated)
      return answer(status,
                    capture ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusNone);
    give(id, capture->id);
    give(graph, capture->graph->handle());
    give(dependencies, reinterpret_cast<const cudaGraphNode_t *>(nodes.data()));
    give(count, nodes.size());
    return answer(status, cudaStreamCaptureStatusActive);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  return ::cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                size_t count, unsigned flags) {
  return streamCall(stream, [&](CudaStream &found) {
    if (!found.captured.capture)
      return cudaErrorIllegalState;
    std::vector<GraphNode *> nodes;
    if (flags > cudaStreamSetCaptureDependencies ||
        found.captured.capture->graph->findNodes(dependencies, count, nodes))
      return cudaErrorInvalidValue;
    if (flags == cudaStreamSetCaptureDependencies)
      found.captured.nodes.clear();
    addDependencies(found.captured, nodes);
    return cudaSuccess;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  return apiCall([&] {
    return mode ? answer(mode, std::exchange(threadMode, *mode)) : cudaErrorInvalidValue;
  });
}

} // extern "C"
} // namespace lanewise::cuda
