// Command queues, and what all clEnqueue functions have in common.
#pragma once

#include "api/opencl/Event.h"

#include <optional>

namespace lanewise::opencl {

class Queue : public Object<Queue, _cl_command_queue, CL_INVALID_COMMAND_QUEUE>, public Stream {
public:
  Queue(Context &context, Device &device, cl_command_queue_properties flags,
        llvm::ArrayRef<cl_queue_properties> properties)
      : Stream(!(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
               flags & CL_QUEUE_PROFILING_ENABLE),
        context(&context), device(&device), flags(flags), properties(properties) {}

  const Ref<Context> context;
  const Ref<Device> device;
  const cl_command_queue_properties flags;
  const std::vector<cl_queue_properties> properties;
};

/// The parameters that every clEnqueue function has.
class Submission {
public:
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList, cl_event *event);

  /// Submits a command that does no work and only orders others, such as a marker.
  cl_int submit(cl_command_type type, bool blocking = false) const {
    return submit(*new Event(*queue, type), blocking);
  }

  /// `work` returns an error code. It must hold references to the objects that it uses.
  template <class Work> cl_int submit(cl_command_type type, bool blocking, Work work) const {
    struct WorkCommand : Event {
      WorkCommand(Queue &queue, cl_command_type type, Work &&work)
          : Event(queue, type), work(std::move(work)) {}

      cl_int perform(bool skip) override {
        const cl_int code = skip ? CL_SUCCESS : (*work)();
        work.reset();
        return code;
      }

      std::optional<Work> work;
    };
    return submit(*new WorkCommand(*queue, type, std::move(work)), blocking);
  }

  Queue *const queue;
  /// The result of validating the parameters. No other member may be used unless it is CL_SUCCESS.
  cl_int error = CL_SUCCESS;

private:
  cl_int submit(Event &command, bool blocking) const;

  llvm::SmallVector<Task *> dependencies;
  cl_event *const event;
};

} // namespace lanewise::opencl
