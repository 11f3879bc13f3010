#include "exec/vulkan/VulkanKernel.h"

#include "abi/Arguments.h"
#include "exec/vulkan/PrintfBuffer.h"
#include "exec/vulkan/VulkanImage.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstring>
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

using Clock = std::chrono::steady_clock;

/// A buffer in device memory, and the host-visible staging buffer through which it is copied.
struct StagedBuffer {
  VulkanBuffer onDevice, staging;
  uint64_t bytes = 0;

  /// The offset of the contents, which aligns them as OpenCL requires. Vulkan guarantees less.
  uint64_t start() const { return offsetToAlignment(onDevice.address, Align(bufferAlignment)); }
};

class VulkanKernel final : public Executable {
public:
  VulkanKernel(std::shared_ptr<VulkanDevice> device, const spirv::KernelInterface &kernel)
      : device(std::move(device)), kernel(kernel), pipeline(*this->device, kernel.signature.name),
        buffers(kernel.arguments.size()), block(kernel.blockBytes) {}

  Error load(ArrayRef<uint32_t> words) {
    if (const auto size = kernel.requiredSubgroupSize;
        size && *size != device->subgroupSize() && !device->canRequire(*size))
      return usageError(formatv("kernel '{0}' needs subgroups of {1} work-items, and the Vulkan "
                                "device's have {2}",
                                kernel.signature.name, *size, device->subgroupSize()));
    if (kernel.blockInBuffer)
      if (Error error = device->allocate(block.size() + bufferAlignment, VulkanDevice::ForHost)
                            .moveInto(blockBuffer))
        return error;
    constexpr VkDescriptorType typeOfKind[] = {
        VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
        VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER};
    return pipeline.load(
        words, map_to_vector(kernel.descriptors, [&](const spirv::Descriptor &descriptor) {
          return typeOfKind[descriptor.kind];
        }));
  }

