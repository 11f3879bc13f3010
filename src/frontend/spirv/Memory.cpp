// Pointers, loads and stores. An aggregate is moved one scalar or vector at a time.
#include "frontend/spirv/Memory.h"
#include "frontend/spirv/Instructions.h"
#include "frontend/spirv/Variables.h"

#include "builtins/Expansions.h"
#include "support/Limits.h"

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {
namespace {

/// In memory, a Boolean is an integer of its full size.
Type *storedType(const DataType &type) {
  if (!type.ir->isIntOrIntVectorTy(1))
    return type.ir;
  return type.ir->getWithNewBitWidth(8 * (type.kind == DataType::Bool ? type.size : type.stride));
}

/// Buffer layouts guarantee a vector only the alignment of its components.
Align leastAlignment(const DataType &type) {
  return type.kind == DataType::Vector ? type.element->alignment : type.alignment;
}

bool isMovedWhole(const IdValue &place) {
  return !place.pointee->isAggregate() && place.componentStride == 0;
}

/// The alignment of the member or element `index`, given the stated alignment of the whole access.
MaybeAlign alignmentOfPart(MaybeAlign whole, const IdValue &place, uint64_t index) {
  const DataType &type = *place.pointee;
  if (!whole || type.kind == DataType::Matrix || type.kind == DataType::Vector)
    return std::nullopt;
  return commonAlignment(*whole, type.kind == DataType::Struct ? type.members[index].offset
                                                               : index * type.stride);
}

IdValue chooseDescriptor(Decoder &in, IdValue array, Value *index) {
  IRBuilderBase &builder = in.builder;
  const DataType &type = *array.pointee;
  index = builder.CreateZExtOrTrunc(index, builder.getInt32Ty());
  if (!isa<ConstantPointerNull>(array.descriptorIndex))
    index = builder.CreateAdd(
        builder.CreateMul(array.descriptorIndex, builder.getInt32(uint32_t(type.count))), index);
  array.descriptorIndex = index;
  array.pointee = type.element;
  if (type.element->kind == DataType::Array)
    return array;

  IdValue chosen = array;
  chosen.descriptorIndex = nullptr;
  chosen.elements = nullptr;
  chosen.holdsDescriptor = type.element->isDescriptor();
  if (!array.elements) {
    auto *address =
        cast<Instruction>(in.call(BuiltinId::Descriptor, {array.ir, index}, array.ir->getType()));
    setQualifiable(*address, array.qualifier);
    const bool isConstant = in.outline.decoration(type.element->id, Decoration::Block) &&
                            array.type->storage == spv::StorageClass::Uniform;
    chosen.ir = builder.CreateLoad(chosen.holdsDescriptor
                                       ? type.element->ir
                                       : builder.getPtrTy(isConstant ? ConstantSpace : GlobalSpace),
                                   address);
    return chosen;
  }
  const auto choose = [&](auto part) {
    Value *value = part(array.elements->front());
    for (const auto [number, element] : drop_begin(enumerate(*array.elements))) {
      Value *isIt = builder.CreateICmpEQ(index, builder.getInt32(number));
      if (const auto *known = dyn_cast<ConstantInt>(isIt))
        value = known->isOne() ? part(element) : value;
      else
        value = builder.CreateSelect(isIt, part(element), value);
    }
    return value;
  };
  if (!in.charge(array.elements->size()))
    return array.elements->front();
  if (const auto *known = dyn_cast<ConstantInt>(index))
    in.require(known->getZExtValue() < array.elements->size(),
               "the array has no descriptor " + Twine(known->getZExtValue()));
  if (type.element->kind == DataType::SampledImage) {
    const auto chooseHalf = [&](unsigned half) {
      return choose([&](const IdValue &each) { return builder.CreateExtractValue(each.ir, half); });
    };
    Value *image = chooseHalf(0);
    chosen.ir = makePair(builder, image, chooseHalf(1));
  } else {
    chosen.ir = choose([](const IdValue &each) { return each.ir; });
  }
  if (array.elements->front().bufferBytes)
    chosen.bufferBytes = choose([](const IdValue &each) { return each.bufferBytes; });
  return chosen;
}

Value *accessChain(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  const StringRef name = findOpcode(in.at.op)->name;
  const bool inBounds = name.contains("InBounds") || !in.outline.isKernel;
  const DataType &type = in.typeOf(in.at.type);
  size_t next = name.contains("Untyped");
  IdValue place = in.pointer(next++);
  if (name.contains("Untyped") && !place.descriptorIndex)
    place.pointee = &in.typeOf(in.word(0));
  if (!in.require(type.kind == DataType::Pointer && type.storage == place.type->storage &&
                      place.pointee,
                  "the result is not a pointer of the base's storage class"))
    return nullptr;
  if (name.contains("Ptr")) {
    if (!in.require(!place.holdsDescriptor && !place.descriptorIndex, "it steps over descriptors"))
      return nullptr;
    const uint64_t stride = place.type->stride != 0 ? place.type->stride : place.pointee->size;
    Value *element = in.integer(next++, 64, true);
    if (place.query && place.pointee->kind != DataType::Vector)
      place.component = element;
    if (!place.query && element != builder.getInt64(0))
      place.ir = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), stride), place.ir, element,
                                   "", inBounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags());
  }
  const auto isNonUniform = [&](Id id) {
    return in.outline.decoration(id, Decoration::NonUniform).has_value();
  };
  for (; next < in.operandCount() && in.charge(1); ++next) {
    // NonUniform on the chain's result counts for the descriptor index only if no later index, one
    // within the buffer, is itself decorated and so explains it.
    if (place.descriptorIndex)
      place.qualifier = {in.word(next),
                         place.qualifier.isNonUniform || isNonUniform(in.word(next)) ||
                             (isNonUniform(in.at.result) &&
                              none_of(in.at.operands.drop_front(next), isNonUniform))};
    place = pointerToPart(in, place, in.operand(next, Numbers::Integers, builder.getInt32Ty()),
                          inBounds);
  }
  in.require(!type.element || type.element->ir == place.pointee->ir,
             "the result type is not that of the part that the indices choose");
  place.type = &type;
  return in.define(place);
}

