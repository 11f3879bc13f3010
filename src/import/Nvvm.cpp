// NVIDIA's intrinsics, and the calls to its device library, after the PTX ISA.
#include "builtins/Expansions.h"
#include "import/Expand.h"
#include "ir/GroupOperations.h"
#include "ir/KernelIR.h"
#include "ir/MemoryOrder.h"
#include "ir/Traps.h"
#include "support/Printf.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Expands a warp intrinsic, which takes an explicit mask of lanes, into subgroup builtins, which
/// act on the active lanes.
class Warp {
public:
  explicit Warp(CallInst &call)
      : call(call), operands(call.args()),
        builder(call.getContext(), InstSimplifyFolder(call.getDataLayout())) {
    builder.SetInsertPoint(&call);
  }

  /// `name` is the intrinsic's, after `llvm.nvvm.`.
  Value *expand(StringRef name) {
    if (name == "activemask")
      return ballot(builder.getTrue());
    if (name.consume_front("read.ptx.sreg.lanemask."))
      return laneMask(name);
    if (name.consume_front("shfl.")) {
      if (name.consume_front("sync."))
        takeMask(0);
      return shuffle(name.split('.').first);
    }
    if (name.consume_front("vote.")) {
      if (name.consume_back(".sync"))
        takeMask(0);
      return vote(name, operands[0]);
    }
    if (name == "bar.warp.sync") {
      takeMask(0);
      return emit(BuiltinId::SubGroupBarrier, {builder.getInt32(allMemoryFence)});
    }
    if (name.consume_front("match.")) {
      takeMask(0);
      return match(name.starts_with("all"));
    }
    return name.consume_front("redux.sync.") ? reduce(name) : nullptr;
  }

private:
  Value *emit(BuiltinId id, ArrayRef<Value *> arguments = {}) {
    if (mask && builtin(id).convergence == Scope::Subgroup)
      createBuiltinCall(builder, BuiltinId::WarpMask, {mask});
    return createBuiltinCall(builder, id, arguments);
  }

  void takeMask(unsigned position) {
    mask = operands[position];
    operands.erase(operands.begin() + position);
  }

  /// The mask of participating lanes in which `condition` is true.
  Value *ballot(Value *condition) {
    Value *word =
        builder.CreateExtractElement(emit(BuiltinId::SubGroupBallot, {condition}), uint64_t(0));
    return mask ? builder.CreateAnd(word, mask) : word;
  }

  Value *vote(StringRef mode, Value *condition) {
    if (mode == "ballot")
      return ballot(condition);
    if (mode == "any")
      return builder.CreateIsNotNull(ballot(condition));
    Value *all = builder.CreateIsNull(ballot(builder.CreateNot(condition)));
    return mode == "all" ? all : builder.CreateOr(all, builder.CreateIsNull(ballot(condition)));
  }

  Value *laneMask(StringRef relation) {
    const uint32_t inLaneZero =
        StringSwitch<uint32_t>(relation).Case("eq", 1).Cases({"ge", "lt"}, ~0U).Default(~1U);
    Value *bits = builder.CreateShl(builder.getInt32(inLaneZero), emit(BuiltinId::SubGroupLocalId));
    return relation.starts_with("l") ? builder.CreateNot(bits) : bits;
  }

  /// PTX's `shfl`. Bits 0-4 of the last operand bound the source lane. Bits 8-12 are a mask of the
  /// lane-number bits that select a segment of the warp. If the source is out of bounds, a lane
  /// keeps its own value.
  Value *shuffle(StringRef mode) {
    Value *lane = emit(BuiltinId::SubGroupLocalId);
    Value *amount = builder.CreateAnd(operands[1], warpSize - 1);
    Value *segment = builder.CreateAnd(builder.CreateLShr(operands[2], 8), warpSize - 1);
    const auto inSegment = [&](Value *place) {
      return builder.CreateOr(builder.CreateAnd(lane, segment),
                              builder.CreateAnd(place, builder.CreateXor(segment, warpSize - 1)));
    };
    Value *source = mode == "up"     ? builder.CreateSub(lane, amount)
                    : mode == "down" ? builder.CreateAdd(lane, amount)
                    : mode == "bfly" ? builder.CreateXor(lane, amount)
                                     : inSegment(amount);
    Value *bound = inSegment(operands[2]);
    Value *valid =
        mode == "up" ? builder.CreateICmpSGE(source, bound) : builder.CreateICmpULE(source, bound);
    Value *value =
        emit(BuiltinId::SubGroupShuffle, {operands[0], builder.CreateSelect(valid, source, lane)});
    // In a partial warp, lanes routinely read a missing lane and discard the result. So it must not
    // be poison.
    if (mode != "idx")
      value = builder.CreateFreeze(value);
    return call.getType()->isStructTy() ? makePair(builder, value, valid) : value;
  }

