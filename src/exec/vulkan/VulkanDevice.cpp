#include "exec/vulkan/VulkanDevice.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Earlier releases of Mesa miscompile divergent loops, and leave any loop after 65,535 iterations.
constexpr unsigned oldestLavapipe = 25;
/// Lavapipe ignores conditions past the 80th (`LP_MAX_TGSI_NESTING`), and adds a few of its own.
constexpr unsigned deepestNestingOnLavapipe = 72;

std::string howToGetLavapipe() {
  return "Mesa " + utostr(oldestLavapipe) +
         " or later. On Debian 12, add bookworm-backports to apt's sources and run 'apt-get "
         "install -t bookworm-backports mesa-vulkan-drivers'; or run 'make lavapipe' in lanewise's "
         "source tree and set VK_ICD_FILENAMES to its build/lavapipe/lavapipe.json";
}

/// Calls one of Vulkan's functions that first count, and then list.
template <typename Item> std::vector<Item> listOf(auto query, auto subject) {
  uint32_t count = 0;
  query(subject, &count, nullptr);
  std::vector<Item> items(count);
  query(subject, &count, items.data());
  items.resize(count);
  return items;
}

/// What a physical device reports. It cannot be copied, because its structures point to each other.
struct DeviceReport {
  explicit DeviceReport(VkPhysicalDevice device) {
    vkGetPhysicalDeviceProperties(device, &properties.properties);
    if (properties.properties.apiVersion < VK_API_VERSION_1_2)
      return;
    if (properties.properties.apiVersion >= VK_API_VERSION_1_3) {
      properties12.pNext = &properties13;
      features12.pNext = &features13;
    }
    vkGetPhysicalDeviceProperties2(device, &properties);
    vkGetPhysicalDeviceFeatures2(device, &features);
    const auto families =
        listOf<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
    for (auto [index, family] : enumerate(families))
      if (!queueFamily && (family.queueFlags & VK_QUEUE_COMPUTE_BIT))
        queueFamily = index;
  }
  DeviceReport(const DeviceReport &) = delete;
  DeviceReport &operator=(const DeviceReport &) = delete;

  bool isLavapipe() const { return properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE; }

  /// Lavapipe's `driverVersion` is always 1 in older releases, so the release is read from
  /// `driverInfo`, as in "Mesa 22.3.6 (LLVM 15.0.6)".
  bool isOldLavapipe() const {
    StringRef info = properties12.driverInfo;
    unsigned release = 0;
    return isLavapipe() && info.consume_front("Mesa ") && !info.consumeInteger(10, release) &&
           release < oldestLavapipe;
  }

  /// Why the device cannot run our modules, or nothing if it can.
  std::string obstacle() const {
    if (isOldLavapipe())
      return "is the lavapipe of " + std::string(properties12.driverInfo);
    if (!queueFamily || !features12.bufferDeviceAddress)
      return "lacks Vulkan 1.2's bufferDeviceAddress";
    return "";
  }

