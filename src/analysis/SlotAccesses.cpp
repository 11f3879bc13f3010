#include "analysis/SlotAccesses.h"

#include "analysis/Summaries.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::uniformity {

/// The callee's body decides, since front ends do not infer `readonly`, and since a callee may
/// write to the copy that `byval` gives it.
bool AccessFinder::isOnlyRead(const CallBase &call, const Use &argument, unsigned depth) {
  constexpr unsigned depthLimit = 4;
  const Function *callee = call.getCalledFunction();
  if (!callee || !hasKnownBody(*callee) || argument.getOperandNo() >= callee->arg_size() ||
      depth == depthLimit)
    return false;
  const Argument *parameter = callee->getArg(argument.getOperandNo());
  // A recursive call finds this `false`.
  if (const auto [known, isNew] = readOnly.try_emplace(parameter, false); !isNew)
    return known->second;
  const auto accesses = accessesTo(*parameter, depth + 1);
  return readOnly[parameter] = accesses && none_of(*accesses, std::mem_fn(&SlotAccess::writes));
}

std::optional<std::vector<SlotAccess>> AccessFinder::accessesTo(const Value &slot, unsigned depth) {
  std::vector<SlotAccess> accesses;
  using Offset = std::optional<int64_t>;
  for (SmallVector<std::pair<const Value *, Offset>> work{{&slot, 0}}; !work.empty();) {
    const auto [pointer, offset] = work.pop_back_val();
    for (const Use &use : pointer->uses()) {
      const auto &user = *cast<Instruction>(use.getUser());
      const auto add = [&, offset = offset](bool writes, std::optional<uint64_t> size, Type *type) {
        accesses.push_back({&user, writes, std::nullopt, type});
        if (offset && size && isUInt<32>(*size))
          accesses.back().bytes = {*offset, *offset + int64_t(*size)};
      };
      const auto *call = dyn_cast<CallBase>(&user);
      if (const auto *gep = dyn_cast<GetElementPtrInst>(&user);
          gep && !gep->getType()->isVectorTy()) {
        APInt added(layout.getIndexTypeSizeInBits(gep->getType()), 0);
        const bool isKnown =
            offset && gep->accumulateConstantOffset(layout, added) && added.isSignedIntN(32);
        work.emplace_back(gep, isKnown ? Offset(*offset + added.getSExtValue()) : std::nullopt);
      } else if (isa<AddrSpaceCastInst>(user)) {
        work.emplace_back(&user, offset);
      } else if (isa<LoadInst>(user) ||
                 (isa<StoreInst>(user) &&
                  use.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        Type *type = getLoadStoreType(&user);
        if (type->isScalableTy())
          return std::nullopt;
        add(isa<StoreInst>(user), layout.getTypeStoreSize(type), type);
      } else if (const auto *bulk = dyn_cast<MemIntrinsic>(&user)) {
        const auto *length = dyn_cast<ConstantInt>(bulk->getLength());
        add(use.getOperandNo() == 0,
            length ? std::optional(length->getLimitedValue()) : std::nullopt, nullptr);
      } else if (call && isOnlyRead(*call, use, depth)) {
        if (offset)
          accesses.push_back({&user, false, Bytes{*offset, *offset + lentBytes}, nullptr, &use});
      } else if (call && call->isArgOperand(&use) &&
                 call->doesNotCapture(call->getArgOperandNo(&use))) {
        if (!user.isLifetimeStartOrEnd() && !call->onlyReadsMemory(call->getArgOperandNo(&use)))
          add(true, std::nullopt, nullptr);
      } else if (!isa<ICmpInst>(user)) {
        return std::nullopt;
      }
    }
  }
  return accesses;
}

} // namespace lanewise::uniformity
