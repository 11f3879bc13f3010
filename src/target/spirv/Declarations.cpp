#include "target/spirv/Declarations.h"

#include "abi/Launch.h"
#include "target/spirv/Bits.h"
#include "target/spirv/NativeTypes.h"
#include "target/spirv/Primitives.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;
using spv::Capability;
using spv::Op;
using spv::StorageClass;

namespace lanewise::spirv {
namespace {

/// Whether the constant holds the address of a variable.
bool holdsAddress(const Constant &constant) {
  return isa<GlobalValue>(constant) || any_of(constant.operand_values(), [](const Value *part) {
           return holdsAddress(*cast<Constant>(part));
         });
}

/// The optimizer of SPIRV-Tools, which SwiftShader runs, crashes on an insertion into an array that
/// is an OpConstantNull. So a zero lists its elements, if one instruction can hold them.
bool spellsOutZeros(const Type &type, const Profile &profile) {
  const uint64_t count = type.isArrayTy()    ? type.getArrayNumElements()
                         : type.isStructTy() ? type.getStructNumElements()
                         : type.isVectorTy() ? cast<FixedVectorType>(type).getNumElements()
                                             : 0;
  return profile.isVulkan() && !isNative(&type, profile) && count != 0 &&
         count + 3 <= mostInstructionWords;
}

bool isExtendedFormat(spv::ImageFormat format) {
  using enum spv::ImageFormat;
  return !is_contained({Unknown, Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rgba32i, Rgba16i,
                        Rgba8i, R32i, Rgba32ui, Rgba16ui, Rgba8ui, R32ui},
                       format);
}

} // namespace

StorageClass kernelStorageOf(unsigned addressSpace) {
  constexpr StorageClass classes[] = {StorageClass::Function, StorageClass::CrossWorkgroup,
                                      StorageClass::UniformConstant, StorageClass::Workgroup,
                                      StorageClass::Generic};
  return classes[addressSpace];
}

Id Declarations::integerType(unsigned bits) {
  if (bits != 32)
    builder.require(bits == 8    ? Capability::Int8
                    : bits == 16 ? Capability::Int16
                                 : Capability::Int64);
  return builder.unique(Op::OpTypeInt, 0, {bits, 0});
}

Id Declarations::vectorType(Id component, unsigned count) {
  if (count > 4)
    builder.require(Capability::Vector16);
  return builder.unique(Op::OpTypeVector, 0, {component, count});
}

Id Declarations::pointerType(StorageClass storage, Id pointee) {
  if (storage == StorageClass::Generic)
    builder.require(Capability::GenericPointer);
  if (storage == StorageClass::PhysicalStorageBuffer)
    builder.require(Capability::PhysicalStorageBufferAddresses);
  return builder.unique(Op::OpTypePointer, 0, {storage, pointee});
}

Id Declarations::channelType(TexelKind texel) {
  if (texel == TexelKind::Float)
    return builder.unique(Op::OpTypeFloat, 0, {32});
  return builder.unique(Op::OpTypeInt, 0, {32, profile.isVulkan() && texel == TexelKind::Signed});
}

Id Declarations::imageType(const ImageType &image) {
  const ImageDimension &geometry = image.dimensionInfo();
  const bool isStorage = profile.isVulkan() && image.usage == ImageUsage::Storage;
  const auto requireIf = [&](bool applies, Capability capability) {
    if (applies)
      builder.require(capability);
  };
  using enum Capability;
  requireIf(spv::Dim(geometry.spirv) == spv::Dim::Dim1D, isStorage ? Image1D : Sampled1D);
  requireIf(geometry.id == ImageDim::Buffer, isStorage ? ImageBuffer : SampledBuffer);
  if (!profile.isVulkan()) {
    builder.require(ImageBasic);
    requireIf(image.access == ImageAccess::ReadWrite, ImageReadWrite);
    if (geometry.isCube || geometry.hasSampleIndex)
      builder.addUnmetNeed("the capability Shader: OpenCL has no " + geometry.name + " images");
    return builder.unique(Op::OpTypeImage, 0,
                          {builder.unique(Op::OpTypeVoid, 0), geometry.spirv, image.isDepth,
                           geometry.hasLayer, 0, ImageUsage::Unknown, spv::ImageFormat::Unknown,
                           image.access});
  }
  requireIf(geometry.id == ImageDim::CubeArray, isStorage ? ImageCubeArray : SampledCubeArray);
  requireIf(isStorage && geometry.hasSampleIndex, StorageImageMultisample);
  requireIf(isStorage && geometry.hasSampleIndex && geometry.hasLayer, ImageMSArray);
  requireIf(isExtendedFormat(spv::ImageFormat(image.spirvFormat)), StorageImageExtendedFormats);
  return builder.unique(Op::OpTypeImage, 0,
                        {channelType(*image.texel), geometry.spirv, image.isDepth,
                         geometry.hasLayer, geometry.hasSampleIndex, image.usage,
                         image.spirvFormat});
}

Id Declarations::arrayType(Id element, uint64_t count) {
  if (count == 0)
    return builder.unique(Op::OpTypeStruct, 0);
  if (count > UINT32_MAX)
    builder.addUnmetNeed("an array of " + Twine(count) + " elements, and the limit is " +
                         Twine(UINT32_MAX));
  return builder.unique(Op::OpTypeArray, 0, {element, word(count)});
}

/// Only aggregates are cached, so that a missing capability is reported at each use of a scalar.
Id Declarations::type(Type *type) {
  if (!type->isAggregateType())
    return declareType(type);
  if (const Id known = aggregates.lookup(type))
    return known;
  const Id id = declareType(type);
  return aggregates[type] = id;
}

unsigned Declarations::splitWordsOf(const Type &type) const {
  if (!splitsLongs(profile))
    return 0;
  if (isWide(&type))
    return 4;
  return type.isPointerTy() || (type.isIntegerTy() && type.getIntegerBitWidth() > 32) ? 2 : 0;
}

Id Declarations::declareType(Type *from) {
  if (from->isVoidTy())
    return builder.unique(Op::OpTypeVoid, 0);
  if (const std::optional<ImageType> image = imageTypeOf(*from))
    return imageType(*image);
  if (isSamplerType(*from)) {
    if (!profile.isVulkan())
      builder.require(Capability::ImageBasic);
    return builder.unique(Op::OpTypeSampler, 0);
  }
  if (from->isIntegerTy(1))
    return builder.unique(Op::OpTypeBool, 0);
  if (const unsigned words = splitWordsOf(*from))
    return vectorType(integerType(32), words);
  if (isWide(from))
    return vectorType(integerType(64), 2);
  if (from->isIntegerTy())
    return integerType(containerBits(from->getIntegerBitWidth(), profile));
  if (from->isHalfTy() && !profile.allows(Capability::Float16))
    return integerType(profile.isVulkan() ? containerBits(16, profile) : 16);
  if (from->isFloatingPointTy()) {
    if (!from->isFloatTy())
      builder.require(from->isHalfTy() ? Capability::Float16 : Capability::Float64);
    return builder.unique(Op::OpTypeFloat, 0, {from->getScalarSizeInBits()});
  }
  if (from->isPointerTy())
    return profile.isVulkan()
               ? integerType(64)
               : pointerType(kernelStorageOf(from->getPointerAddressSpace()), integerType(8));
  if (const auto *vector = dyn_cast<FixedVectorType>(from)) {
    const Id element = type(vector->getElementType());
    return isNative(from, profile) ? vectorType(element, vector->getNumElements())
                                   : arrayType(element, vector->getNumElements());
  }
  if (from->isArrayTy())
    return arrayType(type(from->getArrayElementType()), from->getArrayNumElements());
  Operands members;
  for (Type *member : from->subtypes())
    members.push_back(type(member));
  return builder.unique(Op::OpTypeStruct, 0, members);
}

Type *Declarations::storageType(Type *type, Align align) const {
  if (profile.isVulkan())
    return type;
  const uint64_t bytes = std::max<uint64_t>(module.getDataLayout().getTypeAllocSize(type), 1);
  const uint64_t unit = std::min<uint64_t>(commonAlignment(align, bytes).value(), 4);
  return ArrayType::get(Type::getIntNTy(type->getContext(), 8 * unit), bytes / unit);
}

Id Declarations::word(Operand value) {
  return builder.unique(Op::OpConstant, integerType(32), {value});
}

Id Declarations::number(Type *of, uint64_t bits) {
  Operands words{Lo_32(bits)};
  if (of->getScalarSizeInBits() > 32)
    words.push_back(Hi_32(bits));
  return builder.unique(Op::OpConstant, type(of), words);
}

Id Declarations::constant(const Constant &value) {
  Type *of = value.getType();
  const bool isZero = isa<UndefValue>(value) || value.isNullValue();
  if (of->isIntegerTy(1))
    return builder.unique(isZero ? Op::OpConstantFalse : Op::OpConstantTrue, type(of));
  if (const unsigned words = splitWordsOf(*of)) {
    const APInt bits = isZero ? APInt(128, 0) : cast<ConstantInt>(value).getValue().zext(128);
    Operands parts;
    for (const unsigned index : seq(words))
      parts.push_back(word(bits.extractBitsAsZExtValue(32, 32 * index)));
    return builder.unique(Op::OpConstantComposite, type(of), parts);
  }
  if ((of->isIntegerTy() && !isWide(of)) || of->isFloatingPointTy()) {
    const auto *real = dyn_cast<ConstantFP>(&value);
    return number(of, isZero ? 0
                      : real ? real->getValue().bitcastToAPInt().getZExtValue()
                             : cast<ConstantInt>(value).getZExtValue());
  }
  if (isZero && !spellsOutZeros(*of, profile))
    return builder.unique(Op::OpConstantNull, type(of));
  Operands parts;
  if (isWide(of)) {
    const APInt bits = cast<ConstantInt>(value).getValue().zext(128);
    for (const unsigned offset : {0, 64})
      parts.push_back(
          number(Type::getInt64Ty(of->getContext()), bits.extractBitsAsZExtValue(64, offset)));
  } else {
    // Reuse the id of a repeated element: a table may end in millions of zeros.
    for (const Constant *last = nullptr;
         const Constant *part = value.getAggregateElement(parts.size()); last = part)
      parts.push_back(part == last ? Operand(parts.back()) : constant(*part));
  }
  return builder.unique(Op::OpConstantComposite, type(of), parts);
}

Id Declarations::specialization(uint32_t id) {
  Id &known = specializations[id];
  if (!known) {
    known = builder.define(Section::Declarations, Op::OpSpecConstant, integerType(32), {1});
    builder.decorate(known, spv::Decoration::SpecId, {id});
  }
  return known;
}

Id Declarations::fold(Op op, Id type, ArrayRef<Operand> operands) {
  Operands all{op};
  append_range(all, operands);
  return builder.unique(Op::OpSpecConstantOp, type, all);
}

Id Declarations::sizedArrayType(const GlobalVariable &array, const MDNode &sizes) {
  Type *element = array.getValueType()->getArrayElementType();
  const Id u32 = integerType(32);
  const Id wordsPerStep = word(8 * bufferAlignment / element->getIntegerBitWidth());
  Id length = word(array.getValueType()->getArrayNumElements());
  for (const MDOperand &size : sizes.operands()) {
    const Id bytes = specialization(mdconst::extract<ConstantInt>(size)->getZExtValue());
    const Id steps =
        fold(Op::OpUDiv, u32,
             {fold(Op::OpIAdd, u32, {bytes, word(bufferAlignment - 1)}), word(bufferAlignment)});
    length = fold(Op::OpIAdd, u32, {length, fold(Op::OpIMul, u32, {steps, wordsPerStep})});
  }
  return builder.unique(Op::OpTypeArray, 0, {type(element), length});
}

/// Emits an initializer's address as an integer. Returns 0 unless it is a global plus an offset.
Id Declarations::address(Constant &expression) {
  GlobalValue *base = nullptr;
  APInt offset;
  auto *pointer = dyn_cast<PtrToIntOperator>(&expression);
  if (!pointer || !expression.getType()->isIntegerTy(64) ||
      !IsConstantOffsetFromGlobal(cast<Constant>(pointer->getOperand(0)->stripPointerCasts()), base,
                                  offset, module.getDataLayout()))
    return 0;
  const Id target = variable(cast<GlobalVariable>(*base));
  if (!target)
    return 0;
  const Id start = fold(Op::OpConvertPtrToU, integerType(64), {target});
  return offset.isZero() ? start
                         : fold(Op::OpIAdd, integerType(64),
                                {start, number(expression.getType(), offset.getZExtValue())});
}

Id Declarations::initializer(const GlobalVariable &variable, ArrayType &array) {
  auto *value = const_cast<Constant *>(variable.getInitializer());
  if (isa<UndefValue>(value) || value->isNullValue() || value->getType()->isEmptyTy())
    return builder.unique(Op::OpConstantNull, type(&array));
  SmallVector<Constant *> words;
  Operands ids;
  if (appendWords(words, value, cast<IntegerType>(array.getElementType()), module.getDataLayout()))
    for (Constant *part : words)
      ids.push_back(isa<ConstantExpr>(part) ? address(*part) : constant(*part));
  if (ids.empty() || any_of(ids, [](Operand id) { return id.word == 0; }))
    builder.addUnmetNeed(
        "the value of '" + variable.getName() +
        "', which is not made of numbers and aligned addresses of other variables");
  return builder.unique(holdsAddress(*value) ? Op::OpSpecConstantComposite
                                             : Op::OpConstantComposite,
                        type(&array), ids);
}

StorageClass Declarations::storageOf(const GlobalVariable &variable) const {
  const unsigned space = variable.getAddressSpace();
  return profile.isVulkan() && space != LocalSpace ? StorageClass::Private : kernelStorageOf(space);
}

/// Returns 0 if it is called recursively, from the variable's own initializer.
Id Declarations::variable(const GlobalVariable &variable) {
  if (const auto [known, isNew] = variables.try_emplace(&variable); !isNew)
    return known->second;
  const DataLayout &layout = module.getDataLayout();
  const Align align = layout.getPreferredAlign(&variable);
  const StorageClass storage = storageOf(variable);
  auto *array =
      cast<ArrayType>(storageType(variable.getValueType(), variable.getAlign().value_or(align)));
  if (holdsAddress(*variable.getInitializer()))
    array = ArrayType::get(Type::getInt64Ty(module.getContext()),
                           divideCeil(layout.getTypeAllocSize(variable.getValueType()), 8));
  const MDNode *sizes = variable.getMetadata(addedSizesMetadata);
  const Id pointee = sizes ? sizedArrayType(variable, *sizes) : type(array);
  Operands operands{storage};
  if (storage != StorageClass::Workgroup)
    operands.push_back(initializer(variable, *array));
  const Id id = builder.define(Section::Declarations, Op::OpVariable, pointerType(storage, pointee),
                               operands);
  builder.name(id, variable.getName());
  if (!profile.isVulkan()) {
    builder.decorate(id, spv::Decoration::Alignment, {variable.getAlign().value_or(align).value()});
    if (variable.isConstant())
      builder.decorate(id, spv::Decoration::Constant);
  }
  return variables[&variable] = id;
}

Id Declarations::input(spv::BuiltIn builtIn, Id type) {
  Id &id = inputs[builtIn];
  if (!id) {
    id = builder.define(Section::Declarations, Op::OpVariable,
                        pointerType(StorageClass::Input, type), {StorageClass::Input});
    builder.decorate(id, spv::Decoration::BuiltIn, {builtIn});
    if (!profile.isVulkan())
      builder.decorate(id, spv::Decoration::Constant);
  }
  return id;
}

Id Declarations::descriptor(uint32_t binding, Type *of, bool coherent) {
  const Id pointer = pointerType(StorageClass::UniformConstant, type(of));
  Id &id = descriptors[{binding, of, coherent}];
  if (id)
    return id;
  id = builder.define(Section::Declarations, Op::OpVariable, pointer,
                      {StorageClass::UniformConstant});
  using enum spv::Decoration;
  builder.decorate(id, DescriptorSet, {0});
  builder.decorate(id, Binding, {binding});
  const std::optional<ImageType> image = imageTypeOf(*of);
  if (!image || image->usage != ImageUsage::Storage)
    return id;
  // A read-write image is Aliased: it may have several views, or be bound to several parameters.
  constexpr spv::Decoration byAccess[] = {NonWritable, NonReadable, Aliased};
  builder.decorate(id, byAccess[size_t(image->access)]);
  if (coherent && image->access != ImageAccess::ReadOnly)
    builder.decorate(id, Coherent);
  return id;
}

Id Declarations::pushConstants(uint32_t words) {
  Id &id = blocks[words];
  if (id)
    return id;
  const Id block =
      builder.define(Section::Declarations, Op::OpTypeStruct, 0, Operands(words, integerType(32)));
  builder.decorate(block, spv::Decoration::Block);
  for (uint32_t index = 0; index < words; ++index)
    builder.add(Section::Decorations, Op::OpMemberDecorate,
                {block, index, spv::Decoration::Offset, 4 * index});
  id = builder.define(Section::Declarations, Op::OpVariable,
                      pointerType(StorageClass::PushConstant, block), {StorageClass::PushConstant});
  builder.name(id, "arguments");
  return id;
}

Id Declarations::bufferPointerType(Id pointee, bool coherent) {
  Id &block = bufferPointers[{pointee, coherent}];
  if (!block) {
    block = builder.define(Section::Declarations, Op::OpTypeStruct, 0, {pointee});
    builder.decorate(block, spv::Decoration::Block);
    builder.add(Section::Decorations, Op::OpMemberDecorate, {block, 0, spv::Decoration::Offset, 0});
    if (coherent)
      builder.add(Section::Decorations, Op::OpMemberDecorate,
                  {block, 0, spv::Decoration::Coherent});
  }
  return pointerType(StorageClass::PhysicalStorageBuffer, block);
}

} // namespace lanewise::spirv
