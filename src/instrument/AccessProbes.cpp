#include "instrument/AccessProbes.h"

#include "instrument/AccessSites.h"
#include "instrument/Phases.h"
#include "instrument/Shadows.h"
#include "instrument/SimpleAccesses.h"
#include "instrument/UnsetVariables.h"
#include "ir/Builtins.h"
#include "ir/Components.h"
#include "ir/KernelIR.h"
#include "ir/SourceMarks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

using probe::Kind;

/// The first and the second eight bytes of a scalar or a vector.
std::array<Value *, 2> wordsOf(IRBuilderBase &builder, Value *value) {
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  Type *word = builder.getInt64Ty(), *type = value->getType();
  const unsigned bits = layout.getTypeSizeInBits(type->getScalarType());
  std::array<Value *, 2> words{builder.getInt64(0), builder.getInt64(0)};
  for (const unsigned index : seq(componentCount(*type))) {
    Value *part = builder.CreateBitOrPointerCast(
        builder.CreateFreeze(type->isVectorTy() ? builder.CreateExtractElement(value, index)
                                                : value),
        builder.getIntNTy(bits));
    Value *&own = words[index * bits / 64];
    own = builder.CreateOr(
        own, builder.CreateShl(builder.CreateZExtOrTrunc(part, word), index * bits % 64));
    if (bits > 64)
      words[1] = builder.CreateTrunc(builder.CreateLShr(part, 64), word);
  }
  return words;
}

/// One comparison tests both: rotating the offset moves any misalignment into its highest bits.
Value *isBadOffset(IRBuilderBase &builder, const Origin &origin, const probe::Site &site) {
  const unsigned shift = Log2_32(site.alignment);
  Value *end = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, origin.size,
                                             builder.getInt64(site.bytes - 1));
  Value *units =
      builder.CreateLShr(builder.CreateAdd(end, builder.getInt64(site.alignment - 1)), shift);
  Value *offset = origin.offset;
  if (const auto *known = dyn_cast<ConstantInt>(offset))
    return builder.CreateICmpUGE(builder.getInt(known->getValue().rotr(shift)), units);
  return builder.CreateICmpUGE(builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::fshr,
                                                       {offset, offset, builder.getInt64(shift)}),
                               units);
}

class AccessProber {
public:
  explicit AccessProber(ProbeWriter &probes)
      : probes(probes), kernel(*probes.result.kernel), described(kernel),
        racelessLoads(findRacelessLoads(kernel)), origins(probes), shadows(kernel, origins),
        builder(kernel.getContext(), InstSimplifyFolder(kernel.getDataLayout())) {}

  std::vector<ProbedAccess> run() {
    std::vector<Instruction *> original;
    for (BasicBlock *block : ReversePostOrderTraversal(&kernel))
      append_range(original, make_pointer_range(*block));
    noteWrites(original);
    for (Instruction *instruction : original)
      visit(*instruction);
    shadows.finish();
    origins.finish();
    describeUses();
    for (const Guard &guard : reverse(guards))
      skipIfRefused(guard);
    removeUnsetMarkers(kernel);
    return std::move(shared);
  }

private:
  /// The instructions from `first` to `access` do not run if `refused`.
  struct Guard {
    Value *refused;
    Instruction *first, *access;
  };

  void noteWrites(ArrayRef<Instruction *> instructions) {
    for (Instruction *instruction : instructions)
      if (Value *address = accessedAddress(*instruction); address && !isa<LoadInst>(instruction))
        for (const Value *root : rootsOf(*address)) {
          if (isVariable(*root)) {
            const uint32_t number = probes.numberOf(*root);
            probes.result.plan.variables[number].isWritten = true;
          } else {
            probes.result.plan.writesAnywhere = true;
          }
        }
  }

