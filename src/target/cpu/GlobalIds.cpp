#include "target/cpu/GlobalIds.h"

#include "ir/Builtins.h"
#include "target/cpu/Formulas.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

/// The dimension if the value is the query `id`, through casts that keep all of its bits that the
/// value's type can hold.
std::optional<unsigned> queried(const Value &value, BuiltinId id) {
  // A local size or id is at most 4,096.
  const unsigned needed = id == BuiltinId::GroupId ? value.getType()->getScalarSizeInBits() : 16;
  const Value *source = &value;
  while (isa<TruncInst, ZExtInst, SExtInst>(source) &&
         source->getType()->getScalarSizeInBits() >= needed)
    source = cast<Instruction>(source)->getOperand(0);
  return isBuiltinCall(*source, id) ? dimensionOf(*source) : std::nullopt;
}

/// The dimension if the two terms add up to a global id.
std::optional<unsigned> addUpToId(const Value &product, const Value &local) {
  const std::optional<unsigned> dimension = queried(local, BuiltinId::LocalId);
  Value *left = nullptr, *right = nullptr;
  if (!dimension || !match(&product, m_Mul(m_Value(left), m_Value(right))))
    return std::nullopt;
  if (queried(*left, BuiltinId::LocalSize))
    std::swap(left, right);
  return queried(*left, BuiltinId::GroupId) == dimension &&
                 queried(*right, BuiltinId::LocalSize) == dimension
             ? dimension
             : std::nullopt;
}

} // namespace

void recognizeGlobalIds(Function &kernel) {
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction &sum : instructions(kernel)) {
    if (sum.getOpcode() != Instruction::Add)
      continue;
    std::optional<unsigned> dimension = addUpToId(*sum.getOperand(0), *sum.getOperand(1));
    if (!dimension)
      dimension = addUpToId(*sum.getOperand(1), *sum.getOperand(0));
    if (!dimension)
      continue;
    IRBuilder<> builder(&sum);
    Value *id = createBuiltinCall(builder, BuiltinId::GlobalId, builder.getInt32(*dimension));
    Value *offset =
        createBuiltinCall(builder, BuiltinId::GlobalOffset, builder.getInt32(*dimension));
    sum.replaceAllUsesWith(builder.CreateZExtOrTrunc(builder.CreateSub(id, offset), sum.getType()));
    replaced.emplace_back(&sum);
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

} // namespace lanewise::cpu
