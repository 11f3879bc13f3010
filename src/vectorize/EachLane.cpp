// Scalarization: a loop over the active lanes, for instructions that have no vector form.
#include "vectorize/Widen.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Stores one lane's result by `inLoop`, and returns all lanes' results as loaded after the loop.
/// An `insertelement` at a variable index would reload the vector in each iteration, and each of
/// those loads would have to wait for the store of one lane.
Value *collect(WideningState &lanes, IRBuilder<> &inLoop, Value *scalar, Value *lane) {
  Type *type = scalar->getType();
  if (!lanes.wideType(type)->isVectorTy())
    return lanes.assemble(type, [&](unsigned index) {
      return collect(lanes, inLoop,
                     type->isVectorTy() ? inLoop.CreateExtractElement(scalar, index)
                                        : inLoop.CreateExtractValue(scalar, index),
                     lane);
    });
  // A vector of `i1`, for example, does not have the layout of an array.
  Type *stored =
      type->isIntegerTy() ? inLoop.getIntNTy(lanes.layout.getTypeAllocSizeInBits(type)) : type;
  AllocaInst *results = lanes.newVariable(lanes.wideType(stored));
  inLoop.CreateStore(inLoop.CreateZExt(scalar, stored),
                     inLoop.CreateInBoundsGEP(stored, results, lane));
  return lanes.builder.CreateTrunc(lanes.builder.CreateLoad(results->getAllocatedType(), results),
                                   lanes.wideType(type));
}

/// An operand of the loop. Extracting a lane by a variable index goes through memory, so this
/// spills the vector once, before the loop.
class LaneSource {
public:
  LaneSource(WideningState &lanes, const Value &source)
      : type(source.getType()), form(lanes.formOf(source)) {
    if (form->getType()->isVectorTy() && lanes.layout.typeSizeEqualsStoreSize(type) &&
        lanes.layout.getTypeStoreSize(type) == lanes.layout.getTypeAllocSize(type)) {
      spill = lanes.newVariable(form->getType());
      lanes.builder.CreateStore(form, spill);
    }
  }

  Value *at(WideningState &lanes, Value *lane) const {
    IRBuilder<> &builder = lanes.builder;
    return spill ? builder.CreateLoad(type, builder.CreateInBoundsGEP(type, spill, lane))
                 : lanes.extractLane(form, type, lane);
  }

private:
  Type *type;
  Value *form;
  AllocaInst *spill = nullptr;
};

} // namespace

Value *repeatForEachLane(WideningState &lanes, const Instruction &instruction) {
  IRBuilder<> &builder = lanes.builder;
  lanes.remark(instruction, "lane by lane",
               instruction.isAtomic()     ? "it is atomic"
               : instruction.isVolatile() ? "it is volatile"
                                          : "it has no vector form");
  SmallDenseMap<const Value *, LaneSource> sources;
  for (const Value *operand : instruction.operand_values())
    if (lanes.isWide(*operand))
      sources.try_emplace(operand, lanes, *operand);

  Value *active = builder.CreateZExt(lanes.bitsOf(lanes.mask), builder.getInt64Ty());
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *done = lanes.newBlock("lanes.done");
  BasicBlock *body = lanes.newBlock("lane");
  builder.CreateCondBr(builder.CreateIsNotNull(active), body, done);

  builder.SetInsertPoint(body);
  PHINode *left = builder.CreatePHI(active->getType(), 2, "lanes.left");
  Value *lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  Value *scalar = copyWith(lanes, instruction, [&](const Value &operand) {
    return lanes.isWide(operand) ? sources.at(&operand).at(lanes, lane) : lanes.formOf(operand);
  });
  Value *rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(active, before);
  left->addIncoming(rest, body);
  builder.CreateCondBr(builder.CreateIsNotNull(rest), body, done);

  builder.SetInsertPoint(done);
  IRBuilder<> inLoop(body->getTerminator());
  return instruction.use_empty() ? nullptr : collect(lanes, inLoop, scalar, lane);
}

} // namespace lanewise
