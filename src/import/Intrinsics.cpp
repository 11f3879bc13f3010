// LLVM's math intrinsics, and those of AMDGPU's that need more than a builtin of the same meaning.
#include "abi/HsaLaunch.h"
#include "import/Expand.h"
#include "import/Passes.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The builtin to replace an intrinsic with. Null if there is none, or if the builtin would only be
/// lowered to the same intrinsic again.
const Builtin *builtinLike(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::powi:
    return &builtin(BuiltinId::Pown);
  case Intrinsic::amdgcn_rsq:
    return &builtin(BuiltinId::Rsqrt);
  case Intrinsic::amdgcn_sqrt:
    return &builtin(BuiltinId::Sqrt);
  case Intrinsic::amdgcn_exp2:
    return &builtin(BuiltinId::Exp2);
  case Intrinsic::amdgcn_log:
    return &builtin(BuiltinId::Log2);
  case Intrinsic::amdgcn_readlane:
    return &builtin(BuiltinId::SubGroupBroadcast);
  default:
    break;
  }
  // llvm.sin, llvm.frexp and the like have the same names as their builtins.
  const Builtin *entry = builtinNamed(Intrinsic::getBaseName(id).split('.').second);
  return entry && entry->isPure() && entry->intrinsic != id ? entry : nullptr;
}

Value *ballot(IRBuilderBase &builder, CallInst &call) {
  if (!call.getType()->isIntegerTy(32) && !call.getType()->isIntegerTy(64))
    return nullptr;
  Value *words = createBuiltinCall(builder, BuiltinId::SubGroupBallot, {call.getArgOperand(0)});
  Type *parts = FixedVectorType::get(call.getType(), 128 / call.getType()->getIntegerBitWidth());
  return builder.CreateExtractElement(builder.CreateBitCast(words, parts), uint64_t(0));
}

/// `llvm.experimental.cttz.elts`: the index of the first element that is not 0, or else the length.
Value *firstSetElement(IRBuilderBase &builder, CallInst &call) {
  Value *vector = call.getArgOperand(0);
  const auto *type = dyn_cast<FixedVectorType>(vector->getType());
  if (!type)
    return nullptr;
  const auto number = [&](unsigned value) {
    return ConstantInt::get(call.getType(), value, false, /*ImplicitTrunc=*/true);
  };
  Value *first = number(type->getNumElements());
  for (unsigned index = type->getNumElements(); index-- > 0;)
    first = builder.CreateSelect(
        builder.CreateIsNotNull(builder.CreateExtractElement(vector, index)), number(index), first);
  return first;
}

/// `mbcnt.lo` and `mbcnt.hi`: operand 0 is the half of a 64-lane mask that starts at `firstLane`.
/// Adds the number of its bits below this lane to operand 1.
Value *countBitsBelow(IRBuilderBase &builder, CallInst &call, unsigned firstLane) {
  Value *lane = builder.CreateZExt(createBuiltinCall(builder, BuiltinId::SubGroupLocalId),
                                   builder.getInt64Ty());
  Value *below = builder.CreateNot(builder.CreateShl(builder.getInt64(-1), lane));
  Value *half = builder.CreateTrunc(builder.CreateLShr(below, firstLane), builder.getInt32Ty());
  Value *count = createBuiltinCall(builder, BuiltinId::Popcount,
                                   {builder.CreateAnd(half, call.getArgOperand(0))});
  return builder.CreateAdd(count, call.getArgOperand(1));
}

/// `ds_bpermute` reads the lane `address / 4`, modulo the wave size. From gfx10 on it stays within
/// each 32-lane half of a wave.
Value *permute(IRBuilderBase &builder, CallInst &call) {
  Value *lane = createBuiltinCall(builder, BuiltinId::SubGroupLocalId);
  Value *reach = createBuiltinCall(builder, BuiltinId::MaxSubGroupSize);
  if (call.getFunction()->getFnAttribute("target-cpu").getValueAsString().starts_with("gfx1"))
    reach = builder.getInt32(32);
  Value *first = builder.CreateSub(lane, builder.CreateURem(lane, reach));
  Value *source = builder.CreateURem(builder.CreateLShr(call.getArgOperand(0), 2), reach);
  return createBuiltinCall(builder, BuiltinId::SubGroupShuffle,
                           {call.getArgOperand(1), builder.CreateAdd(first, source)});
}

/// `readfirstlane` of a pointer. The builtin takes only numbers.
Value *firstPointer(IRBuilderBase &builder, Value *pointer) {
  Value *address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return builder.CreateIntToPtr(
      createBuiltinCall(builder, BuiltinId::SubGroupBroadcastFirst, address), pointer->getType());
}

