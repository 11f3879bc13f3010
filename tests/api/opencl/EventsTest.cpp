// The order of commands, events, callbacks and profiling.
#include "Host.h"

#include <future>
#include <thread>

namespace host {
namespace {

struct Events : HostTest {
  Owned<cl_event> write(cl_command_queue on, int value, std::vector<cl_event> after = {}) const {
    Owned<cl_event> event;
    EXPECT_OK(clEnqueueFillBuffer(on, cell, &value, 4, 0, 4, after.size(),
                                  after.empty() ? nullptr : after.data(), event.address()));
    return event;
  }

  Owned<cl_mem> cell = buffer({0});
  Owned<cl_event> gate = make(clCreateUserEvent, context);
};

void fulfil(cl_event, cl_int status, void *promise) {
  std::promise<cl_int> mine = std::move(*static_cast<std::promise<cl_int> *>(promise));
  mine.set_value(status);
}

TEST_F(Events, AUserEventHoldsBackAQueue) {
  const Owned first = write(queue, 1, {gate});
  const Owned second = write(queue, 2);
  EXPECT_OK(clFlush(queue));
  EXPECT_EQ(statusOf(second), CL_QUEUED);
  const std::jthread opener([&] { EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE)); });
  EXPECT_THAT(read(cell), ElementsAre(2));
  EXPECT_EQ(statusOf(first), CL_COMPLETE);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
}

