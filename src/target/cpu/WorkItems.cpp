#include "target/cpu/WorkItems.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "support/Assert.h"
#include "support/Limits.h"
#include "target/cpu/Rows.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Computes the results of work-item queries, in the entry block of a lane's code.
class Ids {
public:
  Ids(IRBuilder<> &builder, const LaneLayout &layout, const Specialization &assumed)
      : builder(builder), layout(layout), assumed(assumed), width(builder.getInt32(layout.width)) {
    lane = query(BuiltinId::SubGroupLocalId, {}, layout.width);
    rowInLane = createRowQuery(builder, layout.rows);
    if (layout.inRuns) {
      placeLaneInRun();
      return;
    }
    vector =
        query(BuiltinId::SubGroupId, {},
              assumed.localSize ? layout.vectorsIn(*assumed.localSize) : limits::workGroupSize);
    for (const unsigned dimension : seq(3U))
      size[dimension] =
          assumed.localSize
              ? builder.getInt32((*assumed.localSize)[dimension])
              : narrow(query(BuiltinId::LocalSize, dimension, limits::workGroupSize + 1));
    items = builder.CreateMul(builder.CreateMul(size[0], size[1]), size[2]);
    placeLane();
  }

  /// False in the padding lanes of a partly filled vector.
  Value *inGroup = nullptr;

  /// The value of a query without a dimension, or null if the call should stay.
  Value *answer(BuiltinId id) {
    switch (id) {
    case BuiltinId::SubGroupLocalId:
      return lane;
    case BuiltinId::SubGroupId:
      return vector;
    case BuiltinId::MaxSubGroupSize:
      return width;
    case BuiltinId::SubGroupSize:
      return builder.CreateBinaryIntrinsic(Intrinsic::umin, width,
                                           builder.CreateSub(items, multiply(vector, width)));
    case BuiltinId::NumSubGroups:
      return divideUp(items);
    default:
      return nullptr;
    }
  }

  Value *answer(BuiltinId id, unsigned dimension) {
    switch (id) {
    case BuiltinId::LocalId:
      return widen(local[dimension]);
    case BuiltinId::LocalSize:
      // In a run, the launch's own local size stands for the run's length.
      return layout.inRuns ? builder.CreateUDiv(answer(BuiltinId::GlobalSize, dimension),
                                                answer(BuiltinId::NumGroups, dimension))
                           : widen(size[dimension]);
    case BuiltinId::GlobalId:
      return globalId(dimension);
    case BuiltinId::GroupId:
      if (assumed.smallIds && assumed.localSize)
        return query(id, dimension, smallIdLimit / (*assumed.localSize)[dimension] + 1);
      return query(id, dimension, assumed.smallIds ? smallIdLimit : 0);
    case BuiltinId::GlobalOffset:
      if (assumed.zeroOffset)
        return builder.getInt64(0);
      [[fallthrough]];
    default:
      return query(id, dimension, assumed.smallIds ? smallIdLimit : 0);
    }
  }

private:
  /// Emits a builtin call. Unless `limit` is 0, the result is marked as less than it.
  Value *query(BuiltinId id, std::optional<unsigned> dimension, uint64_t limit) {
    if (limit == 1)
      return builder.getInt32(0);
    CallInst *call = dimension ? createBuiltinCall(builder, id, builder.getInt32(*dimension))
                               : createBuiltinCall(builder, id);
    const unsigned bits = call->getType()->getIntegerBitWidth();
    call->addRetAttr(Attribute::NoUndef);
    if (limit != 0)
      call->addRangeRetAttr(ConstantRange(APInt(bits, 0), APInt(bits, limit)));
    return call;
  }

  // Ids never wrap. The `nsw` and `nuw` flags let a 32-bit index keep its stride when extended.
  Value *add(Value *left, Value *right) { return builder.CreateAdd(left, right, "", true, true); }
  Value *multiply(Value *left, Value *right) {
    return builder.CreateMul(left, right, "", true, true);
  }
  Value *narrow(Value *value) {
    return builder.CreateTrunc(value, builder.getInt32Ty(), "", true, true);
  }
  Value *widen(Value *value) { return builder.CreateZExt(value, builder.getInt64Ty(), "", true); }
  Value *divideUp(Value *count) {
    return builder.CreateUDiv(builder.CreateAdd(count, builder.getInt32(layout.width - 1)), width);
  }

