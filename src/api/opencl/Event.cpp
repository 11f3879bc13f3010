#include "api/opencl/Event.h"

#include "api/opencl/Queue.h"
#include "runtime/Scheduler.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

Event::Event(Context &context) : Object(nullptr), context(&context), type(CL_COMMAND_USER) {}

Event::Event(Queue &queue, cl_command_type type)
    : Object(&queue, type == CL_COMMAND_BARRIER  ? Order::Barrier
                     : type == CL_COMMAND_MARKER ? Order::Marker
                                                 : Order::Free),
      context(queue.context), queue(&queue), type(type) {}

Event::~Event() = default;

cl_event clCreateUserEvent(cl_context handle, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  return succeed(status, (new Event(*context))->publish());
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  const Ref<Event> event = Event::from(handle);
  if (!event || event->queue)
    return CL_INVALID_EVENT;
  if (status > CL_COMPLETE)
    return CL_INVALID_VALUE;
  return Scheduler::get().signal(*event, status) ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clSetEventCallback(cl_event handle, cl_int status,
                          void(CL_CALLBACK *function)(cl_event, cl_int, void *), void *data) {
  Event *event = Event::from(handle);
  if (!event)
    return CL_INVALID_EVENT;
  if (!function || !is_contained({CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}, status))
    return CL_INVALID_VALUE;
  const auto call = [=](int reached) { function(handle, reached, data); };
  return Scheduler::get().addCallback(*event, status, call) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *handles) {
  if (count == 0 || !handles)
    return CL_INVALID_VALUE;
  // A callback may release an event while we wait.
  SmallVector<Ref<Event>> events;
  for (const cl_event handle : ArrayRef(handles, count)) {
    if (!events.emplace_back(Event::from(handle)))
      return CL_INVALID_EVENT;
    if (events.back()->context != events.front()->context)
      return CL_INVALID_CONTEXT;
  }
  cl_int code = CL_SUCCESS;
  for (const Ref<Event> &event : events) {
    Scheduler::get().wait(*event);
    if (event->status != CL_COMPLETE)
      code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return code;
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void *place,
                      size_t *size) {
  const Event *event = Event::from(handle);
  if (!event)
    return CL_INVALID_EVENT;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_EVENT_COMMAND_QUEUE:
    return reply.value<cl_command_queue>(event->queue.get());
  case CL_EVENT_CONTEXT:
    return reply.value<cl_context>(event->context.get());
  case CL_EVENT_COMMAND_TYPE:
    return reply.value<cl_command_type>(event->type);
  case CL_EVENT_REFERENCE_COUNT:
    return reply.value<cl_uint>(event->hostReferences());
  case CL_EVENT_COMMAND_EXECUTION_STATUS:
    // Many programs poll without calling clFlush first, though the specification requires it.
    if (!event->finished())
      Scheduler::get().flush();
    return reply.value<cl_int>(event->status);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity,
                               void *place, size_t *size) {
  const Event *event = Event::from(handle);
  if (!event)
    return CL_INVALID_EVENT;
  if (!event->queue || !event->queue->isTimed || event->status != CL_COMPLETE)
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_PROFILING_COMMAND_QUEUED:
    return reply.value<cl_ulong>(event->times[CL_QUEUED]);
  case CL_PROFILING_COMMAND_SUBMIT:
    return reply.value<cl_ulong>(event->times[CL_SUBMITTED]);
  case CL_PROFILING_COMMAND_START:
    return reply.value<cl_ulong>(event->times[CL_RUNNING]);
  case CL_PROFILING_COMMAND_END:
  case CL_PROFILING_COMMAND_COMPLETE:
    return reply.value<cl_ulong>(event->times[CL_COMPLETE]);
  default:
    return CL_INVALID_VALUE;
  }
}
