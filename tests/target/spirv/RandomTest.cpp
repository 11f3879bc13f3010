// Random kernels give valid modules, and the interpreter's results on other people's drivers.
#include "device/OpenCLDevice.h"
#include "driver/Devices.h"
#include "driver/Source.h"
#include "driver/Spirv.h"
#include "random/RandomCfg.h"
#include "random/RandomKernel.h"
#include "random/Reduce.h"
#include "random/Trial.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

using Check = function_ref<std::string(const Function &, const Trial &)>;

/// Where lanes rejoin is the driver's choice, so a subgroup operation has no one right result.
std::string withoutSubgroups(const std::string &source) {
  std::string kept;
  for (const StringRef line : split(source, '\n'))
    if (!line.contains("sub_group"))
      kept += (line + "\n").str();
  return kept;
}

void forEachKernel(uint64_t count, bool subgroups, Check check) {
  forEachSeed(count, [&](uint64_t seed) {
    Random random(~seed);
    const Trial trial = randomTrial(random);
    const std::string whole = randomKernel(seed);
    const std::string failure =
        reducedFailure(subgroups ? whole : withoutSubgroups(whole), [&](const std::string &source) {
          SourceOptions options;
          options.path = "random.cl";
          Expected<Program> program =
              loadProgram(MemoryBuffer::getMemBufferCopy(source), options, Form::KernelIR, nulls());
          if (!program)
            return "invalid: " + toString(program.takeError());
          Expected<Function *> kernel = findKernel(*program->module, "k");
          return kernel ? check(**kernel, trial) : "invalid: " + toString(kernel.takeError());
        });
    return failure.empty() ? "" : trial.describe() + "\n" + failure;
  });
}

void forEachGraph(uint64_t count, bool subgroups, Check check) {
  forEachSeed(count, [&](uint64_t seed) {
    LLVMContext context;
    Random random(~seed);
    const Trial trial = randomTrial(random);
    const std::string failure = reducedFailure(
        *randomCfg(seed, context, {.subgroupOperations = subgroups}),
        [&](const Module &module) { return check(*module.getFunction("k"), trial); });
    return failure.empty() ? "" : trial.describe() + "\n" + failure;
  });
}

/// The pipeline ends with the validator.
std::string checkCompiles(const Function &kernel, const Trial &) {
  using enum spirv::Environment;
  using enum spv::Capability;
  for (const spirv::Profile &profile :
       {spirv::Profile{OpenCL}, {Vulkan}, {Vulkan, spirv::newestVersion, {Int8, Int16}}})
    if (Error error = compileToSpirv(kernel, profile).takeError())
      return "refused: " + toString(std::move(error));
  return "";
}

std::string checkOnVulkan(const Function &kernel, const Trial &trial) {
  return checkOnDevice(kernel, trial, 8, [&] { return loadOnVulkan(kernel, "llvmpipe"); });
}

/// LANEWISE_SPIRV_DEVICE is a part of the name of an OpenCL device that takes SPIR-V.
const char *openCLDevice() { return std::getenv("LANEWISE_SPIRV_DEVICE"); }

std::string checkOnOpenCL(const Function &kernel, const Trial &trial) {
  return checkOnDevice(kernel, trial, defaultSubgroupSize,
                       [&] { return loadOnOpenCLAsSpirv(kernel, openCLDevice()); });
}

TEST(RandomSpirv, KernelsGiveValidModules) { forEachKernel(30, true, checkCompiles); }
TEST(RandomSpirv, GraphsGiveValidModules) { forEachGraph(100, true, checkCompiles); }
TEST(RandomSpirv, KernelsRunOnVulkan) { forEachKernel(20, false, checkOnVulkan); }
TEST(RandomSpirv, GraphsRunOnVulkan) { forEachGraph(30, false, checkOnVulkan); }

TEST(RandomSpirv, KernelsRunOnOpenCL) {
  if (!openCLDevice())
    GTEST_SKIP() << "LANEWISE_SPIRV_DEVICE is not set";
  forEachKernel(20, false, checkOnOpenCL);
}

TEST(RandomSpirv, GraphsRunOnOpenCL) {
  if (!openCLDevice())
    GTEST_SKIP() << "LANEWISE_SPIRV_DEVICE is not set";
  forEachGraph(30, false, checkOnOpenCL);
}

} // namespace
