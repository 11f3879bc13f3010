#include "target/amdgpu/Lower.h"

#include "abi/HsaLaunch.h"
#include "builtins/Library.h"
#include "ir/KernelIR.h"
#include "target/amdgpu/Wave.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::amdgpu {
namespace {

/// LLVM's intrinsic for a call, if its back end makes good enough code of that.
Intrinsic::ID instructionFor(const CallInst &call) {
  using enum BuiltinId;
  constexpr std::pair<BuiltinId, Intrinsic::ID> forFloats[] = {
      {Exp, Intrinsic::exp},         {NativeExp, Intrinsic::exp}, {Exp2, Intrinsic::exp2},
      {NativeExp2, Intrinsic::exp2}, {Exp10, Intrinsic::exp10},   {NativeExp10, Intrinsic::exp10},
      {Log, Intrinsic::log},         {NativeLog, Intrinsic::log}, {Log2, Intrinsic::log2},
      {NativeLog2, Intrinsic::log2}, {Log10, Intrinsic::log10},   {NativeLog10, Intrinsic::log10},
      {NativeSin, Intrinsic::sin},   {NativeCos, Intrinsic::cos}, {NativeSqrt, Intrinsic::sqrt}};
  for (const auto &[id, intrinsic] : forFloats)
    if (isBuiltinCall(call, id) && call.getType()->getScalarType()->isFloatTy())
      return intrinsic;
  return isBuiltinCall(call, Ldexp) ? Intrinsic::ldexp : Intrinsic::not_intrinsic;
}

class WaveBuiltinLowering {
public:
  WaveBuiltinLowering(Function &function, const Processor &processor, unsigned subgroupSize)
      : function(function), builder(function.getContext()), subgroupSize(subgroupSize),
        wave(builder, processor, subgroupSize) {}

  Error run() {
    SmallVector<CallInst *> calls;
    for (Instruction &instruction : instructions(function))
      if (const Builtin *entry = builtinOf(instruction); entry && entry->id != BuiltinId::Printf)
        calls.push_back(cast<CallInst>(&instruction));
    for (CallInst *call : calls) {
      builder.SetInsertPoint(call);
      const Builtin &entry = *builtinOf(*call);
      Value *result = lower(entry, SmallVector<Value *>(call->args()));
      if (!result)
        return errorAt(locationOf(*call), "'" + entry.name + "' is not supported on AMDGPU");
      if (!call->use_empty())
        call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
    return Error::success();
  }

private:
  Value *lower(const Builtin &entry, ArrayRef<Value *> operands) {
    switch (entry.kind) {
    case BuiltinKind::Query:
      return operands.empty() ? query(entry.id) : queryAlong(entry.id, operands[0]);
    case BuiltinKind::Pointer:
      return spaceOf(operands[0]);
    case BuiltinKind::Synchronization:
      return synchronize(entry, operands[0]);
    case BuiltinKind::Subgroup:
      return wave.lower(entry.id, operands);
    default:
      return nullptr;
    }
  }

  Value *spaceOf(Value *pointer) {
    Value *space = builder.getInt32(GlobalSpace);
    for (const auto &[test, found] : {std::pair(Intrinsic::amdgcn_is_shared, LocalSpace),
                                      std::pair(Intrinsic::amdgcn_is_private, PrivateSpace)})
      space = builder.CreateSelect(builder.CreateIntrinsic(test, {pointer}),
                                   builder.getInt32(found), space);
    return space;
  }

  Value *launchField(BuiltinId id, unsigned dimension) {
    const LaunchField &field = *find_if(launchFields, [&](const LaunchField &candidate) {
      return candidate.query == id && candidate.structure == Intrinsic::amdgcn_implicitarg_ptr;
    });
    Value *address = builder.CreateConstInBoundsGEP1_64(
        builder.getInt8Ty(), builder.CreateIntrinsic(field.structure, {}),
        field.offset + dimension * field.bytes);
    return builder.CreateLoad(builder.getIntNTy(8 * field.bytes), address);
  }

  Value *along(BuiltinId id, unsigned dimension) {
    using enum BuiltinId;
    const auto part = [&](BuiltinId other) { return along(other, dimension); };
    if (id == GlobalSize)
      return builder.CreateMul(part(NumGroups), part(LocalSize));
    if (id == GlobalId) {
      Value *first = part(GroupId);
      first = builder.CreateMul(first, part(LocalSize));
      first = builder.CreateAdd(first, part(GlobalOffset));
      return builder.CreateAdd(first, part(LocalId));
    }
    if (const std::optional<Size3> size = requiredLocalSize(function); size && id == LocalSize)
      return builder.getInt64((*size)[dimension]);
    const StringRef name = builtin(id).amdgcn;
    Value *value =
        name.empty()
            ? launchField(id, dimension)
            : builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(
                                          ("llvm.amdgcn." + name + Twine("xyz"[dimension])).str()),
                                      {});
    return builder.CreateZExt(value, builder.getInt64Ty());
  }