  Expected<std::chrono::nanoseconds> launch(const NDRange &range,
                                            ArrayRef<LaunchArgument> arguments) override {
    if (Error error = checkArguments(kernel.signature, arguments))
      return error;
    Expected<Size3> local = localSizeFor(range);
    if (!local)
      return local.takeError();
    Count3 groups{};
    for (auto [count, whole, part] : zip(groups, range.global, *local)) {
      if (Error error =
              checkVulkanLimit("the number of work-groups in a row", whole / part, UINT32_MAX))
        return error;
      count = whole / part;
    }
    if (Error error = specialize(*local, arguments))
      return error;
    if (Error error = upload(arguments))
      return error;
    if (Error error = bindDescriptors(arguments))
      return error;
    put(kernel.globalOffset, range.offset);
    put(kernel.groupCount, groups);
    put(kernel.workDim, uint32_t(range.dimensions));
    if (kernel.printing) {
      Expected<VkDeviceAddress> address = printed.reset(*device);
      if (!address)
        return address.takeError();
      put(kernel.printing->offset, *address);
    }

    const Clock::time_point start = Clock::now();
    if (Error error = dispatchAll(groups))
      return error;
    const std::chrono::nanoseconds time = Clock::now() - start;
    if (Error error = kernel.printing ? printed.print(*kernel.printing, outs()) : Error::success())
      return error;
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

  /// If the caller gave no local size, the default is reduced until it fits the device's limits.
  Expected<Size3> localSizeFor(const NDRange &range) const {
    Expected<Size3> chosen = chooseLocalSize(range, kernel.signature);
    if (!chosen)
      return chosen;
    Size3 local = *chosen;
    const VkPhysicalDeviceLimits &limits = device->limits();
    const uint64_t largest = device->largestWorkGroup(kernel.requiredSubgroupSize);
    uint64_t room = largest;
    for (auto [size, whole, limit, axis] :
         zip(local, range.global, limits.maxComputeWorkGroupSize, StringRef("xyz"))) {
      if (!range.local && !kernel.signature.requiredLocalSize) {
        while (size > std::min<uint64_t>(limit, room) || whole % size != 0)
          --size;
        room /= size;
      }
      if (Error error = checkVulkanLimit("the local size along " + Twine(axis), size, limit))
        return error;
    }
    if (Error error = checkVulkanLimit("the size of a work-group", volume(local), largest))
      return error;
    return local;
  }

  Error specialize(const Size3 &local, ArrayRef<LaunchArgument> arguments) {
    std::vector<std::pair<uint32_t, uint32_t>> constants;
    for (const uint32_t axis : seq(spirv::localSizeConstants))
      constants.emplace_back(axis, local[axis]);
    uint64_t localBytes = kernel.localBytes;
    for (auto [slot, argument] : zip(kernel.arguments, arguments))
      if (slot.sizeConstant) {
        constants.emplace_back(*slot.sizeConstant, argument.localBytes);
        localBytes = SaturatingAdd(localBytes, argument.localBytes,
                                   offsetToAlignment(argument.localBytes, Align(bufferAlignment)));
      }
    if (Error error = checkVulkanLimit("the number of bytes in local memory", localBytes,
                                       device->limits().maxComputeSharedMemorySize))
      return error;
    const std::optional<unsigned> lanes = kernel.requiredSubgroupSize;
    const bool fullSubgroups =
        kernel.needsFullSubgroups && volume(local) % lanes.value_or(device->subgroupSize()) == 0;
    return pipeline.specialize(constants, lanes, fullSubgroups);
  }

  /// Makes the images that the kernel uses, and fills its descriptors.
  Error bindDescriptors(ArrayRef<LaunchArgument> arguments) {
    images.clear();
    samplers.clear();
    for (const auto [binding, descriptor] : enumerate(kernel.descriptors))
      if (Error error = descriptor.kind == spirv::Descriptor::Sampler
                            ? bindSampler(binding, descriptor, arguments)
                            : bindImage(binding, descriptor, arguments[*descriptor.argument]))
        return error;
    return Error::success();
  }

  Error bindImage(uint32_t binding, const spirv::Descriptor &descriptor,
                  const LaunchArgument &argument) {
    const auto siblings = filter_to_vector(kernel.descriptors, [&](const spirv::Descriptor &other) {
      return other.argument == descriptor.argument;
    });
    const auto [place, isNew] = images.try_emplace(
        *descriptor.argument, *device, kernel.signature.parameters[*descriptor.argument],
        argument.image, siblings);
    if (Error error = isNew ? place->second.upload(argument.bytes) : Error::success())
      return error;
    return place->second.bind(pipeline, binding, descriptor);
  }

  Error bindSampler(uint32_t binding, const spirv::Descriptor &descriptor,
                    ArrayRef<LaunchArgument> arguments) {
    const SamplerState state =
        descriptor.argument ? *samplerOf(arguments[*descriptor.argument]) : descriptor.state;
    if (Error error =
            createVulkanSampler(*device, state, descriptor).moveInto(samplers.emplace_back()))
      return error;
    pipeline.bind(binding, samplers.back().get());
    return Error::success();
  }

  Error resize(StagedBuffer &buffer, uint64_t bytes) const {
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

  /// Fills the argument block and copies the buffers. An empty buffer is passed as a null pointer.
  Error upload(ArrayRef<LaunchArgument> arguments) {
    for (auto [index, slot, buffer, argument] : enumerate(kernel.arguments, buffers, arguments)) {
      if (kindOf(index) == Parameter::Value || kindOf(index) == Parameter::Sampler) {
        copy(argument.bytes.take_front(slot.bytes), block.begin() + slot.offset);
      } else if (kindOf(index) == Parameter::Image) {
        const ImageFormat format = argument.image.format;
        if (slot.bytes != 0)
          put(slot.offset, spirv::ImageFacts{format.orderInfo().opencl, format.typeInfo().opencl,
                                             argument.image.levels});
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
          for (const StagedBuffer &buffer : buffers)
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
        const StagedBuffer &buffer = buffers[index];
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
    for (auto &[index, image] : images)
      if (kernel.signature.parameters[index].image.access != ImageAccess::ReadOnly)
        if (Error error = image.download(arguments[index].bytes))
          return error;
    return Error::success();
  }

  /// A device may allow as few as 65,535 work-groups along an axis, so a launch is split to fit.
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
    if (!kernel.blockInBuffer)
      return pipeline.dispatch(groups, block);
    const VkDeviceAddress address = alignTo(blockBuffer.address, bufferAlignment);
    copy(block, blockBuffer.mapped + (address - blockBuffer.address));
    return pipeline.dispatch(groups,
                             {reinterpret_cast<const std::byte *>(&address), sizeof address});
  }

  std::shared_ptr<VulkanDevice> device;
  spirv::KernelInterface kernel;
  VulkanPipeline pipeline;
  std::map<uint32_t, VulkanImage> images;
  std::vector<VulkanSampler> samplers;
  std::vector<StagedBuffer> buffers;
  std::vector<std::byte> block;
  VulkanBuffer blockBuffer;
  PrintfBuffer printed;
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