/// The field that has the byte at `offset`, and the dimension that the byte belongs to.
std::optional<std::pair<const LaunchField *, unsigned>> fieldAt(Intrinsic::ID structure,
                                                                uint64_t offset) {
  for (const LaunchField &field : launchFields)
    if (const uint64_t dimension = (offset - field.offset) / field.bytes;
        field.structure == structure && dimension < (field.query == BuiltinId::WorkDim ? 1 : 3))
      return std::pair(&field, dimension);
  return std::nullopt;
}

/// The value of a load, or null unless it reads only known fields. LLVM merges and narrows loads,
/// so one may cover several fields, or a part of one.
Value *launchFieldsIn(LoadInst &load, Intrinsic::ID structure, uint64_t offset) {
  const uint64_t bits = load.getType()->getPrimitiveSizeInBits(), end = offset + bits / 8;
  if (bits == 0 || bits % 8 != 0 ||
      !all_of(seq(offset, end), [&](uint64_t byte) { return fieldAt(structure, byte); }))
    return nullptr;
  IRBuilder<> builder(&load);
  Value *result = nullptr;
  for (uint64_t next = offset; next < end;) {
    const auto [field, dimension] = *fieldAt(structure, next);
    const uint64_t start = field->offset + dimension * field->bytes;
    Type *type = builder.getIntNTy(8 * field->bytes);
    Value *operand = builder.getInt32(dimension), *part = Constant::getNullValue(type);
    if (field->query)
      part = callBuiltin(builder, builtin(*field->query),
                         ArrayRef(&operand, field->query != BuiltinId::WorkDim), type);
    if (next != start)
      part = builder.CreateLShr(part, 8 * (next - start));
    part = builder.CreateZExtOrTrunc(part, builder.getIntNTy(bits));
    result = result ? builder.CreateOr(result, builder.CreateShl(part, 8 * (next - offset))) : part;
    next = start + field->bytes;
  }
  return builder.CreateBitCast(result, load.getType());
}

/// Replaces the loads through `pointer` that read a known field, and removes what that leaves dead.
void replaceLoads(Instruction &pointer, Intrinsic::ID structure, uint64_t offset) {
  for (User *user : make_early_inc_range(pointer.users())) {
    if (auto *step = dyn_cast<GetElementPtrInst>(user)) {
      APInt delta(64, 0);
      if (step->accumulateConstantOffset(pointer.getDataLayout(), delta))
        replaceLoads(*step, structure, offset + delta.getZExtValue());
    } else if (auto *load = dyn_cast<LoadInst>(user)) {
      if (Value *field = launchFieldsIn(*load, structure, offset)) {
        load->replaceAllUsesWith(field);
        load->eraseFromParent();
      }
    }
  }
  if (pointer.use_empty())
    pointer.eraseFromParent();
}

} // namespace

Value *expandIntrinsic(IRBuilderBase &builder, CallInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  switch (id) {
  case Intrinsic::not_intrinsic:
    return nullptr;
  case Intrinsic::amdgcn_ballot:
    return ballot(builder, call);
  case Intrinsic::amdgcn_mbcnt_lo:
    return countBitsBelow(builder, call, 0);
  case Intrinsic::amdgcn_mbcnt_hi:
    return countBitsBelow(builder, call, 32);
  case Intrinsic::amdgcn_ds_bpermute:
    return permute(builder, call);
  case Intrinsic::amdgcn_readfirstlane:
    return call.getType()->isPointerTy() ? firstPointer(builder, call.getArgOperand(0)) : nullptr;
  case Intrinsic::experimental_cttz_elts:
    return firstSetElement(builder, call);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return call.getType()->getScalarSizeInBits() > 64
               ? nullptr
               : floatToInteger(builder, call.getArgOperand(0), call.getType(),
                                id == Intrinsic::fptosi_sat);
  case Intrinsic::amdgcn_rcp:
    return builder.CreateFDiv(ConstantFP::get(call.getType(), 1), call.getArgOperand(0));
  default:
    const Builtin *entry = builtinLike(id);
    if (isa<FPMathOperator>(call))
      builder.setFastMathFlags(call.getFastMathFlags());
    return entry ? callBuiltinOnAnyVector(builder, *entry, SmallVector<Value *>(call.args()),
                                          call.getType())
                 : nullptr;
  }
}

void expandLaunchLoads(Module &module) {
  const auto *version =
      mdconst::dyn_extract_or_null<ConstantInt>(module.getModuleFlag("amdhsa_code_object_version"));
  const bool hasHiddenArguments = module.getTargetTriple().getOS() == Triple::AMDHSA &&
                                  (!version || version->getLimitedValue() >= 500);
  for (Function &function : module) {
    const Intrinsic::ID id = function.getIntrinsicID();
    if (id == Intrinsic::amdgcn_dispatch_ptr ||
        (id == Intrinsic::amdgcn_implicitarg_ptr && hasHiddenArguments))
      for (User *call : make_early_inc_range(function.users()))
        replaceLoads(*cast<Instruction>(call), id, 0);
  }
}

} // namespace lanewise