  Value *queryAlong(BuiltinId id, Value *dimension) {
    if (const auto *known = dyn_cast<ConstantInt>(dimension); known && known->getZExtValue() < 3)
      return along(id, known->getZExtValue());
    Value *result = builder.getInt64(builtin(id).isSize);
    for (const unsigned each : {0, 1, 2})
      result = builder.CreateSelect(builder.CreateICmpEQ(dimension, builder.getInt32(each)),
                                    along(id, each), result);
    return result;
  }

  /// The work-item's linear local id, and the size of its work-group.
  std::pair<Value *, Value *> placeInGroup() {
    Value *number = builder.getInt64(0), *count = builder.getInt64(1);
    for (const unsigned dimension : {2, 1, 0}) {
      Value *size = along(BuiltinId::LocalSize, dimension);
      number = builder.CreateMul(number, size);
      number = builder.CreateAdd(number, along(BuiltinId::LocalId, dimension));
      count = builder.CreateMul(count, size);
    }
    return {builder.CreateTrunc(number, builder.getInt32Ty()),
            builder.CreateTrunc(count, builder.getInt32Ty())};
  }

  Value *query(BuiltinId id) {
    using enum BuiltinId;
    Value *size = builder.getInt32(subgroupSize);
    switch (id) {
    case WorkDim:
      return builder.CreateZExt(launchField(id, 0), builder.getInt32Ty());
    case SubGroupLocalId:
      return wave.lane();
    case MaxSubGroupSize:
      return size;
    case SubGroupId:
      return wave.shared(builder.CreateUDiv(placeInGroup().first, size));
    case SubGroupSize: {
      Value *before = builder.CreateMul(query(SubGroupId), size);
      return builder.CreateBinaryIntrinsic(Intrinsic::umin, size,
                                           builder.CreateSub(placeInGroup().second, before));
    }
    case NumSubGroups:
      return builder.CreateUDiv(
          builder.CreateAdd(placeInGroup().second, builder.getInt32(subgroupSize - 1)), size);
    default:
      return nullptr;
    }
  }

  Value *synchronize(const Builtin &entry, Value *memory) {
    if (entry.id == BuiltinId::MemFence)
      return builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
    const SyncScope::ID scope = builder.getContext().getOrInsertSyncScopeID(
        entry.convergence == Scope::Subgroup ? "wavefront" : "workgroup");
    const bool orders = memory != builder.getInt32(0);
    if (orders)
      builder.CreateFence(AtomicOrdering::Release, scope);
    Value *barrier = builder.CreateIntrinsic(
        Intrinsic::lookupIntrinsicID(("llvm.amdgcn." + entry.amdgcn).str()), {});
    if (orders)
      builder.CreateFence(AtomicOrdering::Acquire, scope);
    return barrier;
  }

  Function &function;
  IRBuilder<> builder;
  unsigned subgroupSize;
  Wave wave;
};

} // namespace

Error lowerMath(Module &module) {
  const auto hasInstruction = [](const CallInst &call) {
    return builtinOf(call) && instructionFor(call) != Intrinsic::not_intrinsic;
  };
  if (Error error = lowerBuiltinsToFunctions(module, hasInstruction, /*forVulkan=*/false))
    return error;
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || !hasInstruction(*call))
        continue;
      FastMathFlags flags = call->getFastMathFlags();
      flags.setApproxFunc(builtinOf(*call)->ulp == anyUlp);
      call->replaceAllUsesWith(IRBuilder<>(call).CreateIntrinsic(
          call->getType(), instructionFor(*call), SmallVector<Value *>(call->args()), flags));
      call->eraseFromParent();
    }
  return Error::success();
}

Error lowerBuiltins(Function &function, const Processor &processor, unsigned subgroupSize) {
  return WaveBuiltinLowering(function, processor, subgroupSize).run();
}

} // namespace lanewise::amdgpu
