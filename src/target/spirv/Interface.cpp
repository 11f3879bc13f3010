#include "target/spirv/Interface.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// Incremented when a host that follows the old description would bind something wrongly.
constexpr unsigned formatVersion = 1;

std::string asText(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

void describe(json::OStream &out, const Parameter &parameter, const ArgumentSlot &slot) {
  constexpr StringLiteral kinds[] = {"value", "global", "constant", "local", "image", "sampler"};
  out.attribute("name", asText(parameter.name));
  out.attribute("type", asText(parameter.typeName));
  out.attribute("kind", kinds[parameter.kind]);
  if (const auto format = imageFormatOfSpirv(parameter.image.spirvFormat))
    out.attribute("format", format->name());
  if (slot.sizeConstant)
    out.attribute("sizeConstant", *slot.sizeConstant);
  if (slot.sizeConstant || (parameter.kind == Parameter::Image && slot.bytes == 0))
    return;
  out.attribute("offset", slot.offset);
  out.attribute("bytes", slot.bytes);
  if (parameter.variableBytes != 0)
    out.attribute("variableBytes", parameter.variableBytes);
  if (!parameter.initialValue.empty())
    out.attribute("initialValue", toHex(parameter.initialValue, /*LowerCase=*/true));
}

void describe(json::OStream &out, const Descriptor &descriptor) {
  constexpr StringLiteral kinds[] = {"sampler", "sampledImage", "storageImage",
                                     "uniformTexelBuffer", "storageTexelBuffer"};
  constexpr StringLiteral addressing[] = {"clampToEdge", "clampToEdge", "clampToBorder", "repeat",
                                          "mirroredRepeat"};
  out.attribute("type", kinds[descriptor.kind]);
  if (descriptor.argument) {
    out.attribute("argument", *descriptor.argument);
  } else {
    out.attribute("addressMode", addressing[size_t(descriptor.state.addressing)]);
    out.attribute("filter", descriptor.state.filter == Filter::Linear ? "linear" : "nearest");
    out.attribute("mipmapMode",
                  descriptor.state.mipFilter == Filter::Linear ? "linear" : "nearest");
    if (descriptor.compares)
      out.attribute("compareOp", unsigned(descriptor.state.compare));
  }
  if (descriptor.kind == Descriptor::Sampler)
    out.attribute("border", descriptor.ofIntegers ? "int" : "float");
  else
    out.attribute("view", imageDimension(descriptor.dimension).word);
  if (descriptor.level)
    out.attribute("level", *descriptor.level);
  if (descriptor.compares)
    out.attribute("compares", true);
}

void describe(json::OStream &out, const PrintfCall &call) {
  constexpr StringLiteral kinds[] = {"integer", "float", "pointer", "string"};
  out.attribute("format", asText(call.format));
  out.attributeArray("operands", [&] {
    for (const PrintfCall::Operand &operand : call.operands)
      out.object([&] {
        out.attribute("kind", kinds[operand.kind]);
        out.attribute("bits", operand.bits);
        out.attribute("components", operand.components);
      });
  });
}

void describe(json::OStream &out, const PrintfTable &table) {
  out.attribute("offset", table.offset);
  out.attributeArray("calls", [&] {
    for (const PrintfCall &call : table.calls)
      out.object([&] { describe(out, call); });
  });
  out.attribute("strings", json::Array(map_range(table.strings, asText)));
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
  out.attributeArray("descriptors", [&] {
    for (size_t binding = 0; binding < kernel.descriptors.size(); ++binding)
      out.object([&] {
        out.attribute("binding", binding);
        describe(out, kernel.descriptors[binding]);
      });
  });
  out.attributeObject("launch", [&] {
    for (const auto &[name, offset] :
         {std::pair("globalOffset", kernel.globalOffset),
          std::pair("groupCount", kernel.groupCount), std::pair("firstGroup", kernel.firstGroup),
          std::pair("workDim", kernel.workDim)})
      if (offset)
        out.attribute(name, *offset);
  });
  if (kernel.printing)
    out.attributeObject("printf", [&] { describe(out, *kernel.printing); });
  out.attribute("localBytes", kernel.localBytes);
  if (signature.requiredLocalSize)
    out.attribute("requiredLocalSize", json::Array(*signature.requiredLocalSize));
  if (kernel.requiredSubgroupSize)
    out.attribute("requiredSubgroupSize", *kernel.requiredSubgroupSize);
  if (kernel.needsFullSubgroups)
    out.attribute("fullSubgroups", true);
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
        out.value(infoOf(capability).name);
    });
    out.attributeArray("kernels", [&] {
      for (const KernelInterface &kernel : kernels)
        out.object([&] { describe(out, kernel); });
    });
  });
  return text + '\n';
}

} // namespace lanewise::spirv
