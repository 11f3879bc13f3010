#include "api/cuda/Event.h"

#include "api/cuda/Capture.h"
#include "api/cuda/Handles.h"
#include "runtime/Scheduler.h"

namespace lanewise::cuda {
namespace {

struct Timestamp final : Operation {
  cudaError_t perform() const override {
    nanoseconds = Scheduler::now();
    return cudaSuccess;
  }

  /// Valid once its task has finished.
  mutable uint64_t nanoseconds = 0;
};

} // namespace

struct Event {
  bool isTimed = true;
  /// These are of the latest record, and null before the first.
  TaskRef task = nullptr;
  std::shared_ptr<const Timestamp> time = nullptr;
  /// Set instead if that record was in a capture.
  CapturePoint captured = {};
};

namespace {

Handles<Event, cudaEvent_t> events;

cudaError_t query(const Event &event) {
  if (event.captured.capture)
    return cudaErrorCapturedEvent;
  if (!event.task || event.task->finished())
    return stickyError();
  Scheduler::get().flush();
  return cudaErrorNotReady;
}

cudaError_t submitForEvent(cudaGraphNodeType type, cudaEvent_t event, CudaStream &stream) {
  OperationRef operation;
  const cudaError_t error = makeEventOperation(type, event, operation);
  return error ? error : submit(stream, operation);
}

} // namespace

cudaError_t EventOperation::enqueue(CudaStream &stream) const {
  if (type == cudaGraphNodeTypeWaitEvent) {
    if (event->task && !event->task->finished())
      stream.append(nullptr, event->task.get());
    return cudaSuccess;
  }
  const auto time = std::make_shared<Timestamp>();
  // An idle stream reaches the event now, though a task would start only a moment later.
  const bool isReached = stream.isIdle();
  if (isReached)
    time->perform();
  else
    stream.append(time);
  *event = {event->isTimed, isReached ? nullptr : stream.lastTask, time};
  return cudaSuccess;
}

cudaError_t makeEventOperation(cudaGraphNodeType type, cudaEvent_t event, OperationRef &result) {
  std::shared_ptr<Event> found = events.find(event);
  if (!found)
    return cudaErrorInvalidResourceHandle;
  result = std::make_shared<EventOperation>(type, std::move(found));
  return cudaSuccess;
}

extern "C" {

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return apiCall([&] {
    if (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
      return cudaErrorInvalidValue;
    return events.add(event, std::make_shared<Event>(!(flags & cudaEventDisableTiming)));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return apiCall([&] { return events.remove(event); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return streamCall(stream, [&](CudaStream &found) {
    if (flags > cudaEventRecordExternal)
      return cudaErrorInvalidValue;
    if (!found.captured.capture || flags == cudaEventRecordExternal)
      return submitForEvent(cudaGraphNodeTypeEventRecord, event, found);
    return events.with(event, [&](Event &recorded) {
      recorded = {.isTimed = recorded.isTimed, .captured = found.captured};
      return cudaSuccess;
    });
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return streamCall(stream, [&](CudaStream &found) {
    return events.with(event, [&](const Event &awaited) {
      if (flags > cudaEventWaitExternal)
        return cudaErrorInvalidValue;
      if (flags == cudaEventWaitExternal || !(found.captured.capture || awaited.captured.capture))
        return submitForEvent(cudaGraphNodeTypeWaitEvent, event, found);
      return awaited.captured.capture || awaited.time ? joinCapture(found, awaited.captured)
                                                      : cudaSuccess;
    });
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return apiCall([&] { return events.with(event, query); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return apiCall([&] {
    return events.with(event, [](const Event &found) {
      return found.captured.capture ? cudaErrorCapturedEvent : waitFor(found.task);
    });
  });
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return apiCall([&] {
    const std::shared_ptr<Event> first = events.find(start), last = events.find(end);
    for (const Event *event : {first.get(), last.get()})
      if (!event || !event->isTimed || !event->time)
        return cudaErrorInvalidResourceHandle;
    for (const Event *event : {first.get(), last.get()})
      if (const cudaError_t error = query(*event))
        return error;
    return answer(milliseconds,
                  float(int64_t(last->time->nanoseconds - first->time->nanoseconds)) / 1e6F);
  });
}

} // extern "C"
} // namespace lanewise::cuda