bool canTakeApart(Decoder &in, const DataType &type) {
  return in.charge(1) &&
         in.require(!in.options.toRun || !type.isUnmodelled,
                    "its type, such as a cooperative matrix, can be analyzed and checked, but is "
                    "not supported in code that runs") &&
         in.require(type.parts <= limits::spirvValueParts,
                    "a value that does not stay in memory is past the limit of " +
                        Twine(limits::spirvValueParts) + " parts");
}

MaybeAlign applyAccess(Decoder &in, IdValue &place, size_t &next) {
  using enum spv::MemoryAccessMask;
  const uint32_t mask = next < in.operandCount() ? in.word(next++) : 0;
  const auto among = [&](spv::MemoryAccessMask bits) { return mask & uint32_t(bits); };
  const auto withScope = MakePointerAvailable | MakePointerVisible;
  const auto withId = withScope | AliasScopeINTELMask | NoAliasINTELMask;
  in.require(!in.options.toRun ||
                 among(Volatile | Aligned | Nontemporal | NonPrivatePointer | withId) == mask,
             "a memory operand is not known");
  // Vulkan's memory model states `coherent` on each access, and not on the variable.
  place.isVolatile |= among(Volatile | withScope) != 0;
  const uint32_t alignment = among(Aligned) ? in.word(next++) : 0;
  next += popcount(among(withId));
  if (!among(Aligned) ||
      !in.require(isPowerOf2_32(alignment), "the alignment is not a power of two"))
    return std::nullopt;
  return Align(alignment);
}

