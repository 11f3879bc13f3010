// Sub-devices, and the settings that shape the device. It reads those once, so each gets a process.
#include "Host.h"

#include <sched.h>

namespace host {
namespace {

cl_uint coresOf(cl_device_id device) {
  return info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

TEST(Devices, ShareAContextItsProgramsAndItsBuffers) {
  cl_device_id root = deviceOf("lanewise");
  if (coresOf(root) == 1)
    GTEST_SKIP() << "one core cannot be divided";
  const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                 coresOf(root) - 1, 0, 0};
  std::array<cl_device_id, 2> parts{};
  EXPECT_OK(clCreateSubDevices(root, counts, 2, parts.data(), nullptr));
  const Owned first(parts[0]), second(parts[1]);
  EXPECT_EQ(coresOf(first), 1U);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, second, CL_DEVICE_PARENT_DEVICE), root);

  const Host host(parts[0]);
  EXPECT_THAT(
      host.run(host.kernel("kernel void k(global int *x) { x[get_global_id(0)] = 3; }"), 4096),
      Each(3));
  EXPECT_EQ(refusal(clCreateCommandQueue, host.context, second, 0), CL_INVALID_DEVICE);

  const Owned both = make(clCreateContext, nullptr, 2, parts.data(), nullptr, nullptr);
  const char *text = addSource;
  const Owned program = make(clCreateProgramWithSource, both, 1, &text, nullptr);
  EXPECT_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  using Sizes = std::array<size_t, 2>;
  EXPECT_THAT(info<Sizes>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
              Each(testing::Gt(0)));

  const cl_device_partition_property tooMany[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, coresOf(root),
                                                  0, 0};
  EXPECT_EQ(clCreateSubDevices(root, tooMany, 0, nullptr, nullptr),
            CL_INVALID_DEVICE_PARTITION_COUNT);
}

void askForAGpu() {
  setenv("LANEWISE_DEVICE_TYPE", "gpu", 1);
  cl_device_id device = deviceOf("lanewise");
  EXPECT_EQ(info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  make(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr);
  EXPECT_EQ(refusal(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr),
            CL_DEVICE_NOT_FOUND);
}

TEST(Devices, TheEnvironmentMayMakeItAGpu) {
  EXPECT_EXIT((askForAGpu(), std::exit(HasFailure())), testing::ExitedWithCode(0), "");
}

void keepToOneCore() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  EXPECT_EQ(sched_setaffinity(0, sizeof cores, &cores), 0);
  EXPECT_EQ(coresOf(deviceOf("lanewise")), 1U);
}

TEST(Devices, HaveTheCoresOfTheAffinityMask) {
  EXPECT_EXIT((keepToOneCore(), std::exit(HasFailure())), testing::ExitedWithCode(0), "");
}

TEST(Devices, DoublesHaveTheRoundingModesThatTheFullProfileDemands) {
  constexpr cl_device_fp_config modes = CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
  EXPECT_EQ(
      info<cl_device_fp_config>(clGetDeviceInfo, deviceOf("lanewise"), CL_DEVICE_DOUBLE_FP_CONFIG) &
          modes,
      modes);
}

} // namespace
} // namespace host
