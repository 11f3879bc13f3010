// Declarations of types, and their layout in memory.
#include "frontend/spirv/Module.h"

#include "image/ImageTypes.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {
namespace {

/// `deepestType` is SPIR-V's own limit on nested structures.
constexpr unsigned deepestType = 255;
constexpr uint64_t largestType = uint64_t(1) << 32, mostDistinctParts = 1 << 16;

void holdAsWord(DataType &type, DataType::Kind kind, Type *ir, uint64_t bytes) {
  type.kind = kind;
  type.ir = ir;
  type.size = bytes;
  type.alignment = Align(PowerOf2Ceil(bytes));
}

void repeat(DataType &type, const DataType &element, uint64_t count, uint64_t stride) {
  type.element = &element;
  type.count = count;
  type.stride = stride;
  type.size = SaturatingMultiply(count, stride);
  type.alignment = element.alignment;
  type.parts = SaturatingMultiplyAdd<uint64_t>(count, element.parts, 1);
  type.distinctParts = element.distinctParts + 1;
  type.depth = element.depth + 1;
  type.ir = ArrayType::get(element.ir, count);
  type.isUnmodelled = element.isUnmodelled;
  type.hasOpenLength = element.hasOpenLength;
}

bool isData(const DataType &type) {
  return type.kind != DataType::Void && type.kind != DataType::Function;
}

/// A type has no source line. This finds a statement that uses a variable of the current one.
const Statement *firstUseOfType(const Decoder &in) {
  SmallDenseSet<uint64_t> related{in.at.result};
  for (const Statement &each : in.outline.binary->statements) {
    const Words words = each.operands;
    if (is_contained({OpAccessChain, OpLoad, OpStore}, each.op) && !words.empty() &&
        related.contains(words[0]))
      return &each;
    if (related.contains(each.type) ||
        (is_contained({OpTypeArray, OpTypeStruct, OpTypePointer}, each.op) &&
         any_of(words.drop_front(each.op == OpTypePointer && !words.empty()),
                [&](Id id) { return related.contains(id); })))
      related.insert(each.result);
  }
  return in.current;
}

uint64_t lengthOfArray(Decoder &in, uint64_t stride) {
  const Id id = in.word(1);
  // An expression of specialization constants may fold to poison, as by a division by zero.
  const bool isPoison = in.constants.contains(id) && isa<UndefValue>(in.constants.at(id).ir);
  const uint64_t count = isPoison ? 0 : in.constantOf(id);
  if (count != 0 && count <= largestType / std::max<uint64_t>(stride, 1))
    return count;
  if (!in.isOpen(id) && !in.hasFailed()) {
    in.current = firstUseOfType(in);
    in.fail(Twine("the length of an array is ") + (count == 0 ? "0" : "too large") +
            "; if it depends on a specialization constant, set that with --spec");
  }
  return 1;
}

void describeFloat(Decoder &in, DataType &type) {
  const uint32_t width = in.word(0);
  type.isEncodedFloat = in.operandCount() > 1;
  if (type.isEncodedFloat) {
    if (in.require(width == 16 || (width >= 1 && width <= 8), "the width is not 16, or up to 8"))
      holdAsWord(type, DataType::Integer, in.builder.getIntNTy(alignTo(width, 8)),
                 divideCeil(width, 8));
  } else if (in.require(is_contained({16U, 32U, 64U}, width), "the width is not 16, 32 or 64")) {
    holdAsWord(type, DataType::Float,
               width == 16   ? in.builder.getHalfTy()
               : width == 32 ? in.builder.getFloatTy()
                             : in.builder.getDoubleTy(),
               width / 8);
  }
}

void describeHandle(Decoder &in, DataType &type) {
  holdAsWord(type, DataType::Handle, in.builder.getInt64Ty(), 8);
  if (is_contained(
          {OpTypeCooperativeMatrix, OpTypeCooperativeMatrixNV, OpTypeVectorId, OpTypeVector},
          in.at.op)) {
    type.element = &in.typeOf(in.word(0));
    in.require(type.element->kind >= DataType::Bool && type.element->kind <= DataType::Float,
               "its components are not scalars");
  }
  type.isUnmodelled = type.element || !findOpcode(in.at.op)->isKnown;
}

void describeArray(Decoder &in, DataType &type) {
  const DataType &element = in.typeOf(in.word(0));
  if (in.at.op == OpTypeVector) {
    if (!in.require(element.kind >= DataType::Bool && element.kind <= DataType::Float &&
                        is_contained({2U, 3U, 4U, 8U, 16U}, in.word(1)),
                    "a vector has 2, 3, 4, 8 or 16 scalars"))
      return;
    repeat(type, element, in.word(1), element.size);
    type.parts = 1;
    type.isEncodedFloat = element.isEncodedFloat;
    holdAsWord(type, DataType::Vector, FixedVectorType::get(element.ir, in.word(1)),
               PowerOf2Ceil(type.size));
  } else if (in.at.op == OpTypeMatrix) {
    type.kind = DataType::Matrix;
    if (in.require(element.kind == DataType::Vector && element.ir->isFPOrFPVectorTy() &&
                       element.count <= 4 && in.word(1) >= 2 && in.word(1) <= 4,
                   "a matrix has 2 to 4 columns of 2 to 4 floats"))
      repeat(type, element, in.word(1), element.size);
  } else if (in.require(isData(element), "an element cannot be void")) {
    type.kind = DataType::Array;
    const bool hasLength = in.at.op == OpTypeArray;
    const uint64_t stride =
        in.outline.literal(in.at.result, Decoration::ArrayStride).value_or(element.size);
    repeat(type, element, hasLength ? lengthOfArray(in, stride) : 0, stride);
    type.hasOpenLength |= hasLength && in.isOpen(in.word(1));
  }
}

void describeStruct(Decoder &in, DataType &type) {
  type.kind = DataType::Struct;
  const bool isPacked = in.outline.decoration(in.at.result, Decoration::CPacked).has_value();
  for (const auto [index, id] : enumerate(in.at.operands)) {
    const DataType &part = in.typeOf(id);
    if (!in.require(isData(part), "a member cannot be void"))
      return;
    const Align alignment = isPacked ? Align() : part.alignment;
    const auto offset = in.outline.literal(in.at.result, Decoration::Offset, index);
    const StructMember &member = type.members.emplace_back(
        &part, offset ? *offset : alignTo(type.size, alignment),
        MatrixLayout{in.outline.literal(in.at.result, Decoration::MatrixStride, index).value_or(0),
                     in.outline.decoration(in.at.result, Decoration::RowMajor, index).has_value()});
    type.size =
        std::max(type.size, member.offset + (offset ? sizeOf(part, member.matrix) : part.size));
    type.alignment = std::max(type.alignment, alignment);
    type.parts = SaturatingAdd(type.parts, part.parts);
    type.distinctParts += part.distinctParts;
    type.isUnmodelled |= part.isUnmodelled;
    type.hasOpenLength |= part.hasOpenLength;
    type.depth = std::max(type.depth, part.depth + 1);
  }
  type.size = alignTo(type.size, type.alignment);
  type.ir = StructType::get(
      in.context,
      map_to_vector(type.members, [](const StructMember &each) { return each.type->ir; }),
      isPacked);
}

void describePointer(Decoder &in, DataType &type) {
  type.storage = spv::StorageClass(in.word(0));
  type.stride = in.outline.literal(in.at.result, Decoration::ArrayStride).value_or(0);
  holdAsWord(type, DataType::Pointer, in.builder.getPtrTy(addressSpaceOf(type.storage)), 8);
  if (in.at.op == OpTypeUntypedPointer)
    return;
  type.element = &in.typeOf(in.word(1));
  in.require(type.element->kind != DataType::Function, "pointers to code are not supported");
  // An image or sampler variable is never written, so a pointer to it is represented by its value.
  if (type.storage == spv::StorageClass::UniformConstant && type.element->isDescriptor())
    holdAsWord(type, DataType::Pointer, type.element->ir, type.element->size);
}

void describeImage(Decoder &in, DataType &type) {
  type.element = &in.typeOf(in.word(0));
  const auto dim = spv::Dim(in.word(1));
  const bool isFlat = dim == spv::Dim::Rect || dim == spv::Dim::SubpassData;
  const ImageDimension *info = imageDimensionOfSpirv(unsigned(isFlat ? spv::Dim::Dim2D : dim),
                                                     in.word(3) != 0, in.word(4) != 0);
  if (!in.require(info && in.word(5) <= 2 && in.word(6) <= uint32_t(spv::ImageFormat::R64i) &&
                      (in.operandCount() < 8 || in.word(7) <= 2) &&
                      type.element->kind <= DataType::Float,
                  "no image has such operands"))
    return;
  // Vulkan ignores the operand Depth, and compilers of HLSL mix types that differ only in it.
  ImageType image{.dimension = info->id,
                  .usage = ImageUsage(in.word(5)),
                  .isDepth = in.word(2) == 1 && !in.outline.isFromHlsl,
                  .spirvFormat = in.word(6)};
  if (in.operandCount() > 7)
    image.access = ImageAccess(in.word(7));
  else if (image.usage == ImageUsage::Storage)
    image.access = ImageAccess::ReadWrite;
  if (type.element->kind != DataType::Void)
    image.texel = type.element->kind == DataType::Float ? TexelKind::Float
                  : type.element->isSigned              ? TexelKind::Signed
                                                        : TexelKind::Unsigned;
  type.isRectangle = dim == spv::Dim::Rect;
  type.isSubpassInput = dim == spv::Dim::SubpassData;
  holdAsWord(type, DataType::Image, getImageType(in.context, image), 8);
}

void describeType(Decoder &in, DataType &type) {
  IRBuilderBase &builder = in.builder;
  switch (in.at.op) {
  case OpTypeVoid:
    type.ir = builder.getVoidTy();
    return;
  case OpTypeBool:
    return holdAsWord(type, DataType::Bool, builder.getInt1Ty(), in.outline.isKernel ? 1 : 4);
  case OpTypeInt:
    type.isSigned = in.word(1) != 0;
    if (in.require(is_contained({8U, 16U, 32U, 64U}, in.word(0)),
                   "the width is not 8, 16, 32 or 64"))
      holdAsWord(type, DataType::Integer, builder.getIntNTy(in.word(0)), in.word(0) / 8);
    return;
  case OpTypeFloat:
    return describeFloat(in, type);
  case OpTypeVector:
    // SPV_EXT_long_vector allows any number of components.
    return is_contained({0U, 2U, 3U, 4U, 8U, 16U}, in.word(1)) ? describeArray(in, type)
                                                               : describeHandle(in, type);
  case OpTypeMatrix:
  case OpTypeArray:
  case OpTypeRuntimeArray:
    return describeArray(in, type);
  case OpTypeStruct:
    return describeStruct(in, type);
  case OpTypePointer:
  case OpTypeUntypedPointer:
    return describePointer(in, type);
  case OpTypeFunction:
    type.kind = DataType::Function;
    type.ir = builder.getVoidTy();
    type.element = &in.typeOf(in.word(0));
    for (const Id id : in.at.operands.drop_front(!in.at.operands.empty()))
      in.require(isData(*type.members.emplace_back(&in.typeOf(id)).type),
                 "a parameter cannot be void");
    return;
  case OpTypeImage:
    return describeImage(in, type);
  case OpTypeSampler:
    return holdAsWord(type, DataType::Sampler, getSamplerType(in.context), 8);
  case OpTypeSampledImage:
    type.element = &in.typeOf(in.word(0));
    if (in.require(type.element->kind == DataType::Image, "its operand is not a type of image"))
      holdAsWord(type, DataType::SampledImage,
                 StructType::get(type.element->ir, getSamplerType(in.context)), 16);
    return;
  default:
    return describeHandle(in, type);
  }
}

} // namespace