/// OpCopyMemory has memory operands for each pointer, or one set for both.
std::pair<MaybeAlign, MaybeAlign> applyAccesses(Decoder &in, IdValue &to, IdValue &from,
                                                size_t first) {
  size_t next = first;
  const MaybeAlign toAlignment = applyAccess(in, to, next);
  next = next < in.operandCount() ? next : first;
  return {toAlignment, applyAccess(in, from, next)};
}

Value *arrayLength(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  const bool isUntyped = in.at.op == OpUntypedArrayLength;
  const IdValue place = in.pointer(isUntyped);
  const DataType *block = isUntyped ? &in.typeOf(in.word(0)) : place.pointee;
  Type *type = in.resultType(Numbers::Integers);
  if (!in.require(block && block->kind == DataType::Struct && !type->isVectorTy() &&
                      in.word(1 + isUntyped) + size_t(1) == block->members.size() &&
                      block->members.back().type->kind == DataType::Array &&
                      block->members.back().type->stride != 0,
                  "it does not name an array at the end of a structure"))
    return nullptr;
  if (!place.bufferBytes) {
    // For analysis there is no size parameter. The length is as uniform as the buffer's address.
    Value *address = builder.CreateAddrSpaceCast(place.ir, builder.getPtrTy(GlobalSpace));
    auto *length = cast<Instruction>(in.call(BuiltinId::DrawInput, {address}, type));
    const Id buffer = in.word(isUntyped);
    setQualifiable(*length,
                   {buffer, in.outline.decoration(buffer, Decoration::NonUniform).has_value()});
    return length;
  }
  const StructMember &last = block->members.back();
  Value *bytes = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, place.bufferBytes,
                                               builder.getInt32(uint32_t(last.offset)));
  return builder.CreateZExtOrTrunc(
      builder.CreateUDiv(bytes, builder.getInt32(uint32_t(last.type->stride))), type);
}

} // namespace

IdValue pointerToPart(Decoder &in, IdValue place, Value *index, bool inBounds) {
  IRBuilderBase &builder = in.builder;
  const DataType &type = *place.pointee;
  const auto *known = dyn_cast<ConstantInt>(index);
  // The components of a cooperative matrix share the handle's place, and each load is divergent.
  if (type.kind == DataType::Handle && type.element) {
    canTakeApart(in, type);
    place.pointee = type.element;
    place.reader = BuiltinId::StageLoad;
    return place;
  }
  if (!in.require((type.isAggregate() || type.kind == DataType::Vector) && !place.holdsDescriptor,
                  "it has more indices than the type has levels") ||
      !in.require(type.kind != DataType::Struct ||
                      (known && known->getZExtValue() < type.members.size()),
                  "an index is not the constant number of a member"))
    return place;
  if (place.descriptorIndex)
    return chooseDescriptor(in, place, index);

  uint64_t stride = type.stride;
  place.bufferBytes = nullptr;
  place.pointee = &type.part(known ? known->getZExtValue() : 0);
  if (type.kind == DataType::Struct) {
    const uint32_t number = known->getZExtValue();
    place.matrix = type.members[number].matrix;
    place.isVolatile |= in.outline.isVolatile(type.id, number);
    if (place.reader && place.reader != BuiltinId::StageLoad)
      classifyInput(in, place, type.id, number);
    index = builder.getInt64(type.members[number].offset);
    stride = 1;
  } else if (type.kind == DataType::Matrix && place.matrix.stride != 0) {
    stride = place.matrix.isRowMajor ? type.element->stride : place.matrix.stride;
    place.componentStride = place.matrix.isRowMajor ? place.matrix.stride : 0;
  } else if (type.kind == DataType::Vector) {
    stride = place.componentStride != 0 ? std::exchange(place.componentStride, 0) : stride;
    place.component = index;
  }
  index = builder.CreateSExtOrTrunc(index, builder.getInt64Ty());
  Type *unit = builder.getInt8Ty();
  if (isa<ConstantInt>(index))
    index = builder.CreateMul(index, builder.getInt64(stride));
  else
    unit = ArrayType::get(unit, stride);
  if (!place.query && index != builder.getInt64(0))
    place.ir = builder.CreateGEP(unit, place.ir, index, "",
                                 inBounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none());
  return place;
}