  /// Builds a loop over the warp's lanes that accumulates operand 0 of each participating one.
  Value *fold(Value *start, function_ref<Value *(Value *sum, Value *other, Value *bit)> step) {
    Value *members = ballot(builder.getTrue());
    return emitLoop(builder, builder.getInt32(0), builder.getInt32(warpSize), builder.getInt32(1),
                    start, [&](Value *lane, Value *sum) {
                      Value *bit = builder.CreateShl(builder.getInt32(1), lane);
                      Value *other = emit(BuiltinId::SubGroupShuffle, {operands[0], lane});
                      return builder.CreateSelect(
                          builder.CreateIsNull(builder.CreateAnd(members, bit)), sum,
                          step(sum, other, bit));
                    });
  }

  Value *match(bool wantsAll) {
    Value *equals = fold(builder.getInt32(0), [&](Value *sum, Value *other, Value *bit) {
      return builder.CreateSelect(builder.CreateICmpEQ(other, operands[0]),
                                  builder.CreateOr(sum, bit), sum);
    });
    if (!wantsAll)
      return equals;
    Value *agree = vote("all", builder.CreateICmpEQ(equals, ballot(builder.getTrue())));
    return makePair(builder, builder.CreateSelect(agree, mask, builder.getInt32(0)), agree);
  }

  Value *reduce(StringRef name) {
    const bool isSigned = !name.consume_front("u");
    const auto operation = groupOperationNamed(name, *call.getType(), isSigned);
    if (!operation)
      return nullptr;
    takeMask(1);
    return fold(identityOf(*operation, call.getType()), [&](Value *sum, Value *other, Value *) {
      return combine(builder, *operation, sum, other);
    });
  }

  CallInst &call;
  SmallVector<Value *> operands;
  /// Null for the intrinsics from before Volta, which have no mask and act on the active lanes.
  Value *mask = nullptr;
  IRBuilder<InstSimplifyFolder> builder;
};

Value *barrier(IRBuilderBase &builder) {
  return createBuiltinCall(builder, BuiltinId::Barrier, {builder.getInt32(allMemoryFence)});
}

/// `__syncthreads_count`. It counts with an atomic in local memory, so it needs no subgroup
/// operations and works after some threads have exited.
Value *countAtBarrier(IRBuilderBase &builder, Value *condition) {
  Value *count =
      localVariable(*builder.GetInsertBlock()->getModule(), "block.count", builder.getInt32Ty());
  builder.CreateAlignedStore(builder.getInt32(0), count, Align(4))
      ->setAtomic(AtomicOrdering::Monotonic);
  barrier(builder);
  builder.CreateAtomicRMW(AtomicRMWInst::Add, count,
                          builder.CreateZExt(condition, builder.getInt32Ty()), Align(4),
                          AtomicOrdering::Monotonic);
  barrier(builder);
  Value *total = builder.CreateLoad(builder.getInt32Ty(), count);
  barrier(builder);
  return total;
}

Value *expandBarrier(IRBuilderBase &builder, CallInst &call, StringRef name) {
  const bool isForAll = name.ends_with(".all");
  Value *number = call.getArgOperand(0);
  if (name == "sync.aligned.all" && number == builder.getInt32(0))
    return barrier(builder);
  if (!name.starts_with("red."))
    return createBuiltinCall(builder, BuiltinId::NamedBarrier,
                             {number, isForAll ? builder.getInt32(0) : call.getArgOperand(1),
                              builder.getInt1(name.starts_with("sync."))});
  if (!isForAll)
    return nullptr;
  Value *condition = call.getArgOperand(1);
  if (name.starts_with("red.and."))
    return builder.CreateIsNull(countAtBarrier(builder, builder.CreateNot(condition)));
  Value *count = countAtBarrier(builder, condition);
  return name.starts_with("red.or.") ? builder.CreateIsNotNull(count) : count;
}

