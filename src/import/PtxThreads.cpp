// PTX's special registers, warp operations, barriers and control flow. Most become the intrinsics
// that clang has for them, so that Nvvm.cpp alone defines what they mean.
#include "import/PtxEmitter.h"
#include "ir/KernelIR.h"

using namespace llvm;

namespace lanewise::ptx {
namespace {

/// Writes an intrinsic's value, or its pair of a value and a predicate, to `d` or `d|p`.
void writeResults(Emitter &emitter, Value *results) {
  if (!results->getType()->isStructTy())
    return emitter.result(results);
  for (const auto [index, target] : enumerate(emitter.parts(0).take_front(2)))
    emitter.write(target, emitter.CreateExtractValue(results, index));
}

} // namespace

Value *readSpecialRegister(Emitter &emitter, const Operand &operand) {
  StringRef name = operand.name;
  if (!name.consume_front("%"))
    return nullptr;
  if (is_contained({"tid", "ntid", "ctaid", "nctaid"}, name) &&
      is_contained({"x", "y", "z"}, operand.selector))
    return emitter.nvvm("read.ptx.sreg." + name + "." + operand.selector);
  if (name == "laneid" || name == "warpid")
    return emitter.nvvm("read.ptx.sreg." + name);
  if (name.consume_front("lanemask_"))
    return emitter.nvvm("read.ptx.sreg.lanemask." + name);
  if (is_contained({"clock", "clock64", "globaltimer", "globaltimer_lo"}, name))
    return emitter.call(BuiltinId::Clock);
  if (name == "clock_hi" || name == "globaltimer_hi")
    return partOf(emitter, emitter.call(BuiltinId::Clock), 1, 32);
  if (name == "nwarpid")
    return emitter.getInt32(largestBlock / warpSize);
  // A block may move between threads of the host, so all of them count as one multiprocessor.
  return name == "smid" || name == "nsmid" ? emitter.getInt32(name == "nsmid") : nullptr;
}

void shuffleInWarp(Emitter &emitter) {
  const bool hasMask = emitter.take("sync");
  SmallVector<Value *> operands{emitter.readWord(1), emitter.readWord(2), emitter.readWord(3)};
  if (hasMask)
    operands.insert(operands.begin(), emitter.readWord(4));
  writeResults(emitter, emitter.nvvm((hasMask ? "shfl.sync." : "shfl.") +
                                         emitter.require("up down bfly idx") +
                                         (emitter.parts(0).size() > 1 ? ".i32p" : ".i32"),
                                     operands));
}

void vote(Emitter &emitter) {
  const StringRef mode = emitter.require("all any uni ballot");
  Value *condition = emitter.readPredicate(1);
  emitter.result(emitter.take("sync")
                     ? emitter.nvvm("vote." + mode + ".sync", {emitter.readWord(2), condition})
                     : emitter.nvvm("vote." + mode, condition));
}

void matchInWarp(Emitter &emitter) {
  emitter.require("sync");
  const StringRef mode = emitter.require("any all");
  writeResults(emitter, emitter.nvvm("match." + mode + ".sync.i" + Twine(emitter.type().bits) +
                                         (mode == "all" ? "p" : ""),
                                     {emitter.readWord(2), emitter.read(1)}));
}

void reduceInWarp(Emitter &emitter) {
  emitter.require("sync");
  const StringRef operation = emitter.require("add min max and or xor");
  const bool isUnsigned = operation.starts_with("m") && !emitter.type().isSigned();
  emitter.result(emitter.nvvm((isUnsigned ? "redux.sync.u" : "redux.sync.") + operation,
                              {emitter.readWord(1), emitter.readWord(2)}));
}

void activeMask(Emitter &emitter) { emitter.result(emitter.nvvm("activemask")); }

void synchronizeWarp(Emitter &emitter) { emitter.nvvm("bar.warp.sync", emitter.readWord(0)); }

/// The operands are a reduction's destination, the barrier's number, optionally how many threads
/// take part, and a reduction's predicate. `bar` is `barrier.aligned`.
void barrier(Emitter &emitter) {
  std::string name = emitter.require("sync arrive red").str();
  const unsigned reduces = name == "red";
  if (reduces)
    name += ("." + emitter.require("popc and or")).str();
  if (emitter.take("aligned") || emitter.name() == "bar")
    name += ".aligned";
  SmallVector<Value *> operands{emitter.readWord(reduces)};
  const bool hasCount = emitter.hasOperand(1 + 2 * reduces);
  if (hasCount)
    operands.push_back(emitter.readWord(1 + reduces));
  if (reduces)
    operands.push_back(emitter.readPredicate(2 + hasCount));
  Value *result = emitter.nvvm("barrier.cta." + name + (hasCount ? ".count" : ".all"), operands);
  if (reduces)
    emitter.result(result);
}

void branch(Emitter &emitter) {
  emitter.CreateBr(emitter.label(0));
  emitter.SetInsertPoint(emitter.newBlock());
}

void exitThread(Emitter &emitter) {
  emitter.CreateCall(emitter.module().getOrInsertFunction(exitFunction, emitter.getVoidTy()));
}

void trap(Emitter &emitter) { emitter.CreateIntrinsic(Intrinsic::trap, {}); }

} // namespace lanewise::ptx