Value *load(Decoder &in, const IdValue &place, MaybeAlign alignment) {
  IRBuilderBase &builder = in.builder;
  const DataType &type = *place.pointee;
  if (place.holdsDescriptor)
    return place.ir;
  if (!in.require(!type.ir->isVoidTy() && (type.kind != DataType::Array || type.count != 0),
                  "the type has no size") ||
      !canTakeApart(in, type))
    return PoisonValue::get(type.ir->isVoidTy() ? builder.getInt32Ty() : type.ir);
  if (!isMovedWhole(place)) {
    Value *whole = PoisonValue::get(type.ir);
    for (uint64_t index = 0; index < type.partCount() && in.charge(1); ++index) {
      Value *part = load(in, pointerToPart(in, place, builder.getInt64(index), true),
                         alignmentOfPart(alignment, place, index));
      if (!in.require(part->getType() == type.part(index).ir,
                      "it cannot load the whole of this type"))
        break;
      whole = type.isAggregate() ? builder.CreateInsertValue(whole, part, index)
                                 : builder.CreateInsertElement(whole, part, index);
    }
    return whole;
  }
  if (place.query)
    return loadBuiltIn(in, place, type.ir);
  if (place.reader && type.ir->isPointerTy())
    return builder.CreateIntToPtr(in.call(*place.reader, {place.ir}, builder.getInt64Ty()),
                                  type.ir);
  if (place.reader)
    return type.isDescriptor() ? in.opaque(type.ir, {})
                               : in.call(*place.reader, {place.ir}, type.ir);
  Value *value = builder.CreateAlignedLoad(
      storedType(type), place.ir, alignment.value_or(leastAlignment(type)), place.isVolatile);
  return value->getType() == type.ir ? value : builder.CreateIsNotNull(value);
}

void store(Decoder &in, const IdValue &place, Value *value, MaybeAlign alignment) {
  IRBuilderBase &builder = in.builder;
  const DataType &type = *place.pointee;
  if (!in.require(!place.holdsDescriptor && !place.descriptorIndex && !place.query,
                  "the memory cannot be written") ||
      !canTakeApart(in, type))
    return;
  if (isMovedWhole(place)) {
    builder.CreateAlignedStore(builder.CreateZExt(value, storedType(type)), place.ir,
                               alignment.value_or(leastAlignment(type)), place.isVolatile);
    return;
  }
  for (uint64_t index = 0; index < type.partCount() && in.charge(1); ++index) {
    Value *part = type.isAggregate() ? builder.CreateExtractValue(value, index)
                                     : builder.CreateExtractElement(value, index);
    store(in, pointerToPart(in, place, builder.getInt64(index), true), part,
          alignmentOfPart(alignment, place, index));
  }
}

void markAccess(Decoder &in, Id operand) {
  const bool isNonUniform = in.outline.decoration(operand, Decoration::NonUniform).has_value();
  for (Instruction *made : std::exchange(in.built, {})) {
    const Builtin *entry = builtinOf(*made);
    const Value *address = getLoadStorePointerOperand(made);
    const bool skips = address && (address->getType()->getPointerAddressSpace() == PrivateSpace ||
                                   isBuiltinCall(*address, BuiltinId::Descriptor));
    if (!skips &&
        (address || made->isAtomic() ||
         (entry && (entry->kind == BuiltinKind::Image || entry->id == BuiltinId::StageEffect ||
                    entry->id == BuiltinId::StageOperation))))
      setQualifiable(*made, {operand, isNonUniform});
  }
}

