#include "instrument/Origins.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr std::array fields{&Origin::object, &Origin::offset, &Origin::size, &Origin::isWatched};

/// The pointer that this one is an offset or a cast of, or null.
Value *baseOf(Value &pointer) {
  return isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(pointer)
             ? cast<User>(pointer).getOperand(0)
             : nullptr;
}

Value *loadField(IRBuilderBase &builder, Type *type, Value *record, size_t offset) {
  return builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(record, builder.getInt64(offset)));
}

/// The offset is the extent's `begin`.
Origin readExtent(IRBuilderBase &builder, Value *object, Value *extent) {
  const auto field = [&](size_t offset) {
    return loadField(builder, builder.getInt64Ty(), extent, offset);
  };
  return {object, field(offsetof(probe::Extent, begin)), field(offsetof(probe::Extent, size)),
          builder.CreateIsNotNull(field(offsetof(probe::Extent, isWatched)))};
}

/// Like `rootsOf`, but with null pointers.
SmallVector<Value *, 2> sourcesOf(Value &pointer) {
  SmallVector<Value *, 2> sources;
  SmallSetVector<Value *, 8> reached;
  reached.insert(&pointer);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value *each = reached[next];
    if (Value *base = baseOf(*each))
      reached.insert(base);
    else if (isa<PHINode, SelectInst>(each))
      reached.insert_range(drop_begin(cast<User>(each)->operand_values(), isa<SelectInst>(each)));
    else if (!isa<UndefValue>(each))
      sources.push_back(each);
  }
  return sources;
}

} // namespace

SmallVector<Value *, 2> rootsOf(Value &pointer) {
  SmallVector<Value *, 2> roots = sourcesOf(pointer);
  erase_if(roots, IsaPred<ConstantPointerNull>);
  return roots;
}

bool isVariable(const Value &root) { return isa<Argument, GlobalVariable, AllocaInst>(root); }

bool isPrivateVariable(const Value &root) {
  return isa<AllocaInst>(root) || (isa<Argument>(root) && cast<Argument>(root).hasByValAttr());
}

Origin Origins::of(Value &pointer) {
  if (const auto found = known.find(&pointer); found != known.end())
    return found->second;
  const Origin origin = derive(pointer);
  return known[&pointer] = origin;
}

BasicBlock::iterator Origins::placeAfter(Value &value) const {
  auto *instruction = dyn_cast<Instruction>(&value);
  return instruction ? *instruction->getInsertionPointAfterDef()
                     : probes.result.kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

Origin Origins::derive(Value &pointer) {
  if (isVariable(pointer))
    return ofVariable(pointer);
  if (auto *phi = dyn_cast<PHINode>(&pointer))
    return ofMerge(*phi);
  IRBuilder<> builder(pointer.getContext());
  auto *instruction = dyn_cast<Instruction>(&pointer);
  if (instruction)
    builder.SetInsertPoint(instruction);
  if (Value *base = baseOf(pointer)) {
    Origin origin = of(*base);
    if (!isa<GEPOperator>(pointer))
      return origin;
    const DataLayout &layout = probes.result.kernel->getDataLayout();
    Value *step = emitGEPOffset(&builder, layout, cast<User>(&pointer), /*NoAssumptions=*/true);
    origin.offset = builder.CreateAdd(origin.offset, step);
    return origin;
  }
  if (auto *choice = dyn_cast<SelectInst>(&pointer)) {
    Origin origin = of(*choice->getTrueValue());
    const Origin other = of(*choice->getFalseValue());
    for (const auto field : fields)
      origin.*field = builder.CreateSelect(choice->getCondition(), origin.*field, other.*field);
    return origin;
  }
  if (instruction)
    return lookUp(*instruction);
  // A constant address belongs to no object, so the monitor sees each access, by its address.
  Value *address = isa<UndefValue>(pointer)
                       ? builder.getInt64(0)
                       : builder.CreatePtrToInt(&pointer, builder.getInt64Ty());
  return {builder.getInt64(UINT64_MAX), address, builder.getInt64(0), builder.getFalse()};
}

Origin Origins::ofVariable(Value &variable) {
  const uint32_t number = probes.numberOf(variable);
  const probe::Plan &plan = probes.result.plan;
  const probe::Variable described = plan.variables[number];
  IRBuilder<> builder(&*placeAfter(variable));
  Origin origin{builder.getInt64(number), builder.getInt64(0), builder.getInt64(described.bytes),
                builder.getInt1(described.space == LocalSpace ||
                                (described.space == GlobalSpace &&
                                 (described.isWritten || plan.writesAnywhere)))};
  if (isa<Argument>(variable) && !isPrivateVariable(variable)) {
    Value *all = loadField(builder, builder.getPtrTy(ConstantSpace), probes.channel(),
                           offsetof(probe::Channel, parameters));
    const Origin given = readExtent(
        builder, origin.object,
        builder.CreateInBoundsPtrAdd(all, builder.getInt64(number * sizeof(probe::Extent))));
    if (described.space != LocalSpace)
      return given;
    origin.size = given.size;
  }
  if (origin.isWatched == builder.getTrue()) {
    const uint32_t site = probes.addSite({probe::Kind::Place}, *builder.GetInsertPoint());
    probes.emit(builder, site,
                builder.CreateIsNull(createBuiltinCall(builder, BuiltinId::SubGroupId)),
                {origin.object, builder.CreatePtrToInt(&variable, builder.getInt64Ty())});
  }
  return origin;
}

Origin Origins::ofMerge(PHINode &phi) {
  // With one root that is always taken, as for a pointer that a loop advances, only offsets merge.
  const SmallVector<Value *, 2> roots = sourcesOf(phi);
  const bool hasOneObject = roots.size() == 1 && isVariable(*roots.front());
  Origin origin = hasOneObject ? of(*roots.front()) : Origin();
  IRBuilder<> builder(&phi);
  SmallVector<Value * Origin::*, 4> merged;
  for (const auto field : fields)
    if (!hasOneObject || field == &Origin::offset) {
      merged.push_back(field);
      origin.*field = builder.CreatePHI(builder.getIntNTy(field == &Origin::isWatched ? 1 : 64),
                                        phi.getNumIncomingValues());
    }
  known[&phi] = origin;
  for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
    const Origin incoming = of(*value);
    for (const auto field : merged)
      cast<PHINode>(origin.*field)
          ->addIncoming(isa<PoisonValue>(value) ? PoisonValue::get((origin.*field)->getType())
                                                : incoming.*field,
                        block);
  }
  return origin;
}

void Origins::finish() {
  if (!looksUp)
    return;
  Function &kernel = *probes.result.kernel;
  for (GlobalVariable &variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == LocalSpace && !variable.use_empty()) {
      variable.setMetadata(probe::gapMetadata, MDNode::get(kernel.getContext(), {}));
      of(variable);
    }
  for (Argument &parameter : kernel.args())
    if (parameter.getType() == PointerType::get(kernel.getContext(), LocalSpace))
      of(parameter);
}

Origin Origins::lookUp(Instruction &pointer) {
  looksUp = true;
  IRBuilder<> builder(&*placeAfter(pointer));
  Value *address = builder.CreatePtrToInt(&pointer, builder.getInt64Ty());
  Value *object =
      builder.CreateExtractValue(probes.emit(builder, probes.addSite({probe::Kind::Find}, pointer),
                                             builder.getTrue(), address),
                                 1);
  Origin origin =
      readExtent(builder, object, builder.CreateIntToPtr(object, builder.getPtrTy(ConstantSpace)));
  origin.offset = builder.CreateSub(address, origin.offset);
  return origin;
}

} // namespace lanewise
