#include "api/cuda/Stream.h"

#include "api/cuda/Capture.h"
#include "api/cuda/Handles.h"
#include "api/cuda/LateFlush.h"
#include "runtime/Scheduler.h"

#include <unistd.h>

using namespace llvm;

namespace lanewise::cuda {
namespace {

using StreamRef = std::shared_ptr<CudaStream>;

constexpr int leastPriority = 0, greatestPriority = -5;

const pid_t firstProcess = getpid();
unsigned long long streamCount = 0;
const StreamRef legacy = std::make_shared<CudaStream>(cudaStreamDefault, leastPriority);
std::vector<StreamRef> streams = {legacy};
Handles<CudaStream, cudaStream_t> handles;

class OperationTask final : public Task {
public:
  OperationTask(CudaStream &stream, OperationRef operation)
      : Task(&stream), owner(stream.shared_from_this()), operation(std::move(operation)) {}

  int perform(bool /*skip*/) override {
    if (operation && (!stickyError() || operation->outlivesFailure()))
      setStickyError(operation->perform());
    operation.reset();
    return complete;
  }

private:
  const StreamRef owner;
  OperationRef operation;
};

bool hasWork(const CudaStream &stream) { return stream.lastTask && !stream.lastTask->finished(); }

void dropReleasedStreams() {
  std::erase_if(streams, [](const StreamRef &stream) {
    if (!stream->isReleased || hasWork(*stream))
      return false;
    // The task and the stream own each other.
    stream->lastTask.reset();
    return true;
  });
}

/// The stream is released with the last copy of the result, and goes on until its work has ended.
StreamRef createStream(unsigned flags, int priority) {
  dropReleasedStreams();
  const StreamRef &stream = streams.emplace_back(std::make_shared<CudaStream>(flags, priority));
  return {stream.get(), [kept = stream](CudaStream *) mutable {
            std::exchange(kept, nullptr)->isReleased = true;
          }};
}

/// A `thread_local` object would be gone before the program's static destructors run.
StreamRef perThreadStream() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, [](void *stream) { delete static_cast<StreamRef *>(stream); });
    return made;
  }();
  if (!pthread_getspecific(key))
    pthread_setspecific(key, new StreamRef(createStream(cudaStreamDefault, leastPriority)));
  return *static_cast<StreamRef *>(pthread_getspecific(key));
}

} // namespace

cudaError_t Operation::enqueue(CudaStream &stream) const {
  stream.append(shared_from_this());
  return cudaSuccess;
}

CudaStream::CudaStream(unsigned flags, int priority)
    : Stream(/*isInOrder=*/true, /*isTimed=*/false), flags(flags), id(++streamCount) {
  setPriority(priority);
}

void CudaStream::setPriority(int wanted) {
  priority = std::clamp(wanted, greatestPriority, leastPriority);
}

bool CudaStream::isLegacy() const { return this == legacy.get(); }

SmallVector<Task *, 4> CudaStream::pendingTasks() const {
  SmallVector<Task *, 4> tasks;
  const auto add = [&](const CudaStream &stream) {
    if (hasWork(stream))
      tasks.push_back(stream.lastTask.get());
  };
  if (isLegacy()) {
    for (const StreamRef &stream : streams)
      if (stream->isBlocking())
        add(*stream);
    return tasks;
  }
  add(*this);
  if (isBlocking())
    add(*legacy);
  return tasks;
}

void CudaStream::append(OperationRef operation, Task *dependency) {
  SmallVector<Task *, 4> dependencies = pendingTasks();
  erase(dependencies, lastTask.get());
  if (dependency)
    dependencies.push_back(dependency);
  const TaskRef task = makeIntrusiveRefCnt<OperationTask>(*this, std::move(operation));
  Scheduler::get().submit(*task, dependencies);
  lastTask = task;
  flushSoon();
}

cudaError_t withStream(cudaStream_t handle, function_ref<cudaError_t(CudaStream &)> use) {
  if (!handle || handle == cudaStreamLegacy)
    return use(*legacy);
  return handle == cudaStreamPerThread ? use(*perThreadStream()) : handles.with(handle, use);
}

ArrayRef<StreamRef> allStreams() { return streams; }

cudaError_t submit(CudaStream &stream, const OperationRef &operation) {
  if (stream.captured.capture)
    return captureOperation(stream, operation);
  const cudaError_t error = refuseIfCapturing(stream);
  return error ? error : operation->enqueue(stream);
}

cudaError_t submit(cudaStream_t stream, const OperationRef &operation) {
  return withStream(stream, [&](CudaStream &found) { return submit(found, operation); });
}

cudaError_t waitFor(TaskRef task) {
  if (task && !task->finished()) {
    const Unlocked unlocked;
    Scheduler::get().wait(*std::exchange(task, nullptr));
  }
  return stickyError();
}

cudaError_t finish(CudaStream &stream) {
  if (const cudaError_t error = refuseIfCapturing(stream))
    return error;
  const SmallVector<Task *, 4> pending = stream.pendingTasks();
  for (const TaskRef &task : SmallVector<TaskRef, 4>(pending.begin(), pending.end()))
    waitFor(task);
  return stickyError();
}

cudaError_t finishAllStreams() {
  SmallVector<TaskRef, 8> tasks;
  for (const StreamRef &stream : streams)
    tasks.push_back(stream->lastTask);
  for (const TaskRef &task : tasks)
    waitFor(task);
  dropReleasedStreams();
  return stickyError();
}

void finishBeforeUnloading() {
  // The child of a fork would repeat its parent's work. A host function that calls `exit` would
  // wait for itself, but is refused like any call of its own.
  if (getpid() == firstProcess)
    apiCallDespiteFailure(finishAllStreams);
}

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return apiCall([&] {
    return flags > cudaStreamNonBlocking ? cudaErrorInvalidValue
                                         : handles.add(stream, createStream(flags, priority));
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, leastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return apiCall([&] {
    if (const StreamRef found = handles.find(stream))
      abandonCapture(*found);
    return handles.remove(stream);
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return apiCall([&] {
    give(least, leastPriority);
    give(greatest, greatestPriority);
    return cudaSuccess;
  });
}

} // extern "C"
} // namespace lanewise::cuda