Handled translateMemory(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  switch (in.at.op) {
  case OpVariable:
  case OpUntypedVariable:
    return in.define(declareLocal(in, *in.current));
  case OpAccessChain:
  case OpInBoundsAccessChain:
  case OpPtrAccessChain:
  case OpInBoundsPtrAccessChain:
  case OpUntypedAccessChain:
  case OpUntypedInBoundsAccessChain:
  case OpUntypedPtrAccessChain:
  case OpUntypedInBoundsPtrAccessChain:
    return accessChain(in);
  case OpLoad: {
    IdValue place = in.pointer(0);
    if (!place.type->element)
      place.pointee = &in.typeOf(in.at.type);
    size_t next = 1;
    const MaybeAlign alignment = applyAccess(in, place, next);
    Value *value = loadValue(in, place, alignment);
    markAccess(in, in.word(0));
    if (const auto *handle = dyn_cast<LoadInst>(value);
        handle && place.holdsDescriptor &&
        in.outline.decoration(in.at.result, Decoration::NonUniform) &&
        isBuiltinCall(*handle->getPointerOperand(), BuiltinId::Descriptor))
      setQualifiable(*cast<Instruction>(handle->getOperand(0)), {place.qualifier.id, true});
    if (place.isVolatile && place.pointee->kind == DataType::Image &&
        value->getType() == in.resultType())
      return in.define({.ir = value, .type = &in.typeOf(in.at.type), .isVolatile = true});
    return value;
  }
  case OpStore: {
    IdValue place = in.pointer(0);
    if (!place.type->element)
      place.pointee = in.item(1).type;
    Value *value = in.operand(1, place.pointee->ir);
    size_t next = 2;
    const MaybeAlign alignment = applyAccess(in, place, next);
    storeValue(in, place, value, alignment);
    markAccess(in, in.word(0));
    return nullptr;
  }
  case OpCopyMemory: {
    IdValue to = in.pointer(0), from = in.pointer(1);
    to.pointee = to.type->element ? to.pointee : from.pointee;
    from.pointee = from.type->element ? from.pointee : to.pointee;
    if (!in.require(to.pointee && from.pointee->ir == to.pointee->ir, "the two types differ"))
      return nullptr;
    const auto [toAlignment, fromAlignment] = applyAccesses(in, to, from, 2);
    Value *value = loadValue(in, from, fromAlignment);
    markAccess(in, in.word(1));
    storeValue(in, to, value, toAlignment);
    markAccess(in, in.word(0));
    return nullptr;
  }
  case OpCopyMemorySized: {
    IdValue to = in.pointer(0), from = in.pointer(1);
    applyAccesses(in, to, from, 3);
    if (in.require(!to.holdsDescriptor && !from.holdsDescriptor && !from.reader && !from.query,
                   "it cannot copy this memory"))
      builder.CreateMemCpy(to.ir, Align(), from.ir, Align(), in.integer(2, 64),
                           to.isVolatile || from.isVolatile);
    return nullptr;
  }
  case OpArrayLength:
  case OpUntypedArrayLength:
    return arrayLength(in);
  case OpBufferPointer: {
    const IdValue place = in.pointer(0);
    if (!in.require(in.resultType()->isPointerTy() && !place.holdsDescriptor, "it takes pointers"))
      return nullptr;
    return builder.CreateLoad(in.resultType(), place.ir);
  }
  case OpPtrEqual:
  case OpPtrNotEqual:
  case OpPtrDiff: {
    const IdValue first = in.pointer(0);
    if (!in.require(first.ir->getType()->isPointerTy(), "it takes pointers to memory"))
      return nullptr;
    Value *second = in.operand(1, first.ir->getType());
    if (in.at.op != OpPtrDiff)
      return builder.CreateICmp(in.at.op == OpPtrEqual ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE,
                                first.ir, second);
    const uint64_t size = first.pointee ? first.pointee->size : 1;
    const uint64_t stride = first.type->stride != 0 ? first.type->stride : size;
    return builder.CreateSExtOrTrunc(
        builder.CreatePtrDiff(ArrayType::get(builder.getInt8Ty(), stride), first.ir, second),
        in.resultType(Numbers::Integers)->getScalarType());
  }
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv
