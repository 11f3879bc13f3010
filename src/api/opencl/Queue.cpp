#include "api/opencl/Queue.h"

#include "runtime/Scheduler.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

cl_command_queue createQueue(cl_context handle, cl_device_id device,
                             std::optional<cl_command_queue_properties> flags,
                             ArrayRef<cl_queue_properties> properties, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (!isAmong(device, context->devices))
    return fail(status, CL_INVALID_DEVICE);
  if (!flags)
    return fail(status, CL_INVALID_VALUE);
  if (*flags & CL_QUEUE_ON_DEVICE)
    return fail(status, CL_INVALID_QUEUE_PROPERTIES);
  if (*flags & ~(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE))
    return fail(status, CL_INVALID_VALUE);
  if (!Scheduler::get().start())
    return fail(status, CL_OUT_OF_HOST_MEMORY);
  return succeed(status,
                 (new Queue(*context, *Device::from(device), *flags, properties))->publish());
}

/// The queue flags in a property list, or nothing if the list is invalid.
std::optional<cl_command_queue_properties> flagsIn(ArrayRef<cl_queue_properties> properties) {
  std::optional<cl_command_queue_properties> flags;
  bool sized = false;
  for (; properties.size() > 1; properties = properties.drop_front(2))
    if (properties[0] == CL_QUEUE_PROPERTIES && !flags)
      flags = properties[1];
    else if (properties[0] != CL_QUEUE_SIZE || std::exchange(sized, true))
      return std::nullopt;
  if (sized && !(flags.value_or(0) & CL_QUEUE_ON_DEVICE))
    return std::nullopt;
  return flags.value_or(0);
}

} // namespace

Submission::Submission(cl_command_queue handle, cl_uint waitCount, const cl_event *waitList,
                       cl_event *event)
    : queue(Queue::from(handle)), event(event) {
  if (!queue)
    error = CL_INVALID_COMMAND_QUEUE;
  else if (!agree(waitCount, waitList))
    error = CL_INVALID_EVENT_WAIT_LIST;
  for (cl_uint index = 0; error == CL_SUCCESS && index < waitCount; ++index)
    if (Event *dependency = Event::from(waitList[index]); !dependency)
      error = CL_INVALID_EVENT_WAIT_LIST;
    else if (dependency->context != queue->context)
      error = CL_INVALID_CONTEXT;
    else
      dependencies.push_back(dependency);
}

cl_int Submission::submit(Event &command, bool blocking) const {
  const Ref<Event> alive = &command;
  Scheduler &scheduler = Scheduler::get();
  scheduler.submit(command, dependencies);
  if (blocking) {
    scheduler.wait(command);
    if (const cl_int code = scheduler.takeFailure(*command.queue))
      return code;
    if (command.status != CL_COMPLETE)
      return command.status;
  }
  if (event)
    *event = command.publish();
  return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties flags, cl_int *status) {
  // This older function does not know queues on the device.
  return createQueue(context, device,
                     flags & CL_QUEUE_ON_DEVICE ? std::nullopt : std::optional(flags), {}, status);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *status) {
  const ArrayRef<cl_queue_properties> list = propertyList(properties);
  return createQueue(context, device, flagsIn(list), list, status);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  const cl_int code = clFlush(queue);
  return code == CL_SUCCESS ? Queue::release(queue) : code;
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                             void *place, size_t *size) {
  const Queue *queue = Queue::from(handle);
  if (!queue)
    return CL_INVALID_COMMAND_QUEUE;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_QUEUE_CONTEXT:
    return reply.value<cl_context>(queue->context.get());
  case CL_QUEUE_DEVICE:
    return reply.value<cl_device_id>(queue->device.get());
  case CL_QUEUE_REFERENCE_COUNT:
    return reply.value<cl_uint>(queue->hostReferences());
  case CL_QUEUE_PROPERTIES:
    return reply.value<cl_command_queue_properties>(queue->flags);
  case CL_QUEUE_PROPERTIES_ARRAY:
    return reply.list<cl_queue_properties>(queue->properties);
  case CL_QUEUE_DEVICE_DEFAULT:
    return reply.value<cl_command_queue>(nullptr);
  case CL_QUEUE_SIZE:
    return CL_INVALID_COMMAND_QUEUE;
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clFlush(cl_command_queue queue) {
  if (!Queue::from(queue))
    return CL_INVALID_COMMAND_QUEUE;
  Scheduler::get().flush();
  return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue handle) {
  const Ref<Queue> queue = Queue::from(handle);
  if (!queue)
    return CL_INVALID_COMMAND_QUEUE;
  Scheduler::get().finish(*queue);
  return Scheduler::get().takeFailure(*queue);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                   const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  return submission.error ? submission.error : submission.submit(CL_COMMAND_MARKER);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                    const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  return submission.error ? submission.error : submission.submit(CL_COMMAND_BARRIER);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event) {
  if (Queue::from(queue) && !event)
    return CL_INVALID_VALUE;
  return clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events) {
  if (Queue::from(queue) && (count == 0 || !events))
    return CL_INVALID_VALUE;
  const cl_int code = clEnqueueBarrierWithWaitList(queue, count, events, nullptr);
  return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}
