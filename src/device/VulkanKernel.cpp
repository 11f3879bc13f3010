#include "device/VulkanKernel.h"

#include <llvm/Support/FormatVariadic.h>

#include <cstring>

using namespace llvm;

namespace lanewise {
namespace {

using Count3 = std::array<uint32_t, 3>;
using Clock = std::chrono::steady_clock;

Error pastLimit(const Twine &what, uint64_t value, uint64_t limit) {
  if (value <= limit)
    return Error::success();
  return usageError(what + " is " + Twine(value) + ", past the Vulkan device's limit of " +
                    Twine(limit));
}

/// The device's copy of a buffer, and the host's way to it.
struct Buffer {
  VulkanBuffer onDevice, staging;
  uint64_t bytes = 0;

  /// Vulkan promises less alignment than OpenCL, so the contents start a little way in.
  uint64_t start() const { return offsetToAlignment(onDevice.address, Align(bufferAlignment)); }
};

class VulkanKernel final : public Executable {
public:
  VulkanKernel(std::shared_ptr<VulkanDevice> device, const spirv::KernelInterface &kernel)
      : device(std::move(device)), kernel(kernel), buffers(kernel.arguments.size()),
        block(kernel.blockBytes) {}

  Error load(ArrayRef<uint32_t> words) {
    if (const auto size = kernel.requiredSubgroupSize;
        size && *size != device->subgroupSize() && !device->canRequire(*size))
      return usageError(formatv("kernel '{0}' needs subgroups of {1} work-items, and the Vulkan "
                                "device's have {2}",
                                kernel.signature.name, *size, device->subgroupSize()));
    auto info =
        vulkanStructure<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    info.codeSize = words.size() * sizeof(uint32_t);
    info.pCode = words.data();
    if (Error error = device->create(vkCreateShaderModule, info, module, "take the module"))
      return error;
    if (kernel.blockInBuffer)
      if (Error error = device->allocate(block.size() + bufferAlignment, VulkanDevice::ForHost)
                            .moveInto(blockBuffer))
        return error;

    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, spirv::pushConstantBytes};
    auto layoutInfo =
        vulkanStructure<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layoutInfo.pushConstantRangeCount = 1;
    layoutInfo.pPushConstantRanges = &range;
    return device->create(vkCreatePipelineLayout, layoutInfo, layout, "take the module");
  }

  Expected<std::chrono::nanoseconds> launch(const NDRange &range,
                                            ArrayRef<LaunchArgument> arguments) override {
    if (Error error = checkArguments(arguments))
      return error;
    Expected<Size3> local = localSizeFor(range);
    if (!local)
      return local.takeError();
    Count3 groups{};
    for (auto [count, whole, part] : zip(groups, range.global, *local)) {
      if (Error error = pastLimit("the number of work-groups in a row", whole / part, UINT32_MAX))
        return error;
      count = whole / part;
    }
    if (Error error = specialize(*local, arguments))
      return error;
    if (Error error = upload(arguments))
      return error;
    put(kernel.globalOffset, range.offset);
    put(kernel.groupCount, groups);
    put(kernel.workDim, uint32_t(range.dimensions));

    const Clock::time_point start = Clock::now();
    if (Error error = dispatchAll(groups))
      return error;
    const std::chrono::nanoseconds time = Clock::now() - start;
    if (Error error = download(arguments))
      return error;
    return time;
  }

private:
  Parameter::Kind kindOf(size_t index) const { return kernel.signature.parameters[index].kind; }

  void put(std::optional<uint32_t> offset, const auto &value) {
    if (offset)
      std::memcpy(&block[*offset], &value, sizeof value);
  }

  Error checkArguments(ArrayRef<LaunchArgument> arguments) const {
    if (arguments.size() != kernel.arguments.size())
      return usageError(formatv("kernel '{0}' takes {1} arguments, not {2}", kernel.signature.name,
                                kernel.arguments.size(), arguments.size()));
    for (auto [parameter, slot, argument] :
         zip(kernel.signature.parameters, kernel.arguments, arguments))
      if (parameter.kind == Parameter::Value && argument.bytes.size() < slot.bytes)
        return usageError(formatv("'{0}' takes {1} bytes, not {2}", parameter.name, slot.bytes,
                                  argument.bytes.size()));
    return Error::success();
  }