  void placeLane() {
    const auto [first, second, third] = layout.axes;
    const std::optional<Size3> &known = assumed.localSize;
    const bool oneRow = known && volume(*known) == (*known)[first];
    Value *row = builder.getInt32(0);
    Value *count = size[first];
    Value *position = add(multiply(vector, width), lane);
    local[first] = position;
    if (!oneRow && layout.byRows) {
      Value *vectorsInRow = divideUp(size[first]);
      row = multiply(builder.CreateUDiv(vector, vectorsInRow), builder.getInt32(layout.rows));
      local[first] = position =
          add(multiply(builder.CreateURem(vector, vectorsInRow), width), lane);
    } else if (!oneRow) {
      count = items;
      row = builder.CreateUDiv(position, size[first]);
      local[first] = builder.CreateURem(position, size[first]);
    }
    const bool onePlane = known && (*known)[third] == 1;
    local[second] = add(onePlane ? row : builder.CreateURem(row, size[second]), rowInLane);
    local[third] = onePlane ? builder.getInt32(0) : builder.CreateUDiv(row, size[second]);

    const auto *constant = dyn_cast<ConstantInt>(count);
    inGroup = constant && constant->getZExtValue() % layout.width == 0
                  ? builder.getTrue()
                  : builder.CreateICmpULT(position, count);
  }

  /// For `LaneLayout::inRuns`, where the group ids are those of the run's first work-item.
  void placeLaneInRun() {
    const auto fit = [&](Value *value) {
      return assumed.smallIds ? narrow(value) : builder.CreateZExt(value, builder.getInt64Ty());
    };
    vector = query(BuiltinId::SubGroupId, {}, limits::workGroupSize);
    for (auto [dimension, place] : enumerate(inLaunch))
      place = fit(answer(BuiltinId::GroupId, dimension));
    Value *&along = inLaunch[layout.axes[0]];
    if (assumed.alignedRuns)
      along =
          builder.CreateAnd(along, ConstantInt::getSigned(along->getType(), -int(layout.width)));
    Value *before = multiply(vector, width);
    along = add(add(along, fit(before)), fit(lane));
    inLaunch[layout.axes[1]] = add(inLaunch[layout.axes[1]], fit(rowInLane));
    inGroup = layout.width == 1 || assumed.wholeVectors
                  ? builder.getTrue()
                  : builder.CreateICmpSLT(
                        add(before, lane),
                        narrow(query(BuiltinId::LocalSize, 0, limits::workGroupSize + 1)));
  }

  Value *globalId(unsigned dimension) {
    Value *offset = answer(BuiltinId::GlobalOffset, dimension);
    if (layout.inRuns)
      return assumed.smallIds ? widen(add(inLaunch[dimension], narrow(offset)))
                              : builder.CreateAdd(inLaunch[dimension], offset);
    Value *group = answer(BuiltinId::GroupId, dimension);
    if (assumed.smallIds)
      return widen(
          add(add(multiply(narrow(group), size[dimension]), narrow(offset)), local[dimension]));
    return builder.CreateAdd(builder.CreateAdd(multiply(group, widen(size[dimension])), offset),
                             widen(local[dimension]));
  }

  IRBuilder<> &builder;
  const LaneLayout &layout;
  const Specialization &assumed;
  // All are i32.
  Value *width;
  Value *lane;
  Value *rowInLane;
  Value *vector = nullptr;
  Value *items = nullptr;
  std::array<Value *, 3> size{};
  std::array<Value *, 3> local{};
  /// For `LaneLayout::inRuns`: the global ids minus the offset, as i32 with `smallIds`, else i64.
  std::array<Value *, 3> inLaunch{};
};

