// The host's side of `printf`: the buffer that a kernel appends records to, and their text.
#pragma once

#include "exec/vulkan/VulkanDevice.h"
#include "target/spirv/Interface.h"

namespace lanewise {

class PrintfBuffer {
public:
  /// For the records of one launch. Only the part that is used takes memory on a CPU.
  static constexpr uint32_t recordBytes = 64 << 20;

  /// Makes the buffer empty, and returns its device address.
  llvm::Expected<VkDeviceAddress> reset(const VulkanDevice &device);

  /// Prints the records. Fails after that if the kernel had to leave some out.
  llvm::Error print(const spirv::PrintfTable &table, llvm::raw_ostream &out) const;

private:
  VulkanBuffer buffer;
};

} // namespace lanewise
