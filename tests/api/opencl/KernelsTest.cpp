// Arguments, launches and the queries about kernels.
#include "Host.h"

namespace host {
namespace {

using Kernels = HostTest;

TEST_F(Kernels, SmallGroupsAreMergedOnlyWhereAKernelCannotTell) {
  const auto withGroupsOfThree = [&](const std::string &value) {
    return run(
        kernel("kernel void k(global int *x) { int i = get_global_id(0); x[i] += " + value + "; }"),
        39, 3);
  };
  EXPECT_THAT(withGroupsOfThree("1"), Each(1));
  EXPECT_THAT(withGroupsOfThree("get_local_id(0) == i % 3"), Each(1));
  EXPECT_THAT(withGroupsOfThree("get_group_id(0) == i / 3"), Each(1));
  EXPECT_THAT(withGroupsOfThree("sub_group_reduce_add(1)"), Each(3));
}

TEST_F(Kernels, WithoutALocalSizeEachWorkItemRunsOnce) {
  const std::string start = R"(kernel void k(global int *x) {
    const size_t column = get_global_id(0) - get_global_offset(0);
    x[get_global_id(1) * get_global_size(0) + column] += )";
  const Owned blind = kernel(start + "1; }");
  const Owned seeing =
      kernel(start + "get_num_groups(0) * get_local_size(0) == get_global_size(0); }");
  for (const auto &[width, height] :
       {std::pair<size_t, size_t>(5, 1), {5, 9}, {17, 3}, {67, 67}, {320, 64}, {20011, 2}})
    for (cl_kernel each : {cl_kernel(blind), cl_kernel(seeing)}) {
      std::vector<int> expected(width * height + 300);
      const Owned counts = buffer(expected);
      std::fill_n(expected.begin(), width * height, 1);
      setArgument(each, 0, counts);
      const size_t offset[] = {height - 1, 0}, global[] = {width, height};
      EXPECT_OK(
          clEnqueueNDRangeKernel(queue, each, 2, offset, global, nullptr, 0, nullptr, nullptr));
      EXPECT_EQ(read(counts), expected) << width << 'x' << height;
    }
}

TEST_F(Kernels, ALaunchKeepsTheArgumentsThatItWasEnqueuedWith) {
  const Owned add = kernel(addSource);
  const Owned first = buffer({0, 0});
  const Owned second = buffer({0, 0});
  setArgument(add, 0, first);
  setArgument(add, 1, 1);
  const Owned clone = make(clCloneKernel, add);
  EXPECT_OK(launch(add, 2));
  setArgument(add, 0, second);
  setArgument(add, 1, 10);
  EXPECT_OK(launch(add, 2));
  EXPECT_OK(launch(clone, 1));
  EXPECT_THAT(read(first), ElementsAre(2, 1));
  EXPECT_THAT(read(second), ElementsAre(10, 10));
}

TEST_F(Kernels, TakeEveryKindOfArgument) {
  struct Big {
    cl_char tag;
    cl_long16 numbers;
  };
  const Owned mixed = kernel(R"(
    typedef struct { char tag; long16 numbers; } Big;
    kernel void k(global int *x, char c, Big big, float3 v, double d, constant int *table,
                  global int *none, local int *shared) {
      shared[get_local_id(0)] = get_local_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = c + big.tag + big.numbers.sf + v.z + d + table[1] + (none == 0) +
                            shared[1 - get_local_id(0)];
    })");
  Big big = {20, {}};
  big.numbers.s[15] = 300;
  const Owned table = buffer({0, 600000});
  setArgument(mixed, 1, cl_char(2));
  setArgument(mixed, 2, big);
  setArgument(mixed, 3, cl_float3{{0, 0, 4000}});
  setArgument(mixed, 4, 50000.0);
  setArgument(mixed, 5, table);
  setArgument(mixed, 6, cl_mem());
  EXPECT_OK(clSetKernelArg(mixed, 7, 8, nullptr));
  EXPECT_THAT(run(mixed, 2, 2), ElementsAre(654324, 654323));

  EXPECT_EQ(clSetKernelArg(mixed, 1, 4, &big), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(mixed, 1, 1, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(mixed, 7, 8, &big), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(mixed, 8, 8, &big), CL_INVALID_ARG_INDEX);
  setArgument(mixed, 0, table);
  EXPECT_OK(clSetKernelArg(mixed, 7, SIZE_MAX, nullptr));
  EXPECT_EQ(launch(mixed, 2, 2), CL_OUT_OF_RESOURCES);
}

TEST_F(Kernels, WrongRangesHaveTheirErrorCodes) {
  const Owned empty = kernel("kernel void k() {}");
  const auto enqueue = [&](cl_uint dimensions, std::array<size_t, 2> offset,
                           std::array<size_t, 2> global, std::array<size_t, 2> local) {
    return clEnqueueNDRangeKernel(queue, empty, dimensions, offset.data(), global.data(),
                                  local.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(enqueue(0, {}, {1}, {1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(1, {}, {3}, {2}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(1, {}, {3}, {0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(2, {}, {128, 128}, {128, 128}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(1, {}, {8192}, {8192}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(enqueue(1, {SIZE_MAX}, {2}, {1}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(2, {}, {1UL << 32, 1UL << 32}, {1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_OK(enqueue(2, {}, {4, 0}, {1, 1}));
  EXPECT_EQ(launch(kernel(addSource), 1), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Kernels, RunWithMoreLocalSizesThanGetCodeOfTheirOwn) {
  const Owned sizes =
      kernel("kernel void k(global int *x) {"
             "  x[get_global_id(0)] = get_local_size(0) + 100 * get_num_groups(0); }");
  for (int local = 1; local <= 20; ++local)
    EXPECT_THAT(run(sizes, 2 * local, local), Each(200 + local));
}

TEST_F(Kernels, DescribeThemselves) {
  const std::string source = R"(
    __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
    kernel void k(global const float4 *restrict in, unsigned short n, local volatile int *shared) {
      local int table[10];
      table[n] = shared[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      shared[1] = table[1];
    })";
  const Owned k = kernel(source, "-cl-kernel-arg-info");
  EXPECT_EQ(info<std::string>(clGetKernelInfo, k, CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
  const Owned reloaded =
      kernelOf(fromBinary(binaryOf(info<cl_program>(clGetKernelInfo, k, CL_KERNEL_PROGRAM))));
  EXPECT_EQ(info<std::string>(clGetKernelInfo, reloaded, CL_KERNEL_ATTRIBUTES), "");
  // A local size of (4, 2) has no form with one dimension.
  const size_t subgroups = 1;
  size_t local = 9;
  EXPECT_OK(clGetKernelSubGroupInfo(k, device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                                    sizeof subgroups, &subgroups, sizeof local, &local, nullptr));
  EXPECT_EQ(local, 0U);
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, k, 1, CL_KERNEL_ARG_TYPE_NAME), "ushort");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, k, 2, CL_KERNEL_ARG_NAME), "shared");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            cl_bitfield(CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
  EXPECT_EQ(info<cl_int>(clGetKernelArgInfo, k, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_LOCAL);
  EXPECT_OK(clSetKernelArg(k, 2, 8, nullptr));
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, k, device, CL_KERNEL_LOCAL_MEM_SIZE), 48U);
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, k, device, CL_KERNEL_WORK_GROUP_SIZE), 8U);
  EXPECT_EQ(launch(k, 4, 4), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(clGetKernelArgInfo(kernel(source), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_F(Kernels, SubgroupsAreAnExtensionWithIndependentProgress) {
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
              HasSubstr("cl_khr_subgroups"));
  EXPECT_TRUE(
      info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS));
  const auto platform = info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  EXPECT_TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR"));
}

TEST_F(Kernels, SubgroupsAreAsTheQueriesSay) {
  for (const std::string attribute : {"", "__attribute__((intel_reqd_sub_group_size(4)))"}) {
    const Owned k = kernel(attribute + R"( kernel void k(global int *x) {
      x[get_global_id(0)] = 100 * get_max_sub_group_size() + get_num_sub_groups(); })");
    const size_t local = 42;
    const auto ask = [&](cl_kernel_sub_group_info name) {
      return info<size_t>(clGetKernelSubGroupInfo, k, device, name, sizeof local, &local);
    };
    const int answers = 100 * ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE) +
                        ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE);
    EXPECT_EQ(answers, attribute.empty() ? 1603 : 411);
    EXPECT_THAT(run(k, local, local), Each(answers));
  }
}

TEST_F(Kernels, AtomicsOfBothWidthsCountEveryWorkItem) {
  const Owned count = kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    kernel void k(global int *x) { atom_add((global long *)x, 1L << 32); atomic_inc(x + 2); })");
  const std::vector<int> counts = run(count, 100'000);
  EXPECT_THAT(std::vector(counts.begin(), counts.begin() + 3), ElementsAre(0, 100'000, 100'000));
}

TEST_F(Kernels, PrintToStandardOutput) {
  const Owned print =
      kernel(R"(kernel void k() { printf("%s %v2d %.1f\n", "a", (int2)(1, 2), 0.5f); })");
  testing::internal::CaptureStdout();
  EXPECT_OK(launch(print, 2));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "a 1,2 0.5\na 1,2 0.5\n");
}

} // namespace
} // namespace host
