#include "target/spirv/Images.h"

#include "target/spirv/ImageHandles.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

Value *convertChannels(IRBuilderBase &builder, Value *value, Type *to, TexelKind texel) {
  return texel == TexelKind::Float ? builder.CreateFPCast(value, to)
                                   : builder.CreateIntCast(value, to, texel == TexelKind::Signed);
}

/// What "The OpenCL SPIR-V Environment Specification" leaves out. Empty if it has the operation.
StringRef lackOfOpenCL(const ImageOperation &operation) {
  const ImageDimension &row = operation.row();
  const std::pair<bool, StringLiteral> lacks[] = {
      {row.isCube, "cube images"},
      {row.hasSampleIndex, "multisample images"},
      {operation.needsDerivatives(), "derivatives"},
      {operation.action == ImageAction::Gather, "gather4"},
      {operation.action == ImageAction::Atomic, "atomics on images"},
      {operation.compare, "depth compare"},
      {operation.offset, "texel offsets"},
      {operation.clamp, "LOD clamp"}};
  for (const auto &[applies, what] : lacks)
    if (applies)
      return what;
  return {};
}

} // namespace

void widenImageData(Function &function) {
  for (CallInst *instruction : imageCallsOf(function)) {
    ImageCall call = *imageCallOf(*instruction);
    ImageOperation &operation = call.operation;
    const bool stores = operation.action == ImageAction::Store;
    if (!operation.d16 && (!stores || operation.channels == allChannels))
      continue;
    IRBuilder<> builder(instruction);
    operation.d16 = false;
    if (stores) {
      Type *texel = imageOperandsOf(operation, function.getContext()).back().type;
      call.data = convertChannels(builder, call.data, texel, operation.texel);
      for (const unsigned channel : seq(4U))
        if (!(operation.channels >> channel & 1))
          call.data = builder.CreateInsertElement(
              call.data, Constant::getNullValue(texel->getScalarType()), channel);
      operation.channels = allChannels;
    }
    Value *result = createImageCall(builder, call);
    replaceCall(*instruction,
                stores ? nullptr
                       : convertChannels(builder, result, instruction->getType(), operation.texel));
  }
}

Error lowerKernelImages(Function &function) {
  for (CallInst *call : imageCallsOf(function)) {
    const ImageOperation operation = imageCallOf(*call)->operation;
    if (const StringRef lack = lackOfOpenCL(operation); !lack.empty())
      return errorAt(locationOf(*call),
                     formatv("'{0}' on a {1} image needs the capability Shader: OpenCL has no {2}",
                             spell(operation), operation.row().name, lack));
  }
  return resolveImageHandles(function);
}

} // namespace lanewise::spirv