  bool hasSubgroup(VkSubgroupFeatureFlags operations) const {
    return (properties11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
           (properties11.subgroupSupportedOperations & operations) &&
           features12.shaderSubgroupExtendedTypes;
  }

  /// The float widths for which denormals can be kept. Some devices cannot set each width alone.
  std::set<unsigned> denormalWidths() const {
    std::set<unsigned> widths;
    for (const auto &[bits, keeps] : {std::pair(16U, properties12.shaderDenormPreserveFloat16),
                                      std::pair(32U, properties12.shaderDenormPreserveFloat32),
                                      std::pair(64U, properties12.shaderDenormPreserveFloat64)})
      if (keeps)
        widths.insert(bits);
    if (widths.size() < 3 &&
        properties12.denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
      widths.clear();
    return widths;
  }

  /// From the table of capabilities in "Vulkan Environment for SPIR-V".
  bool has(spv::Capability capability) const {
    using enum spv::Capability;
    switch (capability) {
      // clang-format off
    case Shader: case PhysicalStorageBufferAddresses: case ImageQuery:
    case Sampled1D: case Image1D: case SampledBuffer: case ImageBuffer:
    case StorageImageExtendedFormats: return true;
    case SampledCubeArray: case ImageCubeArray: return features.features.imageCubeArray;
    case StorageImageMultisample: case ImageMSArray: return features.features.shaderStorageImageMultisample;
    case ImageGatherExtended: return features.features.shaderImageGatherExtended;
    case MinLod: return features.features.shaderResourceMinLod;
    case StorageImageReadWithoutFormat: return features.features.shaderStorageImageReadWithoutFormat;
    case StorageImageWriteWithoutFormat: return features.features.shaderStorageImageWriteWithoutFormat;
    case Int8: return features12.shaderInt8;
    case Int16: return features.features.shaderInt16;
    case Int64: return features.features.shaderInt64;
    case Int64Atomics: return features12.shaderBufferInt64Atomics && features12.shaderSharedInt64Atomics;
    case Float16: return features12.shaderFloat16;
    case Float64: return features.features.shaderFloat64;
    case StorageBuffer8BitAccess: return features12.storageBuffer8BitAccess;
    case StorageBuffer16BitAccess: return features11.storageBuffer16BitAccess;
    case GroupNonUniform: return hasSubgroup(VK_SUBGROUP_FEATURE_BASIC_BIT);
    case GroupNonUniformVote: return hasSubgroup(VK_SUBGROUP_FEATURE_VOTE_BIT);
    case GroupNonUniformArithmetic: return hasSubgroup(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
    case GroupNonUniformBallot: return hasSubgroup(VK_SUBGROUP_FEATURE_BALLOT_BIT);
    case GroupNonUniformShuffle: return hasSubgroup(VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    // clang-format on
    case SignedZeroInfNanPreserve:
      return properties12.shaderSignedZeroInfNanPreserveFloat32 &&
             (properties12.shaderSignedZeroInfNanPreserveFloat16 || !has(Float16)) &&
             (properties12.shaderSignedZeroInfNanPreserveFloat64 || !has(Float64));
    case DenormPreserve:
      return !denormalWidths().empty();
    case RoundingModeRTE:
      return properties12.shaderRoundingModeRTEFloat16 &&
             properties12.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    default:
      return false;
    }
  }

#define CHAINED(Type, name, TYPE, next)                                                            \
  VkPhysicalDevice##Type name =                                                                    \
      vulkanStructure<VkPhysicalDevice##Type>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, next)
  CHAINED(Vulkan13Properties, properties13, VULKAN_1_3_PROPERTIES, nullptr);
  CHAINED(Vulkan12Properties, properties12, VULKAN_1_2_PROPERTIES, nullptr);
  CHAINED(Vulkan11Properties, properties11, VULKAN_1_1_PROPERTIES, &properties12);
  CHAINED(Properties2, properties, PROPERTIES_2, &properties11);
  CHAINED(Vulkan13Features, features13, VULKAN_1_3_FEATURES, nullptr);
  CHAINED(Vulkan12Features, features12, VULKAN_1_2_FEATURES, nullptr);
  CHAINED(Vulkan11Features, features11, VULKAN_1_1_FEATURES, &features12);
  CHAINED(Features2, features, FEATURES_2, &features11);
#undef CHAINED
  std::optional<uint32_t> queueFamily;
};

/// Names the errors that a correct caller can get. Others are printed as numbers.
std::string statusName(VkResult status) {
  switch (status) {
#define NAMED(name)                                                                                \
  case name:                                                                                       \
    return #name;
    NAMED(VK_ERROR_OUT_OF_HOST_MEMORY)
    NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY)
    NAMED(VK_ERROR_INITIALIZATION_FAILED)
    NAMED(VK_ERROR_DEVICE_LOST)
    NAMED(VK_ERROR_MEMORY_MAP_FAILED)
    NAMED(VK_ERROR_FEATURE_NOT_PRESENT)
    NAMED(VK_ERROR_TOO_MANY_OBJECTS)
    NAMED(VK_ERROR_UNKNOWN)
#undef NAMED
  default:
    return "error " + std::to_string(status);
  }
}

} // namespace

Error checkVulkan(VkResult status, const Twine &action) {
  if (status == VK_SUCCESS)
    return Error::success();
  return usageError("the Vulkan driver could not " + action + ": " + statusName(status));
}

Error checkVulkanLimit(const Twine &what, uint64_t value, uint64_t limit) {
  if (value <= limit)
    return Error::success();
  return usageError(what + " is " + Twine(value) + ", past the Vulkan device's limit of " +
                    Twine(limit));
}

Expected<std::shared_ptr<VulkanDevice>> VulkanDevice::open(StringRef wanted) {
  auto result = std::make_shared<VulkanDevice>();
  Expected<VkPhysicalDevice> physical = result->choose(wanted);
  if (!physical)
    return physical.takeError();
  if (Error error = result->connect(*physical))
    return error;
  return result;
}

VulkanDevice::~VulkanDevice() {
  pool.reset();
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

Expected<VkPhysicalDevice> VulkanDevice::choose(StringRef wanted) {
  // With AVX-512, lavapipe on LLVM 15 loses the sign in some forms of `c ? copysign(a, b) : a`.
  // This value turns off only that extension.
  setenv("GALLIUM_OVERRIDE_CPU_CAPS", "avx", /*replace=*/0);
  auto application = vulkanStructure<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pApplicationName = "lanewise";
  application.apiVersion = VK_API_VERSION_1_3;
  auto info = vulkanStructure<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  std::vector<VkPhysicalDevice> devices;
  if (VkInstance created = nullptr; vkCreateInstance(&info, nullptr, &created) == VK_SUCCESS) {
    instance = created;
    devices = listOf<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance);
  }
  if (devices.empty())
    return usageError("no Vulkan device was found; lavapipe runs on any CPU, and must be from " +
                      howToGetLavapipe());

  std::vector<std::string> choices;
  bool wantsOldLavapipe = false, isNamed = false;
  for (VkPhysicalDevice physical : devices) {
    const DeviceReport facts(physical);
    const std::string name = facts.properties.properties.deviceName, obstacle = facts.obstacle();
    if (StringRef(name).contains_insensitive(wanted)) {
      if (obstacle.empty())
        return physical;
      isNamed = true;
      wantsOldLavapipe |= facts.isOldLavapipe();
    }
    choices.push_back("'" + name + "'" + (obstacle.empty() ? "" : ", which " + obstacle));
  }
  std::string text = "no Vulkan device ";
  if (!isNamed)
    text += "matches '" + wanted.str() + "'";
  else
    text += wanted.empty() ? "is usable" : "that matches '" + wanted.str() + "' is usable";
  text += "; the choices are " + join(choices, "; ");
  if (wantsOldLavapipe)
    text += ". That lavapipe computes wrong results: get the one of " + howToGetLavapipe();
  return usageError(text);
}

Error VulkanDevice::connect(VkPhysicalDevice physical) {
  DeviceReport facts(physical);
  physicalDevice = physical;
  vkGetPhysicalDeviceMemoryProperties(physical, &memoryTypes);
  deviceLimits = facts.properties.properties.limits;
  largestAllocation = facts.properties11.maxMemoryAllocationSize;
  usualSubgroup = facts.properties11.subgroupSize;
  fillsSubgroups = facts.features13.computeFullSubgroups;
  // Requiring a subgroup size limits the number of subgroups, so do it only if there are several.
  if (facts.features13.subgroupSizeControl &&
      facts.properties13.minSubgroupSize != facts.properties13.maxSubgroupSize &&
      (facts.properties13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)) {
    smallestSubgroup = facts.properties13.minSubgroupSize;
    largestSubgroup = facts.properties13.maxSubgroupSize;
    mostSubgroups = facts.properties13.maxComputeWorkgroupSubgroups;
  }
  capabilities.environment = spirv::Environment::Vulkan;
  capabilities.denormalWidths = facts.denormalWidths();
  if (facts.isLavapipe()) {
    capabilities.deepestNesting = deepestNestingOnLavapipe;
    // Mesa 26 executes loads for inactive lanes, and crashes if their address is not mapped.
    capabilities.loadsForIdleLanes = true;
    capabilities.needsUnconditionalExits = true;
    capabilities.widensSubgroupBarriers = true;
  }
  for (const spirv::CapabilityInfo &entry : spirv::capabilityTable())
    if (!facts.has(entry.id))
      capabilities.forbidden.insert(entry.id);

  // Enable every supported feature, except those that only slow kernels down.
  facts.features.features.robustBufferAccess = VK_FALSE;
  facts.features12.bufferDeviceAddressCaptureReplay = VK_FALSE;

  const float priority = 1;
  auto queueInfo =
      vulkanStructure<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queueInfo.queueFamilyIndex = facts.queueFamily.value_or(0);
  queueInfo.queueCount = 1;
  queueInfo.pQueuePriorities = &priority;
  auto info =
      vulkanStructure<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &facts.features);
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queueInfo;
  VkDevice created = nullptr;
  if (Error error =
          checkVulkan(vkCreateDevice(physical, &info, nullptr, &created), "open the device"))
    return error;
  device = created;
  vkGetDeviceQueue(device, queueInfo.queueFamilyIndex, 0, &queue);

  auto poolInfo =
      vulkanStructure<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  poolInfo.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  poolInfo.queueFamilyIndex = queueInfo.queueFamilyIndex;
  if (Error error = create(vkCreateCommandPool, poolInfo, pool, "open the device"))
    return error;
  auto commandsInfo =
      vulkanStructure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  commandsInfo.commandPool = pool.get();
  commandsInfo.commandBufferCount = 1;
  return checkVulkan(vkAllocateCommandBuffers(device, &commandsInfo, &commands), "open the device");
}

uint64_t VulkanDevice::largestWorkGroup(std::optional<unsigned> subgroup) const {
  const uint64_t most = deviceLimits.maxComputeWorkGroupInvocations;
  return subgroup && canRequire(*subgroup) ? std::min(most, uint64_t(*subgroup) * mostSubgroups)
                                           : most;
}

Expected<VulkanObject<VkDeviceMemory, vkFreeMemory>>
VulkanDevice::allocateMemory(const VkMemoryRequirements &needs, Residence residence) const {
  // Vulkan guarantees that a suitable memory type exists, and lists the better types first.
  const VkMemoryPropertyFlags wanted =
      residence == ForHost
          ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
          : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  auto flags =
      vulkanStructure<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto memoryInfo =
      vulkanStructure<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
  memoryInfo.allocationSize = needs.size;
  for (uint32_t type = memoryTypes.memoryTypeCount; type-- > 0;)
    if ((needs.memoryTypeBits >> type & 1) &&
        (memoryTypes.memoryTypes[type].propertyFlags & wanted) == wanted)
      memoryInfo.memoryTypeIndex = type;
  VulkanObject<VkDeviceMemory, vkFreeMemory> memory;
  if (Error error =
          create(vkAllocateMemory, memoryInfo, memory, "allocate " + Twine(needs.size) + " bytes"))
    return error;
  return memory;
}

Expected<VulkanBuffer> VulkanDevice::allocate(uint64_t bytes, Residence residence,
                                              VkBufferUsageFlags texelUsage) const {
  if (bytes > largestAllocation)
    return usageError("a buffer of " + Twine(bytes) +
                      " bytes is past the Vulkan device's limit of " + Twine(largestAllocation));
  const std::string action = "allocate " + utostr(bytes) + " bytes";
  VulkanBuffer result;
  auto info = vulkanStructure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = bytes;
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               texelUsage;
  if (Error error = create(vkCreateBuffer, info, result.buffer, action))
    return error;

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, result.buffer.get(), &needs);
  if (Error error = allocateMemory(needs, residence).moveInto(result.memory))
    return error;

  void *mapped = nullptr;
  VkResult status = vkBindBufferMemory(device, result.buffer.get(), result.memory.get(), 0);
  if (status == VK_SUCCESS && residence == ForHost)
    status = vkMapMemory(device, result.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped);
  if (Error error = checkVulkan(status, action))
    return error;
  result.mapped = static_cast<std::byte *>(mapped);
  auto addressInfo =
      vulkanStructure<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
  addressInfo.buffer = result.buffer.get();
  result.address = vkGetBufferDeviceAddress(device, &addressInfo);
  return result;
}

Error VulkanDevice::submit(function_ref<void(VkCommandBuffer)> record, const Twine &action) {
  const auto begin =
      vulkanStructure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  if (Error error = checkVulkan(vkBeginCommandBuffer(commands, &begin), action))
    return error;
  record(commands);
  auto barrier = vulkanStructure<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  barrier.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
  barrier.dstAccessMask =
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT;
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);

  auto info = vulkanStructure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  VkResult status = vkEndCommandBuffer(commands);
  if (status == VK_SUCCESS)
    status = vkQueueSubmit(queue, 1, &info, nullptr);
  return checkVulkan(status == VK_SUCCESS ? vkQueueWaitIdle(queue) : status, action);
}

} // namespace lanewise