  void visit(Instruction &instruction) {
    if (accessedAddress(instruction))
      probeAccess(instruction);
    else if (isUnsetFill(instruction))
      shadows.mirror(instruction);
    else if (isBuiltinCall(instruction, BuiltinId::WarpMask))
      pendingMask = &instruction;
    else if (isBuiltinCall(instruction, BuiltinId::SubGroupShuffle))
      probeShuffle(instruction);
    else if (isa<BranchInst, SwitchInst>(instruction) && instruction.getNumOperands() > 1)
      probeUse(Kind::UnsetBranch, instruction, *instruction.getOperand(0));
    else
      shadows.visit(instruction);
    if (const Builtin *callee = builtinOf(instruction);
        callee && callee->convergence != Scope::None && pendingMask != &instruction)
      pendingMask = nullptr;
  }

  void probeUse(Kind kind, Instruction &user, Value &value) {
    // A library may branch where a GPU has one instruction, or on the unset rest of a partial tile.
    if (match(shadows.of(value), m_Zero()) || user.hasMetadata(libraryBranchMetadata))
      return;
    builder.SetInsertPoint(&user);
    // A branch has the place of its statement, and the condition that of the operator.
    const auto *inner = dyn_cast<Instruction>(&value);
    const uint32_t site = probes.addSite({kind}, user.getDebugLoc() || !inner ? user : *inner);
    uses.emplace_back(site, &value);
    probes.emit(builder, site, shadows.of(value));
  }

  /// The result is unset if the source lane's operand is, or if that lane takes no part. One ballot
  /// with the shuffle's own mask tells both.
  void probeShuffle(Instruction &shuffle) {
    builder.SetInsertPoint(pendingMask ? pendingMask : &shuffle);
    Value *mask = pendingMask ? pendingMask->getOperand(0) : nullptr;
    if (mask) {
      pendingMask->moveBefore(shuffle.getIterator());
      builder.SetInsertPoint(pendingMask);
      siteOf[&shuffle] = probes.addSite({.kind = Kind::WarpOperation, .reads = true}, shuffle);
      probes.emit(builder, siteOf[&shuffle], builder.getTrue(), {mask, shuffle.getOperand(1)});
      createBuiltinCall(builder, BuiltinId::WarpMask, mask);
    }
    Value *votes = createBuiltinCall(
        builder, BuiltinId::SubGroupBallot,
        builder.CreateNot(Shadows::any(builder, shadows.of(*shuffle.getOperand(0)))));
    Value *lanes = builder.CreateTrunc(builder.CreateBitCast(votes, builder.getInt128Ty()),
                                       builder.getInt64Ty());
    Value *source = builder.CreateFreeze(shuffle.getOperand(1));
    if (mask)
      lanes = builder.CreateAnd(builder.CreateExtractElement(votes, uint64_t(0)), mask);
    Value *own = builder.CreateLShr(
        lanes,
        builder.CreateZExt(builder.CreateAnd(source, lanes->getType()->getIntegerBitWidth() - 1),
                           lanes->getType()));
    shadows.define(shuffle,
                   Shadows::spread(builder, builder.CreateIsNull(builder.CreateAnd(own, 1)),
                                   shuffle.getType()));
  }

  void probeAccess(Instruction &access) {
    Value &address = *accessedAddress(access);
    const SmallVector<Value *, 2> roots = rootsOf(address);
    const bool isPrivate =
        !roots.empty() && all_of(roots, [](Value *root) { return isPrivateVariable(*root); });
    probe::Site site = described.siteFor(access, roots);
    site.cannotRace = racelessLoads.contains(&access);
    const Origin origin = origins.of(address);
    probeUse(Kind::UnsetAddress, access, address);
    builder.SetInsertPoint(&access);
    Value *needed =
        builder.CreateOr(site.cannotRace ? mayBeUnset(*roots.front()) : origin.isWatched,
                         isBadOffset(builder, origin, site));
    if (site.bytes == 0 || match(needed, m_Zero())) {
      shadows.mirror(access);
      return;
    }
    const uint32_t number = siteOf[&access] = probes.addSite(site, access);
    if (roots.size() == 1 && isVariable(*roots.front()))
      probes.result.sites[number].variable = probes.numberOf(*roots.front());
    SmallVector<Value *> operands{origin.object, origin.offset};
    if (site.writes && !isPrivate) {
      Value &value = *access.getOperand(isa<StoreInst>(access) ? 0 : access.getNumOperands() - 1);
      uses.emplace_back(number, &value);
      operands.push_back(shadows.bytesOf(builder, value));
      if (!site.isAtomic)
        append_range(operands,
                     ArrayRef(wordsOf(builder, &value)).take_front(divideCeil(site.bytes, 8)));
    }
    Value *reply = probes.emit(builder, number, needed, operands);
    // The monitor refuses every private access that it sees. LLVM can unroll and fold this form.
    Value *refused = isPrivate ? needed : builder.CreateExtractValue(reply, 0);
    if (!isPrivate) {
      shared.push_back({&access, number});
      if (site.reads)
        defineShadowOfRead(access, builder.CreateExtractValue(reply, 1));
    }
    Instruction *mirrored = shadows.mirror(access);
    guards.push_back({refused, mirrored ? mirrored : &access, &access});
  }