/// `vprintf` takes its operands in a struct on the stack. It returns the number of operands that
/// the format used, -1 for a null format, and -2 for any other failure.
Value *expandPrintf(IRBuilderBase &builder, CallInst &call) {
  if (call.arg_size() != 2 || !call.getArgOperand(0)->getType()->isPointerTy())
    return nullptr;
  SmallVector<Value *> operands{call.getArgOperand(0)};
  Value *buffer = call.getArgOperand(1)->stripPointerCasts();
  if (!isa<ConstantPointerNull>(buffer)) {
    const auto *variable = dyn_cast<AllocaInst>(buffer);
    auto *fields = variable ? dyn_cast<StructType>(variable->getAllocatedType()) : nullptr;
    if (!fields)
      return nullptr;
    for (const auto [index, type] : enumerate(fields->elements()))
      operands.push_back(builder.CreateLoad(type, builder.CreateStructGEP(fields, buffer, index)));
  }
  Value *status = createBuiltinCall(builder, BuiltinId::Printf, operands);
  if (call.use_empty())
    return status;
  unsigned count = operands.size() - 1;
  Value *failure = builder.getInt32(-2);
  if (StringRef format; getConstantStringInfo(operands[0], format))
    count = countPrintfOperands(format).value_or(count);
  else
    failure =
        builder.CreateSelect(builder.CreateIsNull(operands[0]), builder.getInt32(-1), failure);
  return builder.CreateSelect(builder.CreateIsNull(status), builder.getInt32(count), failure);
}

/// glibc's `__assert_fail` and NVPTX's `__assertfail` both start with the condition, the file, the
/// line and the function.
Value *expandFailedAssertion(IRBuilderBase &builder, CallInst &call) {
  Assertion assertion;
  const auto read = [&](unsigned index, StringRef &text) {
    return getConstantStringInfo(call.getArgOperand(index)->stripPointerCasts(), text);
  };
  if (call.arg_size() < 4 || !read(0, assertion.condition) || !read(1, assertion.file) ||
      !read(3, assertion.function))
    return builder.CreateIntrinsic(Intrinsic::trap, {});
  if (const auto *line = dyn_cast<ConstantInt>(call.getArgOperand(2)))
    assertion.line = line->getLimitedValue();
  return createFailedAssertion(builder, assertion);
}

} // namespace

/// CUDA's library uses C's names with the prefix `__nv_` or `__nv_fast_`. The templates of <cmath>
/// call them without a prefix.
Value *expandLibraryCall(IRBuilderBase &builder, CallInst &call) {
  StringRef name = call.getCalledFunction()->getName();
  if (call.arg_empty())
    return nullptr;
  const bool isFast = name.consume_front("__nv_") && name.consume_front("fast_");
  if (call.getArgOperand(0)->getType()->isFloatTy() && !name.consume_back("f"))
    return nullptr;
  name = StringSwitch<StringRef>(name)
             .Case("nearbyint", "rint")
             .Case("scalbn", "ldexp")
             .Case("powi", "pown")
             .Case("fdivide", "divide")
             .Case("pow", isFast ? "powr" : "pow")
             .Default(name);
  const Builtin *entry = builtinNamed(((isFast ? "native_" : "") + name).str());
  return entry && entry->kind == BuiltinKind::Elementwise
             ? expandSpelling(builder, call, {entry, std::nullopt})
             : nullptr;
}

Value *expandNvvm(IRBuilderBase &builder, CallInst &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return nullptr;
  StringRef name = callee->getName();
  if (name == "vprintf")
    return expandPrintf(builder, call);
  if (name == "__assertfail" || name == "__assert_fail")
    return expandFailedAssertion(builder, call);
  if (name == "__lanewise_grid_sync")
    return createBuiltinCall(builder, BuiltinId::GridBarrier, {builder.getInt32(allMemoryFence)});
  if (!callee->isIntrinsic())
    return expandLibraryCall(builder, call);
  if (callee->getIntrinsicID() == Intrinsic::not_intrinsic || !name.consume_front("llvm.nvvm."))
    return nullptr;
  if (name.consume_front("membar.")) {
    CallInst *fence =
        createBuiltinCall(builder, BuiltinId::MemFence, {builder.getInt32(allMemoryFence)});
    if (name == "cta")
      setGroupScope(*fence);
    return fence;
  }
  if (name.consume_front("barrier.cta."))
    return expandBarrier(builder, call, name);
  if (name == "read.ptx.sreg.warpid")
    return createBuiltinCall(builder, BuiltinId::SubGroupId);
  return Warp(call).expand(name);
}

} // namespace lanewise
