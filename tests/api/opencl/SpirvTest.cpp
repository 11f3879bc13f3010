// Programs that are made from SPIR-V.
#include "Host.h"

namespace host {
namespace {

/// Runs a tool on `text`, and gives what it writes.
std::string translate(const std::string &command, const std::string &text) {
  const std::filesystem::path input = scratchFolder() / "input";
  const std::filesystem::path output = scratchFolder() / "output.spv";
  writeFile(input, text);
  const std::string line = command + " '" + input.string() + "' -o '" + output.string() + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): the test made both paths itself.
  EXPECT_EQ(std::system(line.c_str()), 0);
  return readFile(output);
}

std::string fromClang(const std::string &source, const std::string &target = "spirv64") {
  return translate(CLANG " -c -O1 -cl-std=CL2.0 -xcl --target=" + target, source);
}

std::string assembled(const std::string &text) { return translate("spirv-as", text); }

/// Stores constant 7, or its negative if constant 8 is true.
constexpr const char *specializable = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  OpDecorate %number SpecId 7
  OpDecorate %negates SpecId 8
  %void = OpTypeVoid
  %bool = OpTypeBool
  %int = OpTypeInt 32 0
  %pointer = OpTypePointer CrossWorkgroup %int
  %type = OpTypeFunction %void %pointer
  %number = OpSpecConstant %int 5
  %negates = OpSpecConstantFalse %bool
  %k = OpFunction %void None %type
  %x = OpFunctionParameter %pointer
  %entry = OpLabel
  %negative = OpSNegate %int %number
  %chosen = OpSelect %int %negates %negative %number
  OpStore %x %chosen
  OpReturn
  OpFunctionEnd)";

struct Spirv : HostTest {
  Owned<cl_program> fromIL(const std::string &module) const {
    return make(clCreateProgramWithIL, context, module.data(), module.size());
  }

  /// What the context's callback hears when the module is refused.
  std::string whyRefused(const std::string &module) const {
    std::string reason;
    const auto listen = [](const char *text, const void *, size_t, void *place) {
      *static_cast<std::string *>(place) = text;
    };
    const Owned listening = make(clCreateContext, nullptr, 1, &device, listen, &reason);
    EXPECT_EQ(refusal(clCreateProgramWithIL, listening, module.data(), module.size()),
              CL_INVALID_VALUE);
    return reason;
  }
};

TEST_F(Spirv, AKernelOfClangRunsAlsoFromItsBinary) {
  const std::string module = fromClang(readFile(INPUTS "/version1.cl"));
  const Owned program = fromIL(module);
  EXPECT_THAT(run(kernelOf(program), 4, 4), ElementsAre(43, 32, 21, 10));
  EXPECT_THAT(run(kernelOf(fromBinary(binaryOf(program))), 4, 4), ElementsAre(43, 32, 21, 10));
  if (const char *p = std::getenv("FIXTURE"))
    writeFile(p, binaryOf(program));

  std::string given(module.size(), 0);
  EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_IL, given.size(), given.data(), nullptr));
  EXPECT_EQ(given, module);
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "");
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION),
              testing::StartsWith("SPIR-V_1.0 SPIR-V_1.1"));
}

// Release 0.1.0 made this file from clang's SPIR-V for version1.cl. It must never be made again.
TEST_F(Spirv, ABinaryOfVersion1Loads) {
  const Owned stored = kernelOf(fromBinary(readFile(INPUTS "/version1-spirv.bin")));
  EXPECT_THAT(run(stored, 4, 4), ElementsAre(43, 32, 21, 10));
}

