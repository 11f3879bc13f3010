// PTX's asynchronous copies, which finish at once here, and its barrier objects in shared memory.
#include "import/PtxEmitter.h"

using namespace llvm;

namespace lanewise::ptx {
namespace {

// An mbarrier is an opaque 64-bit word. Ours has the arrivals that the current phase still waits
// for in its low half, then those that each phase expects, and the phase's parity in the top bit.
constexpr unsigned expectedShift = 32, phaseShift = 63;
constexpr uint64_t countMask = (1 << 20) - 1;

Value *readCount(Emitter &emitter, unsigned index) {
  return emitter.CreateZExt(emitter.readWord(index), emitter.getInt64Ty());
}

/// Returns the word as it was. The last arrival starts the next phase in a second step, which is
/// safe because no thread may arrive again before it has seen that.
Value *arrive(Emitter &emitter, Value *pointer, Value *count, bool drops) {
  Value *change = drops ? emitter.CreateOr(count, emitter.CreateShl(count, expectedShift)) : count;
  Value *old = emitter.CreateAtomicRMW(AtomicRMWInst::Sub, pointer, change, {},
                                       AtomicOrdering::AcquireRelease);
  Value *now = emitter.CreateSub(old, change);
  BasicBlock *after = emitter.newBlock(), *last = emitter.newBlock();
  emitter.CreateCondBr(emitter.CreateIsNull(emitter.CreateAnd(now, countMask)), last, after);
  emitter.SetInsertPoint(last);
  Value *expected = emitter.CreateAnd(emitter.CreateLShr(now, expectedShift), countMask);
  emitter.CreateAtomicRMW(AtomicRMWInst::Add, pointer,
                          emitter.CreateOr(expected, uint64_t(1) << phaseShift), {},
                          AtomicOrdering::Release);
  emitter.CreateBr(after);
  emitter.SetInsertPoint(after);
  return old;
}

} // namespace

/// A fourth operand is the number of bytes to read, or a predicate that says to read none. The rest
/// of the destination gets zeros.
void copyAsync(Emitter &emitter) {
  emitter.require("shared shared::cta");
  Value *to = pointerAt(emitter, 0, true), *from = pointerAt(emitter, 1, false);
  const uint64_t size = emitter.constant(2);
  if (!is_contained({4U, 8U, 16U}, size))
    return emitter.fail("copies 4, 8 or 16 bytes");
  const bool hasPolicy = emitter.take("L2::cache_hint");
  Value *whole = emitter.getInt32(size), *count = whole;
  if (emitter.hasOperand(3 + hasPolicy))
    count = emitter.readAsItIs(emitter.operand(3))->getType()->isIntegerTy(1)
                ? emitter.CreateSelect(emitter.readPredicate(3), emitter.getInt32(0), whole)
                : emitter.readWord(3);
  ignore(emitter);

  BasicBlock *after = emitter.newBlock(), *partial = emitter.newBlock(), *full = emitter.newBlock();
  emitter.CreateCondBr(emitter.CreateICmpUGE(count, whole), full, partial);
  emitter.SetInsertPoint(full);
  emitter.CreateMemCpy(to, Align(size), from, Align(size), size);
  emitter.CreateBr(after);
  emitter.SetInsertPoint(partial);
  emitter.CreateMemSet(to, emitter.getInt8(0), size, Align(size));
  emitter.CreateMemCpy(to, Align(size), from, Align(1), count);
  emitter.CreateBr(after);
  emitter.SetInsertPoint(after);
}

/// Without `.noinc` it adds one to the pending count and takes it off again.
void arriveAfterCopies(Emitter &emitter) {
  Value *pointer = pointerAt(emitter, 0, takeSpace(emitter));
  if (emitter.take("noinc"))
    arrive(emitter, pointer, emitter.getInt64(1), false);
}

void initializeBarrier(Emitter &emitter) {
  Value *pointer = pointerAt(emitter, 0, takeSpace(emitter)), *count = readCount(emitter, 1);
  emitter.CreateStore(emitter.CreateOr(count, emitter.CreateShl(count, expectedShift)), pointer);
}

void arriveAtBarrier(Emitter &emitter) {
  Value *pointer = pointerAt(emitter, 1, takeSpace(emitter));
  Value *count = emitter.hasOperand(2) ? readCount(emitter, 2) : emitter.getInt64(1);
  emitter.result(arrive(emitter, pointer, count, emitter.name().ends_with("drop")));
}

/// Whether the phase of an earlier arrival, or the one with that parity, is over.
void testBarrier(Emitter &emitter) {
  LoadInst *now =
      emitter.CreateLoad(emitter.getInt64Ty(), pointerAt(emitter, 1, takeSpace(emitter)));
  now->setAtomic(AtomicOrdering::Acquire);
  Value *then = emitter.take("parity") ? emitter.CreateShl(readCount(emitter, 2), phaseShift)
                                       : emitter.read(2);
  // `try_wait` may have a time limit.
  ignore(emitter);
  emitter.result(emitter.CreateIsNeg(emitter.CreateXor(now, then)));
}

void countPending(Emitter &emitter) {
  emitter.result(emitter.CreateAnd(emitter.read(1), countMask));
}

} // namespace lanewise::ptx
