// CUDA's streams, and the operations that they and graphs hold.
#pragma once

#include "api/cuda/Api.h"
#include "runtime/Stream.h"

#include <memory>

namespace lanewise::cuda {

class CudaStream;
struct Capture;
struct GraphNode;
using TaskRef = llvm::IntrusiveRefCntPtr<Task>;

/// A launch, a copy or the like, with its operands checked. It never changes, so that a graph can
/// give it to a stream many times.
class Operation : public std::enable_shared_from_this<Operation> {
public:
  explicit Operation(cudaGraphNodeType type = cudaGraphNodeTypeEmpty) : type(type) {}
  virtual ~Operation() = default;

  /// By default, this appends a task that calls `perform`.
  virtual cudaError_t enqueue(CudaStream &stream) const;
  /// Does the work, without the lock. An error is sticky.
  virtual cudaError_t perform() const { return cudaSuccess; }
  /// Whether `perform` is called even after a kernel has failed.
  virtual bool outlivesFailure() const { return false; }

  const cudaGraphNodeType type;
};
using OperationRef = std::shared_ptr<const Operation>;

/// A place in a stream that is capturing.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  /// What the next operation depends on.
  std::vector<GraphNode *> nodes;
};

class CudaStream : public Stream, public std::enable_shared_from_this<CudaStream> {
public:
  CudaStream(unsigned flags, int priority);

  /// Puts a task behind all earlier ones, and behind `dependency` if that is not null.
  void append(OperationRef operation, Task *dependency = nullptr);
  /// The unfinished tasks that a new one would wait for. There are those of other streams among
  /// them, since the legacy stream and the blocking ones wait for each other.
  llvm::SmallVector<Task *, 4> pendingTasks() const;
  bool isIdle() const { return pendingTasks().empty(); }
  bool isLegacy() const;
  bool isBlocking() const { return flags != cudaStreamNonBlocking; }
  /// Takes the nearest one that is valid. It does not change the order of any work.
  void setPriority(int wanted);

  const unsigned flags;
  const unsigned long long id;
  int priority = 0;
  cudaAccessPolicyWindow accessPolicy = {};
  cudaSynchronizationPolicy syncPolicy = cudaSyncPolicyAuto;
  /// Null before the first.
  TaskRef lastTask;
  /// Its capture is null unless the stream is capturing.
  CapturePoint captured;
  /// Set, perhaps without the lock, once no handle refers to it.
  std::atomic<bool> isReleased = false;
};

/// Calls `use` with the stream, which lives until that returns.
cudaError_t withStream(cudaStream_t handle, llvm::function_ref<cudaError_t(CudaStream &)> use);
/// The whole of an entry point that does nothing else.
inline cudaError_t streamCall(cudaStream_t handle,
                              llvm::function_ref<cudaError_t(CudaStream &)> use) {
  return apiCall([&] { return withStream(handle, use); });
}
/// All that have a handle, or work left.
llvm::ArrayRef<std::shared_ptr<CudaStream>> allStreams();

/// Enqueues the operation or, if the stream is capturing, adds it to the graph.
cudaError_t submit(CudaStream &stream, const OperationRef &operation);
cudaError_t submit(cudaStream_t stream, const OperationRef &operation);

/// These give up the lock while they wait, and return the sticky error.
cudaError_t waitFor(TaskRef task);
cudaError_t finish(CudaStream &stream);
cudaError_t finishAllStreams();

/// Takes the lock itself, and waits for all work unless that could never end.
void finishBeforeUnloading();

} // namespace lanewise::cuda