uint64_t sizeOf(const DataType &type, MatrixLayout matrix) {
  if (type.kind == DataType::Matrix && matrix.stride != 0)
    return matrix.stride * (matrix.isRowMajor ? type.element->count : type.count);
  return type.kind == DataType::Vector ? type.count * type.stride : type.size;
}

unsigned addressSpaceOf(spv::StorageClass storage) {
  using enum spv::StorageClass;
  switch (storage) {
  case Function:
  case Private:
  case PushConstant:
    return PrivateSpace;
  case UniformConstant:
    return ConstantSpace;
  case Workgroup:
  case TaskPayloadWorkgroupEXT:
    return LocalSpace;
  case Generic:
    return GenericSpace;
  default:
    return GlobalSpace;
  }
}

bool declareType(Decoder &in) {
  if (in.at.op == OpTypeForwardPointer) {
    DataType &type = in.typeStore.emplace_back(DataType{.id = in.word(0)});
    type.storage = spv::StorageClass(in.word(1));
    holdAsWord(type, DataType::Pointer, in.builder.getPtrTy(addressSpaceOf(type.storage)), 8);
    in.types.try_emplace(type.id, &type);
    return true;
  }
  // An unknown instruction with a result but no type of its own is taken to declare one.
  if (const Opcode *opcode = findOpcode(in.at.op);
      opcode->isKnown ? !opcode->name.starts_with("OpType") : in.at.type != 0)
    return false;
  DataType type{.id = in.at.result};
  describeType(in, type);
  if (!in.require(type.depth <= deepestType && type.size <= largestType &&
                      type.distinctParts <= mostDistinctParts,
                  "the type is past the limit of " + Twine(deepestType) + " levels, " +
                      Twine(mostDistinctParts) + " members or " + Twine(largestType) + " bytes"))
    return true;
  // Pointers are widened to 64 bits, which would break the offsets that the module assumes.
  const auto isPointer = [](const DataType *part) { return part->kind == DataType::Pointer; };
  if (in.options.toRun && in.outline.hasNarrowPointers && type.isAggregate())
    in.require(type.kind == DataType::Struct
                   ? none_of(type.members,
                             [&](const StructMember &member) { return isPointer(member.type); })
                   : !isPointer(type.element),
               "a 32-bit pointer cannot be part of an array or a structure");
  DataType *&known = in.types[in.at.result];
  if (!known)
    known = &in.typeStore.emplace_back(std::move(type));
  else if (in.require(type.kind == DataType::Pointer && type.ir == known->ir,
                      "it is not the pointer that OpTypeForwardPointer announced"))
    *known = std::move(type);
  return true;
}

} // namespace lanewise::spirv
