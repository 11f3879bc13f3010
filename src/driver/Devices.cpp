#include "driver/Devices.h"

#include "device/OpenCLDevice.h"
#include "device/VulkanKernel.h"
#include "driver/Spirv.h"

using namespace llvm;

namespace lanewise {

Expected<std::unique_ptr<Executable>> loadOnVulkan(const Function &kernel,
                                                   const std::shared_ptr<VulkanDevice> &device) {
  Expected<SpirvModule> module = compileToSpirv(kernel, device->profile());
  if (!module)
    return module.takeError();
  return loadVulkanKernel(device, module->words, module->kernels.front());
}

Expected<std::unique_ptr<Executable>> loadOnVulkan(const Function &kernel, StringRef deviceName) {
  Expected<std::shared_ptr<VulkanDevice>> device = VulkanDevice::open(deviceName);
  if (!device)
    return device.takeError();
  return loadOnVulkan(kernel, *device);
}

Expected<std::unique_ptr<Executable>> loadOnOpenCLAsSpirv(const Function &kernel,
                                                          StringRef deviceName) {
  Expected<Signature> signature = signatureOf(kernel);
  if (!signature)
    return signature.takeError();
  Expected<spirv::Profile> profile = openCLProfile(deviceName);
  if (!profile)
    return profile.takeError();
  Expected<SpirvModule> module = compileToSpirv(kernel, *profile);
  if (!module)
    return module.takeError();
  return loadOnOpenCL(module->words, *signature, deviceName);
}

} // namespace lanewise
