#include "instrument/TrapLog.h"

#include "instrument/Parameters.h"
#include "ir/Builtins.h"
#include "ir/Traps.h"
#include "transform/Inline.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The stores are volatile, so LLVM neither reorders them nor deletes them as dead before the trap.
void makeEntry(Instruction &trap, uint32_t number, Value *log) {
  static_assert(offsetof(TrapLog, count) == 0);
  IRBuilder<> builder(&trap);
  Value *index = builder.CreateAtomicRMW(AtomicRMWInst::Add, log, builder.getInt32(1), Align(4),
                                         AtomicOrdering::Monotonic);
  Value *fits = builder.CreateICmpULT(index, builder.getInt32(TrapLog::capacity));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(fits, trap.getIterator(), false));
  Value *entry =
      builder.CreatePtrAdd(log, builder.CreateMul(builder.CreateZExt(index, builder.getInt64Ty()),
                                                  builder.getInt64(sizeof(TrapLog::Record))));
  const auto put = [&](size_t field, Value *value) {
    builder.CreateStore(
        builder.CreateTrunc(value, builder.getInt32Ty()),
        builder.CreatePtrAdd(entry, builder.getInt64(offsetof(TrapLog, entries) + field)),
        /*isVolatile=*/true);
  };
  for (const auto &[field, query] :
       {std::pair(offsetof(TrapLog::Record, groupId), BuiltinId::GroupId),
        std::pair(offsetof(TrapLog::Record, localId), BuiltinId::LocalId)})
    for (const unsigned axis : seq(3U))
      put(field + axis * sizeof(uint32_t),
          createBuiltinCall(builder, query, {builder.getInt32(axis)}));
  put(offsetof(TrapLog::Record, trap), builder.getInt32(number));
}

} // namespace

Expected<LoggingKernel> logTraps(Function &kernel) {
  if (Error error = inlineCalls(kernel, Promises::Inline))
    return error;
  LoggingKernel result{&appendBufferParameter(kernel, GlobalSpace, "trap.log"), {}};
  Value *log = result.kernel->getArg(result.kernel->arg_size() - 1);
  const SmallVector<Instruction *> traps(
      make_pointer_range(make_filter_range(instructions(*result.kernel), isTrap)));
  for (Instruction *trap : traps) {
    result.traps.push_back(trap);
    makeEntry(*trap, result.traps.size(), log);
  }
  return result;
}

} // namespace lanewise
