#include "target/spirv/Interface.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// Raised when a host that follows the old description would bind something wrongly.
constexpr unsigned formatVersion = 1;

std::string asText(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

void describe(json::OStream &out, const Parameter &parameter, const ArgumentSlot &slot) {
  constexpr StringLiteral kinds[] = {"value", "global", "constant", "local"};
  out.attribute("name", asText(parameter.name));
  out.attribute("type", asText(parameter.typeName));
  out.attribute("kind", kinds[parameter.kind]);
  if (slot.sizeConstant) {
    out.attribute("sizeConstant", *slot.sizeConstant);
    return;
  }
  out.attribute("offset", slot.offset);
  out.attribute("bytes", slot.bytes);
}

void describe(json::OStream &out, const KernelInterface &kernel) {
  const Signature &signature = kernel.signature;
  out.attribute("name", asText(signature.name));
  out.attribute("block", kernel.blockInBuffer ? "buffer" : "pushConstants");
  out.attribute("blockBytes", kernel.blockBytes);
  out.attributeArray("arguments", [&] {
    for (size_t index = 0; index < kernel.arguments.size(); ++index)
      out.object([&] { describe(out, signature.parameters[index], kernel.arguments[index]); });
  });
  out.attributeObject("launch", [&] {
    for (const auto &[name, offset] :
         {std::pair("globalOffset", kernel.globalOffset),
          std::pair("groupCount", kernel.groupCount), std::pair("firstGroup", kernel.firstGroup),
          std::pair("workDim", kernel.workDim)})
      if (offset)
        out.attribute(name, *offset);
  });
  out.attribute("localBytes", kernel.localBytes);
  if (signature.requiredLocalSize)
    out.attribute("requiredLocalSize", json::Array(*signature.requiredLocalSize));
  if (kernel.requiredSubgroupSize)
    out.attribute("requiredSubgroupSize", *kernel.requiredSubgroupSize);
}

} // namespace

std::string describeAsJson(ArrayRef<KernelInterface> kernels, Version version,
                           const Capabilities &capabilities) {
  std::string text;
  raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  out.object([&] {
    out.attribute("version", formatVersion);
    out.attribute("spirv", "1." + std::to_string(version.minor));
    out.attributeArray("capabilities", [&] {
      for (const spv::Capability capability : capabilities)
        out.value(rowOf(capability).name);
    });
    out.attributeArray("kernels", [&] {
      for (const KernelInterface &kernel : kernels)
        out.object([&] { describe(out, kernel); });
    });
  });
  return text + '\n';
}

} // namespace lanewise::spirv
