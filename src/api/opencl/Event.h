// Events. Every command is an Event object, whether or not the host asks for a handle to it.
#pragma once

#include "api/opencl/Context.h"
#include "runtime/Stream.h"

namespace lanewise::opencl {

class Queue;

// A task's status goes to the host as it is.
static_assert(Task::waiting == CL_QUEUED && Task::ready == CL_SUBMITTED &&
              Task::running == CL_RUNNING && Task::complete == CL_COMPLETE &&
              Task::interrupted == CL_OUT_OF_RESOURCES &&
              Task::skipped == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

class Event : public Object<Event, _cl_event, CL_INVALID_EVENT, Task> {
public:
  /// Makes a user event.
  explicit Event(Context &context);
  Event(Queue &queue, cl_command_type type);
  ~Event() override;

  const Ref<Context> context;
  /// Null for a user event.
  const Ref<Queue> queue;
  const cl_command_type type;
};

} // namespace lanewise::opencl
