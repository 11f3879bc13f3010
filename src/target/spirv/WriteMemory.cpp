// Loads, stores, atomics, fences and barriers.
#include "target/spirv/FunctionWriter.h"

#include "ir/MemoryOrder.h"
#include "target/spirv/Accesses.h"
#include "target/spirv/NativeTypes.h"
#include "target/spirv/Primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;
using spv::Capability;
using spv::Op;
using spv::StorageClass;

namespace lanewise::spirv {
namespace {

/// The bits of a barrier's or fence's operand.
constexpr uint32_t localFence = 1, globalFence = 2, imageFence = 4;
constexpr uint32_t allFences = localFence | globalFence | imageFence;

uint32_t fenceFlagsOf(const CallInst &call) {
  const auto *flags = dyn_cast<ConstantInt>(call.getArgOperand(0));
  return flags ? flags->getZExtValue() : allFences;
}

} // namespace

Op atomicInstructionOf(AtomicRMWInst::BinOp operation) {
  using enum AtomicRMWInst::BinOp;
  constexpr std::pair<AtomicRMWInst::BinOp, Op> table[] = {
      {Xchg, Op::OpAtomicExchange}, {Add, Op::OpAtomicIAdd}, {Sub, Op::OpAtomicISub},
      {And, Op::OpAtomicAnd},       {Or, Op::OpAtomicOr},    {Xor, Op::OpAtomicXor},
      {Max, Op::OpAtomicSMax},      {Min, Op::OpAtomicSMin}, {UMax, Op::OpAtomicUMax},
      {UMin, Op::OpAtomicUMin}};
  return find_if(table, [&](const auto &entry) { return entry.first == operation; })->second;
}

bool ordersGlobalMemory(const Instruction &instruction) {
  if (const Builtin *entry = builtinOf(instruction))
    return entry->kind == BuiltinKind::Synchronization &&
           (fenceFlagsOf(cast<CallInst>(instruction)) & globalFence);
  return instruction.isAtomic() && isStrongerThanMonotonic(orderOf(instruction));
}

bool mayShareImages(const Function &function) {
  bool writes = false, synchronizes = false;
  for (const Instruction &instruction : instructions(function)) {
    const Builtin *entry = builtinOf(instruction);
    if (const std::optional<ImageCall> call = imageCallOf(instruction)) {
      writes |= call->operation.writes();
      synchronizes |= call->operation.coherent;
    } else if (entry && entry->kind == BuiltinKind::Synchronization) {
      synchronizes |= (fenceFlagsOf(cast<CallInst>(instruction)) & imageFence) != 0;
    } else {
      synchronizes |= isa<FenceInst>(instruction);
    }
  }
  return writes && synchronizes;
}

Id FunctionWriter::semantics(AtomicOrdering order, uint32_t fenceFlags) {
  using enum spv::MemorySemanticsMask;
  spv::MemorySemanticsMask mask = MaskNone;
  if (fenceFlags & localFence)
    mask = mask | WorkgroupMemory;
  if (fenceFlags & globalFence)
    mask = mask | (profile.isVulkan() ? UniformMemory : CrossWorkgroupMemory);
  if ((fenceFlags & imageFence) && sharesImages)
    mask = mask | ImageMemory;
  if (mask == MaskNone || !isStrongerThanMonotonic(order))
    return declarations.word(MaskNone);
  if (order == AtomicOrdering::SequentiallyConsistent && !profile.isVulkan())
    return declarations.word(mask | SequentiallyConsistent);
  return declarations.word(mask | (order == AtomicOrdering::Acquire   ? Acquire
                                   : order == AtomicOrdering::Release ? Release
                                                                      : AcquireRelease));
}

void FunctionWriter::writeSynchronization(CallInst &call, const Builtin &entry) {
  const uint32_t flags = fenceFlagsOf(call) & (sharesImages ? allFences : localFence | globalFence);
  if (entry.id == BuiltinId::MemFence) {
    if (flags)
      add(Op::OpMemoryBarrier,
          {declarations.word(flags != localFence ? spv::Scope::Device : spv::Scope::Workgroup),
           semantics(AtomicOrdering::SequentiallyConsistent, flags)});
    return;
  }
  const bool ofSubgroup = entry.convergence == Scope::Subgroup;
  if (ofSubgroup && profile.isVulkan())
    builder.require(Capability::GroupNonUniform);
  const Id scope = declarations.word(ofSubgroup ? spv::Scope::Subgroup : spv::Scope::Workgroup);
  const Id order = semantics(AtomicOrdering::SequentiallyConsistent, flags);
  if (!ofSubgroup || !profile.widensSubgroupBarriers)
    add(Op::OpControlBarrier, {scope, scope, order});
  else if (flags)
    add(Op::OpMemoryBarrier, {scope, order});
}

Id FunctionWriter::bufferPointer(Id type, Id address, bool coherent) {
  const Id block = emit(splitsLongs(profile) ? Op::OpBitcast : Op::OpConvertUToPtr,
                        declarations.bufferPointerType(type, coherent), {address});
  return emit(Op::OpAccessChain,
              declarations.pointerType(StorageClass::PhysicalStorageBuffer, type),
              {block, declarations.word(0)});
}

FunctionWriter::Pointer FunctionWriter::pointerTo(Type *type, Value *pointer, bool isVolatile) {
  const Id pointee = declarations.type(type);
  if (!profile.isVulkan()) {
    const StorageClass storage = kernelStorageOf(pointer->getType()->getPointerAddressSpace());
    return {type->isIntegerTy(8)
                ? idOf(pointer)
                : emit(Op::OpBitcast, declarations.pointerType(storage, pointee), {idOf(pointer)}),
            storage};
  }
  if (primitiveOf(*pointer) == Primitive::Word) {
    auto &word = *cast<CallInst>(pointer);
    const auto *global = dyn_cast<GlobalVariable>(word.getArgOperand(0));
    const StorageClass storage = global ? declarations.storageOf(*global) : StorageClass::Function;
    return {emit(Op::OpAccessChain, declarations.pointerType(storage, pointee), idsOf(word.args())),
            storage};
  }
  if (const unsigned bits = type->getScalarSizeInBits(); bits == 8 || bits == 16)
    builder.require(bits == 8 ? Capability::StorageBuffer8BitAccess
                              : Capability::StorageBuffer16BitAccess);
  return {bufferPointer(pointee, idOf(pointer), isVolatile || synchronizesBuffers),
          StorageClass::PhysicalStorageBuffer};
}

Id FunctionWriter::writeAccess(Instruction &instruction) {
  const AccessView access(instruction);
  const Pointer pointer = pointerTo(access.type, *access.pointer, instruction.isVolatile());
  if (instruction.isAtomic())
    return writeAtomic(instruction, pointer);
  Operands operands{pointer.id};
  if (isa<StoreInst>(instruction))
    operands.push_back(idOf(instruction.getOperand(0)));
  using enum spv::MemoryAccessMask;
  const spv::MemoryAccessMask mask = instruction.isVolatile() ? Volatile : MaskNone;
  if (!profile.isVulkan() || pointer.storage == StorageClass::PhysicalStorageBuffer)
    operands.append({mask | Aligned, std::min<uint64_t>(access.align.value(), bufferAlignment)});
  else if (mask != MaskNone)
    operands.push_back(mask);
  if (isa<LoadInst>(instruction))
    return emit(Op::OpLoad, access.type, operands);
  add(Op::OpStore, operands);
  return 0;
}

Id FunctionWriter::writeAtomic(Instruction &instruction, Pointer pointer) {
  Type *type = AccessView(instruction).type;
  if (type->isIntegerTy(64)) {
    builder.require(Capability::Int64Atomics);
    builder.require(Capability::Int64);
  }
  const auto orderedBy = [&](AtomicOrdering order, AtomicOrdering strongestOnVulkan) {
    const bool weakens = profile.isVulkan() && order == AtomicOrdering::SequentiallyConsistent;
    return semantics(weakens ? strongestOnVulkan : order, localFence | globalFence);
  };
  const AtomicOrdering order = orderOf(instruction);
  const Id scope = declarations.word(
      pointer.storage == StorageClass::Workgroup ? spv::Scope::Workgroup : spv::Scope::Device);
  if (isa<LoadInst>(instruction))
    return emit(Op::OpAtomicLoad, type,
                {pointer.id, scope, orderedBy(order, AtomicOrdering::Acquire)});
  if (isa<StoreInst>(instruction)) {
    add(Op::OpAtomicStore, {pointer.id, scope, orderedBy(order, AtomicOrdering::Release),
                            idOf(instruction.getOperand(0))});
    return 0;
  }
  const Id both = orderedBy(order, AtomicOrdering::AcquireRelease);
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return emit(atomicInstructionOf(update->getOperation()), type,
                {pointer.id, scope, both, idOf(update->getValOperand())});
  auto &exchange = cast<AtomicCmpXchgInst>(instruction);
  const Id expected = idOf(exchange.getCompareOperand());
  const Id old = emit(Op::OpAtomicCompareExchange, type,
                      {pointer.id, scope, both,
                       orderedBy(exchange.getFailureOrdering(), AtomicOrdering::Acquire),
                       idOf(exchange.getNewValOperand()), expected});
  const Id equal = emit(Op::OpIEqual, exchange.getType()->getStructElementType(1), {old, expected});
  return emit(Op::OpCompositeConstruct, exchange.getType(), {old, equal});
}

Id FunctionWriter::writeArgumentWord(uint32_t index) {
  const Id u32 = declarations.integerType(32);
  const Id block =
      use(declarations.pushConstants(interface->blockInBuffer ? 2 : interface->blockBytes / 4),
          StorageClass::PushConstant);
  const auto pushed = [&](uint32_t position) {
    return emit(Op::OpLoad, u32,
                {emit(Op::OpAccessChain, declarations.pointerType(StorageClass::PushConstant, u32),
                      {block, declarations.word(position)})});
  };
  if (!interface->blockInBuffer)
    return pushed(index);
  // The address is added up in 32-bit words, which every device has.
  const Id sum = emit(Op::OpIAddCarry, builder.unique(Op::OpTypeStruct, 0, {u32, u32}),
                      {pushed(0), declarations.word(4 * index)});
  const Id high = emit(Op::OpIAdd, u32, {pushed(1), emit(Op::OpCompositeExtract, u32, {sum, 1})});
  Id address = emit(Op::OpCompositeConstruct, declarations.vectorType(u32, 2),
                    {emit(Op::OpCompositeExtract, u32, {sum, 0}), high});
  if (!splitsLongs(profile))
    address = emit(Op::OpBitcast, declarations.integerType(64), {address});
  return emit(Op::OpLoad, u32,
              {bufferPointer(u32, address, false), spv::MemoryAccessMask::Aligned, 4});
}

} // namespace lanewise::spirv