void answerQueries(ArrayRef<CallInst *> queries, Ids &ids) {
  std::map<BuiltinId, std::array<Value *, 3>> answers;
  for (CallInst *call : queries) {
    const Builtin &entry = *builtinOf(*call);
    Value *result = nullptr;
    if (call->arg_empty()) {
      result = ids.answer(entry.id);
    } else {
      IRBuilder<> builder(call);
      result = builder.getInt64(entry.isSize);
      for (auto [dimension, answer] : enumerate(answers[entry.id])) {
        if (!answer)
          answer = ids.answer(entry.id, dimension);
        result = builder.CreateSelect(
            builder.CreateICmpEQ(call->getArgOperand(0), builder.getInt32(dimension)), answer,
            result);
      }
    }
    if (result) {
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

Function *declareLaneFunction(Function &kernel) {
  SmallVector<Type *> parameters;
  for (const Argument &argument : kernel.args())
    parameters.push_back(argument.hasByValAttr()
                             ? PointerType::get(kernel.getContext(), ConstantSpace)
                             : argument.getType());
  Function *function =
      Function::Create(FunctionType::get(Type::getVoidTy(kernel.getContext()), parameters, false),
                       GlobalValue::ExternalLinkage, "", kernel.getParent());
  function->addFnAttrs(AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  // This tells the analysis that the arguments are uniform.
  function->setCallingConv(CallingConv::SPIR_KERNEL);
  function->takeName(&kernel);
  return function;
}

/// A by-value struct is copied for each work-item. LLVM removes a copy that is never written.
Value *passArgument(IRBuilder<> &builder, const Argument &original, Argument &argument) {
  argument.setName(original.getName());
  if (original.hasNoAliasAttr() || original.hasByValAttr())
    argument.addAttr(Attribute::NoAlias);
  if (!original.hasByValAttr())
    return &argument;
  Type *type = original.getParamByValType();
  AllocaInst *copy = builder.CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), original.getParamAlign().valueOrOne()));
  argument.addAttr(Attribute::ReadOnly);
  argument.addAttr(Attribute::getWithAlignment(builder.getContext(), copy->getAlign()));
  builder.CreateMemCpy(copy, copy->getAlign(), &argument, copy->getAlign(),
                       copy->getDataLayout().getTypeAllocSize(type));
  return builder.CreateAddrSpaceCast(copy, original.getType());
}

} // namespace

Function *assignLanes(Function &kernel, const LaneLayout &layout, const Specialization &assumed) {
  LANEWISE_ASSERT(isPowerOf2_32(layout.width) && layout.width <= 64, "a mask fits in 64 bits");
  LANEWISE_ASSERT(layout.rows == 1 || layout.inRuns ||
                      (layout.byRows && assumed.localSize &&
                       (*assumed.localSize)[layout.axes[1]] % layout.rows == 0),
                  "the rows of a work-group are shared out evenly");
  SmallVector<CallInst *> queries;
  for (Instruction &instruction : instructions(kernel))
    if (const Builtin *entry = builtinOf(instruction); entry && entry->kind == BuiltinKind::Query)
      queries.push_back(cast<CallInst>(&instruction));

  LLVMContext &context = kernel.getContext();
  Function *function = declareLaneFunction(kernel);
  BasicBlock *entry = BasicBlock::Create(context, "lane", function);
  BasicBlock *body = &kernel.getEntryBlock();
  function->splice(function->end(), &kernel);
  IRBuilder<> builder(entry);
  for (Instruction &instruction : make_early_inc_range(*body))
    if (isa<AllocaInst>(instruction))
      instruction.moveBefore(*entry, entry->end());
  for (auto [original, argument] : zip(kernel.args(), function->args()))
    original.replaceAllUsesWith(passArgument(builder, original, argument));
  kernel.eraseFromParent();

  Ids ids(builder, layout, assumed);
  answerQueries(queries, ids);
  BasicBlock *idle = BasicBlock::Create(context, "idle", function);
  builder.CreateCondBr(ids.inGroup, body, idle);
  ReturnInst::Create(context, idle);
  // A kernel written in LLVM IR may return a value, which is discarded.
  for (BasicBlock &block : *function)
    if (isa<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(context));
  return function;
}

} // namespace lanewise::cpu
