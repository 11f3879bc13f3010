#include "vectorize/Addresses.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "vectorize/Neighbours.h"
#include "vectorize/Progression.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

/// The values that are data-dependent on the lane number. This is a heuristic: a miss costs speed.
VaryingValues dependentsOfLane(Function &function) {
  SmallVector<const Value *> work;
  for (const Instruction &instruction : instructions(function))
    if (isBuiltinCall(instruction, BuiltinId::SubGroupLocalId))
      work.push_back(&instruction);
  VaryingValues found(from_range, work);
  while (!work.empty())
    for (const User *user : work.pop_back_val()->users())
      if (found.insert(user).second)
        work.push_back(user);
  return found;
}

void shareCounter(PHINode &counter, const Loop &loop, VaryingValues &varying) {
  Value *start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
  auto *next = dyn_cast<Instruction>(counter.getIncomingValueForBlock(loop.getLoopLatch()));
  Value *step = nullptr;
  if (!next || !varying.contains(start) || !counter.getType()->isIntOrPtrTy() ||
      !match(next, m_CombineOr(m_c_Add(m_Specific(&counter), m_Value(step)),
                               m_PtrAdd(m_Specific(&counter), m_Value(step)))) ||
      varying.contains(step) ||
      (next->getType()->isPointerTy() && !step->getType()->isIntegerTy(64)))
    return;
  IRBuilder<> builder(&counter);
  PHINode *shared = builder.CreatePHI(step->getType(), 2, "steps");
  builder.SetInsertPoint(next);
  shared->addIncoming(Constant::getNullValue(step->getType()), loop.getLoopPreheader());
  shared->addIncoming(builder.CreateAdd(shared, step), loop.getLoopLatch());
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  Value *sum = counter.getType()->isPointerTy() ? builder.CreatePtrAdd(start, shared)
                                                : builder.CreateAdd(start, shared);
  varying.insert(sum);
  varying.erase(&counter);
  counter.replaceAllUsesWith(sum);
  counter.eraseFromParent();
}

void shareCounters(Function &function, VaryingValues &varying) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (loop->getLoopPreheader() && loop->getLoopLatch())
      for (PHINode &phi : make_early_inc_range(loop->getHeader()->phis()))
        shareCounter(phi, *loop, varying);
}

void moveAsWords(Instruction &access, SmallVectorImpl<Instruction *> &replaced) {
  Type *type = getLoadStoreType(&access);
  const uint64_t bits = type->getPrimitiveSizeInBits();
  if (!type->isVectorTy() || !isNumber(*type->getScalarType()) ||
      type->getScalarSizeInBits() >= 32 || bits % 32 != 0)
    return;
  IRBuilder<> builder(&access);
  Type *words = builder.getInt32Ty();
  if (bits > 32)
    words = FixedVectorType::get(words, bits / 32);
  Value *address = getLoadStorePointerOperand(&access);
  const Align alignment = getLoadStoreAlignment(&access);
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(
        builder.CreateBitCast(builder.CreateAlignedLoad(words, address, alignment), type));
  else
    // Freeze first, or one poison component would poison the whole word.
    builder.CreateAlignedStore(
        builder.CreateBitCast(builder.CreateFreeze(access.getOperand(0)), words), address,
        alignment);
  replaced.push_back(&access);
}

/// A gather takes signed indices of 32 bits, and needs twice the registers for unsigned ones.
void extendBySign(GetElementPtrInst &address) {
  for (Use &index : address.indices())
    if (const Use *narrow = smallIndexOf(address, *index); narrow && isa<ZExtInst>(index))
      index.set(IRBuilder<>(&address).CreateSExt(*narrow, index->getType()));
}

/// The upper half of an i64 whose lower half is plainly zero, or null.
Value *upperHalf(IRBuilder<> &builder, Value *value) {
  Value *operand = nullptr;
  const APInt *constant = nullptr;
  const auto narrow = [&] { return builder.CreateTrunc(operand, builder.getInt32Ty()); };
  if (match(value, m_Shl(m_Value(operand), m_APInt(constant))) && constant->uge(32) &&
      constant->ult(64))
    return builder.CreateShl(narrow(), constant->getZExtValue() - 32);
  if (!match(value, m_BinOp(m_Value(operand), m_APInt(constant))) || constant->countr_zero() < 32)
    return nullptr;
  Value *upper = builder.getInt32(Hi_32(constant->getZExtValue()));
  if (match(value, m_Mul(m_Value(), m_Value())))
    return builder.CreateMul(narrow(), upper);
  Value *rest =
      match(value, m_AddLike(m_Value(), m_Value())) ? upperHalf(builder, operand) : nullptr;
  return rest ? builder.CreateAdd(rest, upper) : nullptr;
}

/// LLVM computes `(int)id + 1` as `((id << 32) + (1 << 32)) >> 32`, which hides its stride.
void restoreExtensions(Function &function) {
  for (Instruction &shift : make_early_inc_range(instructions(function))) {
    const APInt *amount = nullptr;
    if (!shift.getType()->isIntegerTy(64) || !match(&shift, m_AShr(m_Value(), m_APInt(amount))) ||
        amount->ugt(32))
      continue;
    IRBuilder<> builder(&shift);
    if (Value *upper = upperHalf(builder, shift.getOperand(0))) {
      Value *wide = builder.CreateSExt(upper, shift.getType());
      shift.replaceAllUsesWith(
          *amount == 32
              ? wide
              : builder.CreateNSWMul(
                    wide, builder.getInt64(uint64_t(1) << (32 - amount->getZExtValue()))));
      shift.eraseFromParent();
    }
  }
}

} // namespace

void simplifyAddresses(Function &function) {
  restoreExtensions(function);
  VaryingValues varying = dependentsOfLane(function);
  shareCounters(function, varying);
  SmallVector<Instruction *> replaced;
  for (Instruction &instruction : instructions(function)) {
    if (!varying.contains(&instruction))
      continue;
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      extendBySign(*address);
    else if (isSimpleAccess(instruction))
      moveAsWords(instruction, replaced);
  }
  for (Instruction *access : replaced) {
    varying.erase(access);
    access->eraseFromParent();
  }
  for (BasicBlock &block : function)
    joinNeighbours(block, varying);
}

} // namespace lanewise