TEST_F(Spirv, KernelsTakeEveryKindOfArgument) {
  const Owned k = kernelOf(fromIL(fromClang(R"(
    typedef struct { char c; long l; } Pair;
    kernel void k(global int *x, constant int *c, local int *l, float3 v, Pair p,
                  read_only image2d_t image, sampler_t sampler) {
      *l = *c;
      barrier(CLK_LOCAL_MEM_FENCE);
      *x = *l + v.z + p.c + p.l + read_imagef(image, sampler, (float2)(9, 9)).x; })")));
  const Owned constants = buffer({1});
  const cl_image_format format = {CL_R, CL_FLOAT};
  float texel = 50000;
  const Owned image =
      make(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &format, 1, 1, 0, &texel);
  setArgument(k, 1, constants);
  EXPECT_OK(clSetKernelArg(k, 2, sizeof(int), nullptr));
  setArgument(k, 3, std::array<float, 4>{0, 0, 20});
  setArgument(k, 4, std::array<int64_t, 2>{3, 4000});
  setArgument(k, 5, image);
  setArgument(k, 6,
              make(clCreateSampler, context, false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
  EXPECT_THAT(run(k, 1), ElementsAre(54024));
}

TEST_F(Spirv, EachBuildTakesTheLatestSpecializations) {
  const Owned program = fromIL(assembled(specializable));
  EXPECT_THAT(run(kernelOf(program), 1), ElementsAre(5));
  const int number = 42;
  const cl_uchar yes = 2;
  EXPECT_OK(clSetProgramSpecializationConstant(program, 7, sizeof number, &number));
  EXPECT_THAT(run(kernelOf(program), 1), ElementsAre(42));
  EXPECT_OK(clSetProgramSpecializationConstant(program, 8, sizeof yes, &yes));
  EXPECT_THAT(run(kernelOf(program), 1), ElementsAre(-42));

  EXPECT_EQ(clSetProgramSpecializationConstant(program, 9, 4, &number), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 8, 4, &number), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 7, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(fromSource(addSource), 7, 4, &number),
            CL_INVALID_PROGRAM);
}

TEST_F(Spirv, ObjectsLinkWithThoseOfSourceInBothDirections) {
  const Owned module = fromIL(fromClang("int f(int); int g(int n) { return 10 * n; }"
                                        "kernel void k(global int *x) { *x = f(4); }"));
  const Owned source = fromSource("int g(int); int f(int n) { return g(n) + 2; }");
  const cl_program objects[] = {module, source};
  for (cl_program object : objects)
    EXPECT_OK(clCompileProgram(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr))
        << logOf(object);
  const Owned program = make(clLinkProgram, context, 0, nullptr, "", 2, objects, nullptr, nullptr);
  EXPECT_EQ(logOf(program), "");
  EXPECT_THAT(run(make(clCreateKernel, program, "k"), 1), ElementsAre(42));
}

TEST_F(Spirv, TheExtensionHasTheSameFunction) {
  const auto create =
      reinterpret_cast<decltype(&clCreateProgramWithIL)>(clGetExtensionFunctionAddressForPlatform(
          info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
          "clCreateProgramWithILKHR"));
  ASSERT_NE(create, nullptr);
  const std::string module = assembled(specializable);
  EXPECT_THAT(run(kernelOf(make(create, context, module.data(), module.size())), 1), Each(5));
}

TEST_F(Spirv, WhatIsNoModuleForThisDeviceIsRefusedWithAReason) {
  const std::string module = assembled(specializable);
  EXPECT_EQ(refusal(clCreateProgramWithIL, context, module.data(), 0), CL_INVALID_VALUE);
  for (size_t size = 1; size < module.size(); ++size)
    EXPECT_THAT(whyRefused(module.substr(0, size)), HasSubstr("word")) << size;
  EXPECT_THAT(whyRefused(specializable), HasSubstr("SPIR-V"));
  EXPECT_THAT(whyRefused(fromClang(addSource, "spirv32")), HasSubstr("64-bit"));
  std::string shader = specializable;
  EXPECT_THAT(whyRefused(assembled(shader.replace(shader.find("Kernel"), 6, "Shader"))),
              HasSubstr("Kernel"));
}

TEST_F(Spirv, WhatCannotRunIsInTheLog) {
  const auto failureOf = [&](const std::string &module) {
    const Owned program = fromIL(module);
    EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
    return logOf(program);
  };
  std::string faulty = specializable;
  EXPECT_THAT(failureOf(assembled(faulty.replace(faulty.rfind("%chosen"), 7, "%negates"))),
              testing::ContainsRegex("word [0-9]+: OpStore"));
}

TEST_F(Spirv, HasVariablesAndPartialGroups) {
  const std::string module = fromClang(
      "global int n = 4; kernel void k(global int *x) {"
      "  x[get_global_id(0)] = n + get_local_size(0) + 10 * get_enqueued_local_size(0); }");
  const auto program = [&] {
    return make(clCreateProgramWithIL, context, module.data(), module.size());
  };
  EXPECT_THAT(run(kernelOf(program()), 3, 2), ElementsAre(26, 26, 25));
  EXPECT_EQ(launch(kernelOf(program(), "-cl-uniform-work-group-size"), 3, 2),
            CL_INVALID_WORK_GROUP_SIZE);
}

} // namespace
} // namespace host
