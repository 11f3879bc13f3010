// bench-pipelines MODULE [DEVICE]: has a Vulkan driver build each kernel of a module, and runs
// none. It knows the module only by the description beside it, as a user's host would.
#include "exec/vulkan/VulkanPipeline.h"
#include "support/Diagnostic.h"
#include "support/Files.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/JSON.h>

#include <cstring>

using namespace llvm;
using namespace lanewise;

namespace {

/// Kernels take these sizes from the launch.
constexpr uint32_t localSize = 64, localBufferBytes = 1024;

VkDescriptorType typeOf(const json::Value &descriptor) {
  return StringSwitch<VkDescriptorType>(descriptor.getAsObject()->getString("type").value_or(""))
      .Case("sampler", VK_DESCRIPTOR_TYPE_SAMPLER)
      .Case("sampledImage", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
      .Case("storageImage", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
      .Case("uniformTexelBuffer", VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER)
      .Default(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER);
}

Error build(VulkanDevice &device, ArrayRef<uint32_t> words, const json::Object &kernel) {
  std::vector<std::pair<uint32_t, uint32_t>> constants{{0, localSize}, {1, 1}, {2, 1}};
  if (const json::Array *required = kernel.getArray("requiredLocalSize"))
    for (auto [constant, size] : zip(constants, *required))
      constant.second = size.getAsInteger().value_or(1);
  for (const json::Value &argument : *kernel.getArray("arguments"))
    if (const std::optional<int64_t> id = argument.getAsObject()->getInteger("sizeConstant"))
      constants.emplace_back(*id, localBufferBytes);
  VulkanPipeline pipeline(device, kernel.getString("name").value_or("").str());
  if (Error error = pipeline.load(words, map_to_vector(*kernel.getArray("descriptors"), typeOf)))
    return error;
  return pipeline.specialize(constants, kernel.getInteger("requiredSubgroupSize"));
}

Error buildAll(const std::string &path, StringRef deviceName) {
  std::unique_ptr<MemoryBuffer> module, text;
  if (Error error = readFile(path).moveInto(module))
    return error;
  if (Error error = readFile(path + ".json").moveInto(text))
    return error;
  Expected<json::Value> description = json::parse(text->getBuffer());
  if (!description)
    return description.takeError();
  Expected<std::shared_ptr<VulkanDevice>> device = VulkanDevice::open(deviceName);
  if (!device)
    return device.takeError();
  std::vector<uint32_t> words(module->getBufferSize() / sizeof(uint32_t));
  std::memcpy(words.data(), module->getBufferStart(), words.size() * sizeof(uint32_t));
  const json::Array &kernels = *description->getAsObject()->getArray("kernels");
  for (const json::Value &kernel : kernels)
    if (Error error = build(**device, words, *kernel.getAsObject()))
      return error;
  outs() << kernels.size() << " pipelines\n";
  return Error::success();
}

} // namespace

int main(int count, char **words) {
  if (count != 2 && count != 3) {
    errs() << "usage: bench-pipelines MODULE [DEVICE]\n";
    return 2;
  }
  if (Error error = buildAll(words[1], count == 3 ? words[2] : "")) {
    printErrors(std::move(error), errs());
    return 2;
  }
}
