// Random kernels give valid modules, and the interpreter's results on other people's drivers.
#include "compiler/Spirv.h"
#include "exec/SwiftShader.h"
#include "exec/opencl/OpenCLDevice.h"
#include "exec/vulkan/Load.h"
#include "random/Cases.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// The pipeline ends with the validator.
std::string checkCompiles(const Function &kernel, const Trial &) {
  using enum spirv::Environment;
  using enum spv::Capability;
  for (const spirv::Profile &profile :
       {spirv::Profile{OpenCL}, {Vulkan}, {Vulkan, spirv::newestVersion, {Int8, Int16, Int64}}})
    if (Error error = compileToSpirv(kernel, profile).takeError())
      return "refused: " + toString(std::move(error));
  return "";
}

std::string checkOnVulkan(const Function &kernel, const Trial &trial) {
  return checkOnDevice(kernel, trial, lavapipeSubgroupSize,
                       [&] { return loadOnVulkan(kernel, "llvmpipe"); });
}

/// SwiftShader has no integers but those of 32 bits, so this tests how the others are lowered.
std::string checkOnSwiftShader(const Function &kernel, const Trial &trial) {
  return checkOnDevice(kernel, trial, subgroupSizeOf(kernel, swiftShaderSubgroupSize), [&] {
    chooseSwiftShader();
    return loadOnVulkan(kernel, "SwiftShader");
  });
}

/// LANEWISE_SPIRV_DEVICE is a part of the name of an OpenCL device that takes SPIR-V.
const char *openCLDevice() { return std::getenv("LANEWISE_SPIRV_DEVICE"); }

std::string checkOnOpenCL(const Function &kernel, const Trial &trial) {
  return checkOnDevice(kernel, trial, defaultSubgroupSize,
                       [&] { return loadOnOpenCLAsSpirv(kernel, openCLDevice()); });
}

TEST(RandomSpirv, KernelsGiveValidModules) { forEachKernel(30, checkCompiles); }
TEST(RandomSpirv, GraphsGiveValidModules) { forEachGraph(100, {}, checkCompiles); }
TEST(RandomSpirv, KernelsRunOnVulkan) { forEachKernel(40, checkOnVulkan); }

/// This kernel has six loops in a row, whose untaken exits Mesa 25 merges if they share a
/// condition.
TEST(RandomSpirv, ConsecutiveLocksRunOnVulkan) {
  const KernelCase each(2832);
  EXPECT_EQ(
      each.reducedFailure([&](Function &kernel) { return checkOnVulkan(kernel, each.trial); }), "");
}

TEST(RandomSpirv, GraphsRunOnVulkan) {
  forEachGraph(30, {.subgroupOperations = false}, checkOnVulkan);
}

TEST(RandomSpirv, KernelsRunOnSwiftShader) { forEachKernel(12, checkOnSwiftShader); }

TEST(RandomSpirv, GraphsRunOnSwiftShader) {
  forEachGraph(12, {.subgroupOperations = false}, checkOnSwiftShader);
}

TEST(RandomSpirv, KernelsRunOnOpenCL) {
  if (!openCLDevice())
    GTEST_SKIP() << "LANEWISE_SPIRV_DEVICE is not set";
  forEachSeed(60, [](uint64_t seed) {
    const KernelCase each(seed);
    // OpenCL does not say where lanes rejoin, nor that one may wait for another.
    if (each.kernel.seesSubgroups || each.kernel.waits)
      return std::string();
    return each.reducedFailure([&](Function &kernel) { return checkOnOpenCL(kernel, each.trial); });
  });
}

TEST(RandomSpirv, GraphsRunOnOpenCL) {
  if (!openCLDevice())
    GTEST_SKIP() << "LANEWISE_SPIRV_DEVICE is not set";
  forEachGraph(30, {.subgroupOperations = false}, checkOnOpenCL);
}

} // namespace
