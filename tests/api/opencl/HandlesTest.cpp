// Wrong handles, lifetimes, and what the device says about itself.
#include "Host.h"

namespace host {
namespace {

using Handles = HostTest;

TEST_F(Handles, OfAnotherKindAreRefused) {
  cl_context other = context;
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(other)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(other)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clReleaseEvent(reinterpret_cast<cl_event>(other)), CL_INVALID_EVENT);
  EXPECT_EQ(clReleaseDevice(reinterpret_cast<cl_device_id>(other)), CL_INVALID_DEVICE);
  EXPECT_EQ(build(reinterpret_cast<cl_program>(other)), CL_INVALID_PROGRAM);
  EXPECT_EQ(launch(reinterpret_cast<cl_kernel>(other), 1), CL_INVALID_KERNEL);
}

TEST_F(Handles, ThatAreStaleOrNumbersAreNotRead) {
  const Owned add = kernel(addSource);
  for (const intptr_t number : {1, 4096, -4096, -8192})
    EXPECT_EQ(clSetKernelArg(add, 0, sizeof number, &number), CL_INVALID_MEM_OBJECT);

  Owned numbers = buffer({1});
  cl_mem stale = numbers;
  setArgument(add, 0, numbers);
  setArgument(add, 1, 1);
  numbers.reset();
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, stale, true, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(launch(add, 1), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Handles, OfAnotherContextAreRefused) {
  const Host other;
  Owned numbers = other.buffer({1});
  Owned event = make(clCreateUserEvent, other.context);
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, numbers, true, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, event.address(), nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(launch(other.kernel(addSource), 1), CL_INVALID_CONTEXT);
}

TEST_F(Handles, AnObjectKeepsItsContextAndCallbacksRunLastFirst) {
  std::string order;
  EXPECT_OK(clSetContextDestructorCallback(
      context, [](cl_context, void *text) { *static_cast<std::string *>(text) += 'a'; }, &order));
  EXPECT_OK(clSetContextDestructorCallback(
      context, [](cl_context, void *text) { *static_cast<std::string *>(text) += 'b'; }, &order));
  cl_context handle = context;
  context.reset();
  EXPECT_EQ(clReleaseContext(handle), CL_INVALID_CONTEXT);
  EXPECT_EQ(info<cl_uint>(clGetContextInfo, handle, CL_CONTEXT_NUM_DEVICES), 1U);
  EXPECT_EQ(order, "");
  queue.reset();
  EXPECT_EQ(order, "ba");
}

TEST_F(Handles, ThePlatformListsTheExtensionsOfItsDevice) {
  const auto platform = info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  EXPECT_EQ(info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS),
            info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
}

TEST_F(Handles, AReplyNeverPassesItsBuffer) {
  std::array<char, 8> text = {'?'};
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_NAME, 1, text.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(text[0], '?');
  EXPECT_EQ(clGetDeviceInfo(device, 0, text.size(), text.data(), nullptr), CL_INVALID_VALUE);
}

TEST_F(Handles, AbsentFeaturesGiveTheirErrorCodes) {
  EXPECT_EQ(refusal(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  const cl_queue_properties onDevice[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, context, device, onDevice),
            CL_INVALID_QUEUE_PROPERTIES);
}

TEST_F(Handles, EachExtensionOfTheDeviceIsAMacroInKernels) {
  std::istringstream names(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  std::ostringstream source;
  for (std::string name; names >> name;)
    if (name != "cl_khr_icd" && name != "cl_khr_il_program")
      source << "#ifndef " << name << "\n#error " << name << "\n#endif\n";
  EXPECT_THAT(source.str(), HasSubstr("cl_khr_fp64"));
  for (const char *version : {"-cl-std=CL1.2", "-cl-std=CL3.0"}) {
    const Owned program = fromSource(source.str());
    EXPECT_OK(build(program, version)) << logOf(program);
  }
}

} // namespace
} // namespace host