TEST_F(Events, AFailureEndsTheCommandsThatListItAndNoOthers) {
  const Owned first = write(queue, 1, {gate});
  Owned second = write(queue, 2, {first});
  std::promise<cl_int> heard;
  std::future<cl_int> status = heard.get_future();
  EXPECT_OK(clSetEventCallback(second, CL_COMPLETE, fulfil, &heard));
  EXPECT_OK(clSetUserEventStatus(gate, -7));
  EXPECT_EQ(clWaitForEvents(1, second.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(status.get(), 0);
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, cell, true, 0, 4, &value, 1, gate.address(), nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(read(cell), ElementsAre(0));
}

TEST_F(Events, OutOfOrderCommandsPassEachOtherButNotABarrier) {
  const Owned loose = queueWith(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Owned held = write(loose, 1, {gate});
  Owned<cl_event> marker;
  EXPECT_OK(clEnqueueMarkerWithWaitList(loose, 0, nullptr, marker.address()));
  EXPECT_OK(clWaitForEvents(1, write(loose, 2).address()));
  EXPECT_EQ(statusOf(marker), CL_QUEUED);
  EXPECT_OK(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  const Owned last = write(loose, 3);
  EXPECT_EQ(statusOf(last), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(loose));
  EXPECT_THAT(read(cell), ElementsAre(3));
}

TEST_F(Events, ALongRowOfOutOfOrderBarriersKeepsItsOrder) {
  const Owned loose = queueWith(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Owned held = write(loose, -1, {gate});
  for (int value = 0; value <= 20000; ++value) {
    EXPECT_OK(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
    write(loose, value);
  }
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(loose));
  EXPECT_THAT(read(cell), ElementsAre(20000));
}

// The queue grows long enough for an enqueue to wait for its commands.
TEST_F(Events, ADestructorCallbackMayTakeTheHostsLockAndEnqueue) {
  struct Shared {
    Events &test;
    std::mutex mutex = {};
    std::promise<void> done = {};
  } shared{*this};
  std::future<void> done = shared.done.get_future();
  {
    const std::scoped_lock lock(shared.mutex);
    Owned doomed = buffer({0});
    EXPECT_OK(clSetMemObjectDestructorCallback(
        doomed,
        [](cl_mem, void *data) {
          Shared &shared = *static_cast<Shared *>(data);
          std::promise<void> mine = std::move(shared.done);
          {
            const std::scoped_lock lock(shared.mutex);
            shared.test.write(shared.test.queue, 7);
          }
          mine.set_value();
        },
        &shared));
    EXPECT_OK(clEnqueueMigrateMemObjects(queue, 1, doomed.address(), 0, 0, nullptr, nullptr));
    doomed.reset();
    for (int count = 0; count < 1100; ++count)
      write(queue, 1);
  }
  done.get();
  EXPECT_THAT(read(cell), ElementsAre(7));
}

TEST_F(Events, AWaitReachesIntoAnotherQueue) {
  const Owned other = queueWith(0);
  const Owned first = write(other, 1);
  EXPECT_OK(clEnqueueBarrierWithWaitList(queue, 1, std::array<cl_event, 1>{first}.data(), nullptr));
  EXPECT_THAT(read(cell), ElementsAre(1));
}

TEST_F(Events, CallbacksComeWithoutAWaitAndForStatusesAlreadyPassed) {
  const Owned event = write(queue, 1);
  for (const cl_int wanted : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}) {
    std::promise<cl_int> heard;
    std::future<cl_int> status = heard.get_future();
    EXPECT_OK(clSetEventCallback(event, wanted, fulfil, &heard));
    EXPECT_EQ(status.get(), wanted);
  }
  EXPECT_EQ(clSetEventCallback(event, CL_QUEUED, fulfil, nullptr), CL_INVALID_VALUE);
}

TEST_F(Events, ACallbackMayCallTheDriverAndNeedALockThatTheWaiterHolds) {
  struct Shared {
    std::mutex mutex;
    cl_event gate;
  };
  static Shared shared;
  std::unique_lock lock(shared.mutex);
  shared.gate = gate;
  Owned event = write(queue, 1);
  const auto open = [](cl_event, cl_int, void *) {
    const std::scoped_lock lock(shared.mutex);
    EXPECT_OK(clSetUserEventStatus(shared.gate, CL_COMPLETE));
  };
  EXPECT_OK(clSetEventCallback(event, CL_COMPLETE, open, nullptr));
  event.reset();
  EXPECT_OK(clFinish(queue));
  lock.unlock();
  EXPECT_OK(clWaitForEvents(1, gate.address()));
}

TEST_F(Events, ALongQueueBehindAUserEventDoesNotBlockItsHost) {
  write(queue, 0, {gate});
  for (int value = 1; value <= 5000; ++value)
    write(queue, value);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(cell), ElementsAre(5000));
}

TEST_F(Events, AWriteInAnotherQueueEndsAKernelThatSpins) {
  const Owned spin = kernel("kernel void k(global atomic_int *x) {"
                            "  while (!atomic_load(x)) {} atomic_store(x, 2); }",
                            "-cl-std=CL3.0");
  if (__has_feature(thread_sanitizer))
    GTEST_SKIP() << "it does not see that the kernel orders the write before the read";
  setArgument(spin, 0, cell);
  EXPECT_OK(launch(spin, 1));
  EXPECT_OK(clFlush(queue));
  const Owned other = queueWith(0);
  write(other, 1);
  EXPECT_OK(clFlush(other));
  EXPECT_THAT(read(cell), ElementsAre(2));
}

TEST_F(Events, ANativeKernelGetsACopyOfItsArgumentsWithAddresses) {
  struct Arguments {
    int value;
    void *buffer;
  } arguments{7, nullptr};
  const void *place = static_cast<const void *>(&arguments.buffer);
  const auto store = [](void *copy) {
    const auto &[value, buffer] = *static_cast<Arguments *>(copy);
    *static_cast<int *>(buffer) = value;
  };
  EXPECT_OK(clEnqueueNativeKernel(queue, store, &arguments, sizeof arguments, 1, cell.address(),
                                  &place, 0, nullptr, nullptr));
  arguments.value = 8;
  EXPECT_THAT(read(cell), ElementsAre(7));
}

TEST_F(Events, ProfilingTimesAscendOnTheHostsClock) {
  const Owned timed = queueWith(CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl_ulong> times(1);
  EXPECT_OK(clGetHostTimer(device, times.data()));
  const Owned event = write(timed, 1, {gate});
  EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(timed));
  for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name)
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, name));
  EXPECT_OK(clGetHostTimer(device, &times.emplace_back()));
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

} // namespace
} // namespace host
