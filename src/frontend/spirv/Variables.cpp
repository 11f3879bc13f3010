// Variables in private and work-group memory, and those of the stage.
#include "frontend/spirv/Variables.h"
#include "frontend/spirv/Memory.h"

#include "import/Operations.h"
#include "ir/Components.h"
#include "ir/SourceMarks.h"
#include "ir/Specialization.h"
#include "ir/WorkGroup.h"
#include "spirv-format/Names.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using spv::BuiltIn;
using spv::Decoration;
using spv::StorageClass;

namespace lanewise::spirv {
namespace {

constexpr BuiltIn samplerHeap{5122}, resourceHeap{5123};

const Builtin *queryFor(BuiltIn builtIn, bool isKernel) {
  // In Vulkan, SubgroupSize is the size of a full subgroup even in a partial one.
  if (builtIn == BuiltIn::SubgroupSize && !isKernel)
    return &builtin(BuiltinId::MaxSubGroupSize);
  const StringRef name = nameOf(builtIn);
  const auto *entry = find_if(builtinTable(), [&](const Builtin &each) {
    return !each.spirv.empty() && is_contained(split(each.spirv, ' '), name);
  });
  return entry == builtinTable().end() ? nullptr : entry;
}

bool isLinearId(BuiltIn builtIn) {
  return builtIn == BuiltIn::LocalInvocationIndex || builtIn == BuiltIn::GlobalLinearId;
}

/// For a built-in such as SubgroupLtMask, how the lanes in the mask compare with this one.
std::optional<CmpInst::Predicate> relationOfMask(BuiltIn builtIn) {
  static constexpr std::pair<BuiltIn, CmpInst::Predicate> masks[] = {
      {BuiltIn::SubgroupEqMask, CmpInst::ICMP_EQ},
      {BuiltIn::SubgroupGeMask, CmpInst::ICMP_UGE},
      {BuiltIn::SubgroupGtMask, CmpInst::ICMP_UGT},
      {BuiltIn::SubgroupLeMask, CmpInst::ICMP_ULE},
      {BuiltIn::SubgroupLtMask, CmpInst::ICMP_ULT}};
  const auto *entry = find_if(masks, [&](const auto &each) { return each.first == builtIn; });
  return entry == std::end(masks) ? std::nullopt : std::optional(entry->second);
}

/// The builtin that reads a built-in input, which says how uniform it is. A subgroup may mix the
/// instances, views and primitives of one draw, so only per-draw values are uniform.
BuiltinId readerOf(BuiltIn builtIn, Stage stage) {
  using enum BuiltIn;
  if (is_contained({DrawIndex, BaseVertex, BaseInstance, PatchVertices, LaunchSizeKHR, DeviceIndex,
                    WarpsPerSMNV, SMCountNV},
                   builtIn) ||
      (builtIn == ViewIndex && hasWorkGroups(stage)))
    return BuiltinId::DrawInput;
  if (stage == Stage::TessellationControl)
    return builtIn == InvocationId ? BuiltinId::StageInput : BuiltinId::FlatInput;
  return stage == Stage::Fragment && is_contained({PrimitiveId, Layer, ViewportIndex, FrontFacing,
                                                   ViewIndex, ShadingRateKHR, FragSizeEXT},
                                                  builtIn)
             ? BuiltinId::FlatInput
             : BuiltinId::StageInput;
}

MDNode *stridesOf(const DataType &type) {
  SmallVector<uint32_t> strides;
  for (const DataType *each = &type; each->kind == DataType::Array; each = each->element)
    strides.push_back(each->stride);
  return type.isAggregate() ? integersNode(type.ir->getContext(), strides) : nullptr;
}

Type *memoryFor(const DataType &type) {
  const bool isPlain = !type.isAggregate() && !type.ir->isIntOrIntVectorTy(1);
  return isPlain ? type.ir : ArrayType::get(Type::getInt8Ty(type.ir->getContext()), type.size);
}

Id initializerOf(const Statement &variable) {
  const size_t index = variable.op == OpUntypedVariable ? 2 : 1;
  return index < variable.operands.size() ? variable.operands[index] : 0;
}

Align statedAlignment(Decoder &in, const Statement &variable) {
  const auto id = in.outline.literal(variable.result, Decoration::AlignmentId);
  const auto stated =
      uint32_t(id ? in.constantOf(*id)
                  : in.outline.literal(variable.result, Decoration::Alignment).value_or(1));
  return Align(isPowerOf2_32(stated) ? stated : 1);
}

/// Under SPV_KHR_workgroup_memory_explicit_layout, all blocks start at one address, as in a union.
GlobalVariable *memoryOfSharedBlock(Decoder &in, const Statement &variable, const DataType &block) {
  GlobalVariable *&memory = in.root.sharedBlocks;
  Type *type = memoryFor(block);
  if (!memory)
    memory = makeGlobal(in, type, nameOfVariable(in, variable), LocalSpace);
  else if (in.module.getDataLayout().getTypeAllocSize(memory->getValueType()) < block.size)
    memory->replaceInitializer(memory->getInitializer()->isNullValue()
                                   ? Constant::getNullValue(type)
                                   : UndefValue::get(type));
  return memory;
}

} // namespace

IdValue pointerTo(Decoder &in, const Statement &variable) {
  const DataType &type = in.typeOf(variable.type);
  const Words words = variable.operands;
  IdValue place{
      .ir = PoisonValue::get(in.builder.getPtrTy()), .type = &type, .pointee = type.element};
  if (variable.op == OpUntypedVariable && words.size() > 1)
    place.pointee = &in.typeOf(words[1]);
  if (!in.require(type.kind == DataType::Pointer && !words.empty() &&
                      StorageClass(words[0]) == type.storage &&
                      (place.pointee ? !place.pointee->ir->isVoidTy()
                                     : type.storage == StorageClass::UniformConstant),
                  "the type is not a pointer to data of the variable's storage class"))
    place.pointee = &in.typeOf(0);
  place.isVolatile = in.outline.isVolatile(variable.result);
  return place;
}

/// An anonymous block takes the name of its only member, or else that of its type.
std::string nameOfVariable(Decoder &in, const Statement &variable) {
  const Id id = variable.result;
  StringRef name = in.outline.nameOf(id);
  if (const DataType *type = pointerTo(in, variable).pointee; name.empty() && type)
    name = in.outline.nameOf(type->id, type->members.size() == 1 ? 0 : noMember);
  if (const auto builtIn = in.outline.literal(id, Decoration::BuiltIn); name.empty() && builtIn)
    name = nameOf(BuiltIn(*builtIn));
  if (const auto binding = in.outline.literal(id, Decoration::Binding); name.empty() && binding)
    return "set" + utostr(in.outline.literal(id, Decoration::DescriptorSet).value_or(0)) +
           ".binding" + utostr(*binding);
  return name.str();
}

AllocaInst *allocate(Decoder &in, const Statement &variable, const DataType &type) {
  IRBuilderBase &builder = in.builder;
  const IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(in.root.prologue);
  AllocaInst *memory =
      builder.CreateAlloca(type.ir->isVoidTy() ? builder.getInt8Ty() : memoryFor(type), nullptr,
                           in.outline.nameOf(variable.result));
  memory->setAlignment(std::max(type.alignment, statedAlignment(in, variable)));
  memory->setMetadata(stridesMetadata, stridesOf(type));
  if (type.hasOpenLength)
    memory->setMetadata(openLengthMetadata, MDNode::get(in.context, {}));
  if (type.size != 0)
    in.lines.declare(*memory, variable);
  return memory;
}

IdValue declareLocal(Decoder &in, const Statement &variable) {
  IdValue place = pointerTo(in, variable);
  if (!in.require(in.root.function && place.pointee && place.type->ir == in.builder.getPtrTy(),
                  "the variable cannot have this storage class here"))
    return place;
  place.ir = allocate(in, variable, *place.pointee);
  if (const Id initializer = initializerOf(variable)) {
    Value *value = in.convertTo(in.itemOf(initializer), initializer, place.pointee->ir);
    if (!in.require(!in.root.keptValues.contains(value), "the initializer is not a constant"))
      return place;
    if (isa<ConstantAggregateZero>(value) && place.pointee->isAggregate())
      in.builder.CreateMemSet(place.ir, in.builder.getInt8(0), place.pointee->size,
                              place.pointee->alignment);
    else
      storeValue(in, place, value, std::nullopt);
  }
  return place;
}

GlobalVariable *makeGlobal(Decoder &in, Type *type, const Twine &name, unsigned space) {
  // These prefixes have a meaning in kernel IR.
  std::string text = name.str();
  if (text.starts_with("llvm.") || text.starts_with("lw.") || text.starts_with("__spirv_"))
    text.insert(0, "_");
  return new GlobalVariable(in.module, type, false, GlobalValue::InternalLinkage,
                            UndefValue::get(type), text, nullptr, GlobalValue::NotThreadLocal,
                            space);
}

IdValue declareGlobal(Decoder &in, const Statement &variable) {
  IdValue place = pointerTo(in, variable);
  const StorageClass storage = place.type->storage;
  if (storage == StorageClass::Private)
    return declareLocal(in, variable);
  const unsigned space = addressSpaceOf(storage);
  const auto builtIn = in.outline.literal(variable.result, Decoration::BuiltIn);
  const bool isHeap = builtIn && is_contained({samplerHeap, resourceHeap}, BuiltIn(*builtIn));
  const bool isDescriptor =
      is_contained({StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::PushConstant},
                   storage) ||
      (storage == StorageClass::UniformConstant && !in.outline.isKernel && !isHeap);
  if (!in.require(!isDescriptor, "the entry point does not list %" + Twine(variable.result)) ||
      !in.require(space != PrivateSpace && space != GenericSpace && place.type->ir->isPointerTy() &&
                      (place.pointee || isHeap),
                  "the variable cannot have this storage class here") ||
      !in.require(!isHeap || !in.options.toRun,
                  "descriptor heaps are not supported in code that runs"))
    return place;

  const Id initializer = initializerOf(variable);
  Type *type = !place.pointee                       ? in.builder.getInt8Ty()
               : initializer && in.outline.isKernel ? place.pointee->ir
                                                    : memoryFor(*place.pointee);
  const bool isSharedBlock =
      storage == StorageClass::Workgroup && !in.outline.isKernel && place.pointee &&
      in.outline.decoration(place.pointee->withoutArrays().id, Decoration::Block);
  GlobalVariable *global = isSharedBlock
                               ? memoryOfSharedBlock(in, variable, *place.pointee)
                               : makeGlobal(in, type, nameOfVariable(in, variable), space);
  global->setAlignment(std::max({place.pointee ? place.pointee->alignment : Align(),
                                 statedAlignment(in, variable), global->getAlign().valueOrOne()}));
  if (place.pointee)
    global->setMetadata(stridesMetadata, stridesOf(*place.pointee));
  if (place.pointee && place.pointee->hasOpenLength)
    global->setMetadata(openLengthMetadata, MDNode::get(in.context, {}));
  place.ir = global;
  if (storage == StorageClass::Input || (in.outline.isKernel && builtIn)) {
    place.reader =
        in.root.stage == Stage::TessellationControl ? BuiltinId::FlatInput : BuiltinId::StageInput;
    classifyInput(in, place, variable.result, noMember);
  } else if (in.outline.isKernel) {
    global->setConstant(space == ConstantSpace);
    if (initializer) {
      if (auto *value = dyn_cast<Constant>(in.convertTo(in.itemOf(initializer), initializer, type)))
        global->setInitializer(value);
    } else if (space != LocalSpace) {
      Words linkage =
          in.outline.decoration(variable.result, Decoration::LinkageAttributes).value_or(Words());
      consumeText(linkage);
      const bool isImported = linkage == Words(uint32_t(spv::LinkageType::Import));
      global->setInitializer(isImported ? nullptr : Constant::getNullValue(type));
      global->setLinkage(isImported ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    }
  } else if (space == GlobalSpace) {
    place.reader = BuiltinId::StageLoad;
    in.require(!in.options.toRun, "the storage class is not supported in code that runs");
  } else if (initializer && storage == StorageClass::Workgroup) {
    const auto *value = dyn_cast<Constant>(in.itemOf(initializer).ir);
    in.require(value && value->isNullValue(), "shared memory can only be initialized with zeros");
    global->setInitializer(Constant::getNullValue(global->getValueType()));
  }
  return place;
}

void classifyInput(Decoder &in, IdValue &place, Id id, uint32_t member) {
  if (const auto literal = in.outline.literal(id, Decoration::BuiltIn, member)) {
    const auto builtIn = BuiltIn(*literal);
    place.reader = readerOf(builtIn, in.root.stage);
    if (queryFor(builtIn, in.outline.isKernel) || isLinearId(builtIn) || relationOfMask(builtIn))
      place.query = builtIn;
    return;
  }
  for (const Decoration flat :
       {Decoration::Flat, Decoration::PerPrimitiveEXT, Decoration::PerVertexKHR})
    if (in.root.stage == Stage::Fragment && in.outline.decoration(id, flat, member))
      place.reader = BuiltinId::FlatInput;
}

Value *loadBuiltIn(Decoder &in, const IdValue &place, Type *type) {
  IRBuilderBase &builder = in.builder;
  if (!in.require(type->isIntOrIntVectorTy() && !type->isIntOrIntVectorTy(1),
                  "the built-in is not made of integers"))
    return PoisonValue::get(type);
  const Builtin *entry = queryFor(*place.query, in.outline.isKernel);
  const std::optional<CmpInst::Predicate> relation = relationOfMask(*place.query);
  Value *mask = relation ? ballotOfLanes(builder, *relation) : nullptr;
  const auto linearId = place.query == BuiltIn::GlobalLinearId ? globalLinearId : localLinearId;
  const auto component = [&](Value *index) {
    index = builder.CreateZExtOrTrunc(index, builder.getInt32Ty());
    Value *value = mask                              ? builder.CreateExtractElement(mask, index)
                   : !entry                          ? linearId(builder)
                   : entry->operandLetters().empty() ? in.call(entry->id)
                                                     : in.call(entry->id, {index});
    return builder.CreateZExtOrTrunc(value, type->getScalarType());
  };
  if (!type->isVectorTy())
    return component(place.component ? place.component : builder.getInt32(0));
  Value *vector = PoisonValue::get(type);
  for (const unsigned index : seq(componentCount(*type)))
    vector = builder.CreateInsertElement(vector, component(builder.getInt32(index)), index);
  return vector;
}

} // namespace lanewise::spirv