  /// A size that was left to us shrinks until the device takes it.
  Expected<Size3> localSizeFor(const NDRange &range) const {
    Expected<Size3> chosen = chooseLocalSize(range, kernel.signature);
    if (!chosen)
      return chosen;
    Size3 local = *chosen;
    const VkPhysicalDeviceLimits &limits = device->limits();
    uint64_t room = limits.maxComputeWorkGroupInvocations;
    for (auto [size, whole, limit, axis] :
         zip(local, range.global, limits.maxComputeWorkGroupSize, StringRef("xyz"))) {
      if (!range.local && !kernel.signature.requiredLocalSize) {
        while (size > std::min<uint64_t>(limit, room) || whole % size != 0)
          --size;
        room /= size;
      }
      if (Error error = pastLimit("the local size along " + Twine(axis), size, limit))
        return error;
    }
    if (Error error = pastLimit("the size of a work-group", volume(local),
                                limits.maxComputeWorkGroupInvocations))
      return error;
    return local;
  }

  /// Builds the pipeline, unless the last launch had the same sizes.
  Error specialize(const Size3 &local, ArrayRef<LaunchArgument> arguments) {
    std::vector<uint32_t> values;
    std::vector<VkSpecializationMapEntry> entries;
    const auto set = [&](uint32_t constant, uint64_t value) {
      entries.push_back({constant, uint32_t(values.size() * sizeof(uint32_t)), sizeof(uint32_t)});
      values.push_back(value);
    };
    for (const uint32_t axis : seq(spirv::localSizeConstants))
      set(axis, local[axis]);
    uint64_t localBytes = kernel.localBytes;
    for (auto [slot, argument] : zip(kernel.arguments, arguments))
      if (slot.sizeConstant) {
        set(*slot.sizeConstant, argument.localBytes);
        localBytes = SaturatingAdd(localBytes, argument.localBytes,
                                   offsetToAlignment(argument.localBytes, Align(bufferAlignment)));
      }
    if (Error error = pastLimit("the number of bytes in local memory", localBytes,
                                device->limits().maxComputeSharedMemorySize))
      return error;
    if (pipeline && values == specialization)
      return Error::success();
    specialization = values;

    const VkSpecializationInfo constants{uint32_t(entries.size()), entries.data(),
                                         values.size() * sizeof(uint32_t), values.data()};
    auto subgroup = vulkanStructure<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    subgroup.requiredSubgroupSize = kernel.requiredSubgroupSize.value_or(0);
    auto info = vulkanStructure<VkComputePipelineCreateInfo>(
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.layout = layout.get();
    info.stage = vulkanStructure<VkPipelineShaderStageCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        kernel.requiredSubgroupSize && device->canRequire(subgroup.requiredSubgroupSize) ? &subgroup
                                                                                         : nullptr);
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.module = module.get();
    info.stage.pName = kernel.signature.name.c_str();
    info.stage.pSpecializationInfo = &constants;
    const auto createOne = [](VkDevice owner, const auto *one, std::nullptr_t, VkPipeline *result) {
      return vkCreateComputePipelines(owner, nullptr, 1, one, nullptr, result);
    };
    return device->create(createOne, info, pipeline,
                          "build kernel '" + kernel.signature.name + "'");
  }

  Error resize(Buffer &buffer, uint64_t bytes) const {
    if (buffer.bytes == bytes)
      return Error::success();
    buffer = {};
    if (bytes == 0)
      return Error::success();
    if (Error error = device->allocate(alignTo(bytes, 4) + bufferAlignment, VulkanDevice::ForDevice)
                          .moveInto(buffer.onDevice))
      return error;
    if (Error error = device->allocate(bytes, VulkanDevice::ForHost).moveInto(buffer.staging))
      return error;
    buffer.bytes = bytes;
    return Error::success();
  }

