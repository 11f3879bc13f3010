#include "exec/vulkan/PrintfBuffer.h"

#include "support/Diagnostic.h"
#include "support/Printf.h"

#include <llvm/ADT/APFloat.h>

#include <bit>
#include <cstring>

using namespace llvm;

namespace lanewise {
namespace {

using spirv::PrintfCall;
using spirv::PrintfHeader;

constexpr uint32_t capacity = PrintfBuffer::recordBytes / sizeof(uint32_t);

uint64_t asDouble(uint64_t bits, unsigned width) {
  const fltSemantics &format = width == 16   ? APFloat::IEEEhalf()
                               : width == 32 ? APFloat::IEEEsingle()
                                             : APFloat::IEEEdouble();
  return std::bit_cast<uint64_t>(APFloat(format, APInt(64, bits).trunc(width)).convertToDouble());
}

/// Consumes one operand, or returns nothing if the words end first. A string's address is its
/// position plus 1, so that `nullString` becomes 0.
std::optional<PrintfOperand> takeOperand(ArrayRef<uint32_t> &words, PrintfCall::Operand layout) {
  using enum PrintfCall::Operand::Kind;
  const size_t step = divideCeil(layout.bits, 32);
  if (words.size() < step * layout.components)
    return std::nullopt;
  PrintfOperand operand{layout.kind == Integer ? PrintfOperand::Integer
                        : layout.kind == Float ? PrintfOperand::Float
                                               : PrintfOperand::Pointer,
                        {}};
  for (; operand.components.size() < layout.components; words = words.drop_front(step)) {
    const uint64_t bits = Make_64(step > 1 ? words[1] : 0, words[0]);
    operand.components.push_back(layout.kind == Float    ? asDouble(bits, layout.bits)
                                 : layout.kind == String ? Lo_32(bits + 1)
                                                         : bits);
  }
  return operand;
}

/// Consumes one record and prints it. False if it is none that the kernel's `printf` wrote.
bool printRecord(ArrayRef<uint32_t> &words, const spirv::PrintfTable &table, raw_ostream &out) {
  const uint32_t position = words.consume_front();
  if (position >= table.calls.size())
    return false;
  const PrintfCall &call = table.calls[position];
  SmallVector<PrintfOperand> operands;
  for (const PrintfCall::Operand &layout : call.operands) {
    std::optional<PrintfOperand> operand = takeOperand(words, layout);
    if (!operand || (layout.kind == PrintfCall::Operand::String &&
                     operand->components.front() > table.strings.size()))
      return false;
    operands.push_back(std::move(*operand));
  }
  const auto stringAt = [&](uint64_t address) { return table.strings[address - 1]; };
  out << formatPrintf(call.format, operands, stringAt).value_or("");
  return true;
}

} // namespace

Expected<VkDeviceAddress> PrintfBuffer::reset(const VulkanDevice &device) {
  if (!buffer.mapped)
    if (Error error = device.allocate(sizeof(PrintfHeader) + recordBytes, VulkanDevice::ForHost)
                          .moveInto(buffer))
      return error;
  const PrintfHeader header{.capacity = capacity};
  std::memcpy(buffer.mapped, &header, sizeof header);
  return buffer.address;
}

Error PrintfBuffer::print(const spirv::PrintfTable &table, raw_ostream &out) const {
  PrintfHeader header;
  std::memcpy(&header, buffer.mapped, sizeof header);
  ArrayRef words(reinterpret_cast<const uint32_t *>(buffer.mapped + sizeof header),
                 std::min({header.used, header.end, capacity}));
  bool isIntact = true;
  while (isIntact && !words.empty())
    isIntact = printRecord(words, table, out);
  out.flush();
  if (!isIntact)
    return usageError("the kernel has overwritten the buffer of 'printf'");
  if (header.used > capacity)
    return usageError("the operands of 'printf' are past the limit of " + Twine(recordBytes >> 20) +
                      " MiB for one launch on Vulkan, so the rest was not printed");
  return Error::success();
}

} // namespace lanewise