  Value *mayBeUnset(const Value &variable) {
    const uint32_t number = probes.numberOf(variable);
    if (number >= probe::flaggedVariables)
      return builder.getTrue();
    // The monitor changes this word, so it must not be read as constant memory.
    Value *channel =
        builder.CreateIntToPtr(builder.CreatePtrToInt(probes.channel(), builder.getInt64Ty()),
                               builder.getPtrTy(GlobalSpace));
    Value *flags = builder.CreateLoad(
        builder.getInt64Ty(),
        builder.CreatePtrAdd(channel, builder.getInt64(offsetof(probe::Channel, whollySet))));
    return builder.CreateIsNull(builder.CreateAnd(flags, uint64_t(1) << number));
  }

  void defineShadowOfRead(Instruction &read, Value *unsetBytes) {
    Value *shadow = Shadows::fromBytes(builder, unsetBytes, accessedType(read));
    shadows.define(read, isa<AtomicCmpXchgInst>(read)
                             ? Shadows::spread(builder, shadow, read.getType())
                             : shadow);
  }

  void describeUses() {
    for (const auto &[site, value] : uses)
      for (const Instruction *source : shadows.sourcesOf(*value)) {
        const auto found = siteOf.find(source);
        probes.result.sites[site].unsetSources.push_back(
            {found == siteOf.end() ? std::nullopt : std::optional(found->second),
             unsetVariableOf(*source).value_or("").str()});
      }
  }

  /// What is left out gives zeros.
  static void skipIfRefused(const Guard &guard) {
    BasicBlock *before = guard.first->getParent();
    BasicBlock *after = before->splitBasicBlock(guard.access->getNextNode(), "checked");
    BasicBlock *inside = before->splitBasicBlock(guard.first, "access");
    ReplaceInstWithInst(before->getTerminator(), BranchInst::Create(after, inside, guard.refused));
    for (Instruction &instruction : *inside) {
      if (!instruction.isUsedOutsideOfBlock(inside))
        continue;
      PHINode *result = PHINode::Create(instruction.getType(), 2, "", after->begin());
      instruction.replaceUsesOutsideBlock(result, inside);
      result->addIncoming(&instruction, inside);
      result->addIncoming(Constant::getNullValue(instruction.getType()), before);
    }
  }

  ProbeWriter &probes;
  Function &kernel;
  const AccessSites described;
  const DenseSet<const Instruction *> racelessLoads;
  Origins origins;
  Shadows shadows;
  Shadows::Builder builder;
  /// The call of `warp_mask` for the next subgroup operation.
  Instruction *pendingMask = nullptr;
  DenseMap<const Instruction *, uint32_t> siteOf;
  /// The sites that may report an unset value, each with that value.
  std::vector<std::pair<uint32_t, const Value *>> uses;
  std::vector<Guard> guards;
  std::vector<ProbedAccess> shared;
};

} // namespace

std::vector<ProbedAccess> probeAccesses(ProbeWriter &probes) { return AccessProber(probes).run(); }

} // namespace lanewise