  /// An empty buffer is a null pointer.
  Error upload(ArrayRef<LaunchArgument> arguments) {
    for (auto [index, slot, buffer, argument] : enumerate(kernel.arguments, buffers, arguments)) {
      if (kindOf(index) == Parameter::Value) {
        copy(argument.bytes.take_front(slot.bytes), block.begin() + slot.offset);
      } else if (kindOf(index) != Parameter::LocalBuffer) {
        if (Error error = resize(buffer, argument.bytes.size()))
          return error;
        copy(argument.bytes, buffer.staging.mapped);
        if (slot.bytes != 0)
          put(slot.offset, buffer.onDevice.address + buffer.start());
      }
    }
    return device->submit(
        [&](VkCommandBuffer commands) {
          for (const Buffer &buffer : buffers)
            if (const VkBufferCopy region{0, buffer.start(), buffer.bytes}; buffer.bytes != 0)
              vkCmdCopyBuffer(commands, buffer.staging.buffer.get(), buffer.onDevice.buffer.get(),
                              1, &region);
        },
        "take the arguments");
  }

  Error download(ArrayRef<LaunchArgument> arguments) {
    const auto results = make_filter_range(seq(buffers.size()), [&](size_t index) {
      return kindOf(index) == Parameter::GlobalBuffer && buffers[index].bytes != 0;
    });
    const auto record = [&](VkCommandBuffer commands) {
      for (const size_t index : results) {
        const Buffer &buffer = buffers[index];
        const VkBufferCopy region{buffer.start(), 0, buffer.bytes};
        vkCmdCopyBuffer(commands, buffer.onDevice.buffer.get(), buffer.staging.buffer.get(), 1,
                        &region);
      }
    };
    if (Error error = device->submit(record, "return the results"))
      return error;
    for (const size_t index : results)
      std::memcpy(arguments[index].bytes.data(), buffers[index].staging.mapped,
                  buffers[index].bytes);
    return Error::success();
  }

  /// A device may take as few as 65,535 work-groups in a row, so a launch goes in pieces.
  Error dispatchAll(const Count3 &groups) {
    const auto &most = device->limits().maxComputeWorkGroupCount;
    for (uint64_t z = 0; z < groups[2]; z += most[2])
      for (uint64_t y = 0; y < groups[1]; y += most[1])
        for (uint64_t x = 0; x < groups[0]; x += most[0]) {
          const Count3 first{uint32_t(x), uint32_t(y), uint32_t(z)};
          const auto count = [&](int axis) {
            return std::min(most[axis], groups[axis] - first[axis]);
          };
          put(kernel.firstGroup, first);
          if (Error error = dispatch({count(0), count(1), count(2)}))
            return error;
        }
    return Error::success();
  }

  Error dispatch(const Count3 &groups) {
    std::array<std::byte, spirv::pushConstantBytes> constants{};
    if (kernel.blockInBuffer) {
      const VkDeviceAddress address = alignTo(blockBuffer.address, bufferAlignment);
      copy(block, blockBuffer.mapped + (address - blockBuffer.address));
      std::memcpy(constants.data(), &address, sizeof address);
    } else {
      copy(block, constants.begin());
    }
    return device->submit(
        [&](VkCommandBuffer commands) {
          vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
          vkCmdPushConstants(commands, layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             constants.size(), constants.data());
          vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
        },
        "run kernel '" + kernel.signature.name + "'");
  }

  std::shared_ptr<VulkanDevice> device;
  spirv::KernelInterface kernel;
  VulkanObject<VkShaderModule, vkDestroyShaderModule> module;
  VulkanObject<VkPipelineLayout, vkDestroyPipelineLayout> layout;
  VulkanObject<VkPipeline, vkDestroyPipeline> pipeline;
  std::vector<uint32_t> specialization;
  std::vector<Buffer> buffers;
  std::vector<std::byte> block;
  VulkanBuffer blockBuffer;
};

} // namespace

Expected<std::unique_ptr<Executable>> loadVulkanKernel(std::shared_ptr<VulkanDevice> device,
                                                       ArrayRef<uint32_t> words,
                                                       const spirv::KernelInterface &kernel) {
  auto executable = std::make_unique<VulkanKernel>(std::move(device), kernel);
  if (Error error = executable->load(words))
    return error;
  return executable;
}

} // namespace lanewise
