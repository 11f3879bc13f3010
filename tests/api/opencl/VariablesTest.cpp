// Variables in global memory at program scope.
#include "Host.h"

namespace host {
namespace {

using Variables = HostTest;

constexpr const char *source = R"(
  global int total = 100;
  global int *global place = &total;
  kernel void add(global int *x) { x[get_global_id(0)] = atomic_inc(place) > 0; }
  kernel void get(global int *x) { *x = total; }
  kernel void expose(global ulong *x) { *x = (ulong)&total; }
  kernel void twice(global int *x) { total = 1; *x += 1; total *= 2; })";

TEST_F(Variables, AreSharedByTheKernelsOfOneProgramAndByNoOther) {
  const Owned program = fromSource(source);
  EXPECT_OK(build(program, "-cl-std=CL3.0")) << logOf(program);
  EXPECT_EQ(info<size_t>(clGetProgramBuildInfo, program, device,
                         CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
            12U);
  const Owned add = make(clCreateKernel, program, "add");
  // Whole vectors, a partly filled one, and partial groups each have code of their own.
  EXPECT_THAT(run(add, 64), Each(1));
  EXPECT_THAT(run(add, 5), Each(1));
  EXPECT_THAT(run(add, 11, 4), Each(1));
  EXPECT_THAT(run(make(clCreateKernel, program, "get"), 1), Each(180));

  const Owned copy = fromBinary(binaryOf(program));
  EXPECT_OK(build(copy));
  EXPECT_THAT(run(make(clCreateKernel, copy, "get"), 1), Each(100));
}

TEST_F(Variables, MayBePassedBackAsAnArgument) {
  const Owned program = fromSource(source);
  EXPECT_OK(build(program, "-cl-std=CL3.0"));
  const Owned expose = make(clCreateKernel, program, "expose");
  const Owned twice = make(clCreateKernel, program, "twice");
  int *total = nullptr;
  EXPECT_OK(clSetKernelArgSVMPointer(expose, 0, static_cast<void *>(&total)));
  EXPECT_OK(launch(expose, 1));
  EXPECT_OK(clFinish(queue));
  EXPECT_OK(clSetKernelArgSVMPointer(twice, 0, total));
  EXPECT_OK(launch(twice, 1));
  EXPECT_THAT(run(make(clCreateKernel, program, "get"), 1), Each(4));
}

TEST_F(Variables, AreLinkedAcrossUnitsAndStaticOnesStayApart) {
  std::array<cl_program, 2> units{};
  const Owned first = fromSource("global int shared = 3; static global int own = 10;"
                                 "int next() { return shared++ + own++; }");
  const Owned second =
      fromSource("extern global int shared; static global int own = 200; int next();"
                 "kernel void k(global int *x) { *x = next(); *x += shared + own++; }");
  units = {first, second};
  for (cl_program unit : units)
    EXPECT_OK(
        clCompileProgram(unit, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr, nullptr));
  const Owned linked =
      make(clLinkProgram, context, 0, nullptr, "", 2, units.data(), nullptr, nullptr);
  const Owned k = make(clCreateKernel, linked, "k");
  EXPECT_THAT(run(k, 1), Each(217));
  EXPECT_THAT(run(k, 1), Each(221));
}

} // namespace
} // namespace host
