// PTX's loads, stores, atomics, fences and addresses. Every state space but the shared one has the
// same addresses as the generic space.
#include "import/Operations.h"
#include "import/PtxEmitter.h"
#include "ir/KernelIR.h"
#include "ir/SharedWindow.h"
#include "ir/WorkGroup.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

/// NVPTX's number for the shared space.
constexpr unsigned sharedSpace = 3;
static_assert(sharedSpace == LocalSpace);

AtomicOrdering takeOrder(Emitter &emitter, AtomicOrdering usual) {
  return StringSwitch<AtomicOrdering>(emitter.takeAny("relaxed acquire release acq_rel"))
      .Case("relaxed", AtomicOrdering::Monotonic)
      .Case("acquire", AtomicOrdering::Acquire)
      .Case("release", AtomicOrdering::Release)
      .Case("acq_rel", AtomicOrdering::AcquireRelease)
      .Default(usual);
}

/// The scopes have the names that clang gives them for NVPTX.
SyncScope::ID takeScope(Emitter &emitter) {
  const StringRef scope = emitter.takeAny("cta cluster gpu sys");
  return scope == "sys"
             ? SyncScope::ID(SyncScope::System)
             : emitter.getContext().getOrInsertSyncScopeID(scope == "cta" ? "block" : "device");
}

void skipCachePolicy(Emitter &emitter, unsigned index) {
  if (emitter.take("L2::cache_hint"))
    emitter.operand(index);
}

/// What `ld` and `st` have in common.
///
/// Code polls memory with `.volatile` and with the operators that bypass the first cache. It also
/// relies on a vector of up to 16 bytes moving at once: CUB's scan keeps a flag and a sum in one.
/// So such a vector is a single atomic integer.
struct Transfer {
  explicit Transfer(Emitter &emitter)
      : element(emitter.type()), count(StringSwitch<unsigned>(emitter.takeAny("v2 v4 v8"))
                                           .Case("v2", 2)
                                           .Case("v4", 4)
                                           .Case("v8", 8)
                                           .Default(1)),
        isVolatile(emitter.take("volatile cg cv wt mmio")),
        order(takeOrder(emitter, isVolatile && count > 1 && bits() <= 128
                                     ? AtomicOrdering::Monotonic
                                     : AtomicOrdering::NotAtomic)),
        scope(takeScope(emitter)), isShared(takeSpace(emitter)) {
    if (!isVector() && bits() > 128)
      emitter.refuse();
    skipCachePolicy(emitter, 2);
  }

  unsigned bits() const { return count * element.bits; }
  bool isAtomic() const { return order != AtomicOrdering::NotAtomic; }
  bool isVector() const { return count > 1 && !isAtomic(); }
  Type *type(Emitter &emitter) const {
    return isVector() ? FixedVectorType::get(emitter.getIntNTy(element.bits), count)
                      : static_cast<Type *>(emitter.getIntNTy(bits()));
  }

  DataType element;
  unsigned count;
  bool isVolatile;
  AtomicOrdering order;
  SyncScope::ID scope;
  bool isShared;
};

AtomicRMWInst::BinOp updateNamed(StringRef name, const DataType &type) {
  return StringSwitch<AtomicRMWInst::BinOp>(name)
      .Case("add", type.isFloat() ? AtomicRMWInst::FAdd : AtomicRMWInst::Add)
      .Case("min", type.isSigned() ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
      .Case("max", type.isSigned() ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
      .Case("and", AtomicRMWInst::And)
      .Case("or", AtomicRMWInst::Or)
      .Case("xor", AtomicRMWInst::Xor)
      .Case("inc", AtomicRMWInst::UIncWrap)
      .Case("dec", AtomicRMWInst::UDecWrap)
      .Default(AtomicRMWInst::Xchg);
}

/// Returns the old value, and whether it was the expected one.
Value *compareAndSwap(Emitter &emitter, Value *pointer, Value *expected, Value *value,
                      AtomicOrdering order, SyncScope::ID scope) {
  return emitter.CreateAtomicCmpXchg(pointer, expected, value, {}, order,
                                     AtomicCmpXchgInst::getStrongestFailureOrdering(order), scope);
}

Value *addHalves(Emitter &emitter, Value *pointer, Value *value, AtomicOrdering order,
                 SyncScope::ID scope) {
  const DataType type = emitter.type();
  BasicBlock *before = emitter.GetInsertBlock();
  BasicBlock *after = emitter.newBlock(), *loop = emitter.newBlock();
  emitter.CreateBr(loop);
  emitter.SetInsertPoint(loop);
  PHINode *old = emitter.CreatePHI(value->getType(), 2);
  SmallVector<Value *, 2> sums = toReals(emitter, old, type);
  for (auto [sum, addend] : zip(sums, toReals(emitter, value, type)))
    sum = emitter.CreateFAdd(sum, addend);
  Value *pair = compareAndSwap(emitter, pointer, old, fromReals(emitter, sums, type), order, scope);
  old->addIncoming(Constant::getNullValue(value->getType()), before);
  old->addIncoming(emitter.CreateExtractValue(pair, 0), loop);
  emitter.CreateCondBr(emitter.CreateExtractValue(pair, 1), after, loop);
  emitter.SetInsertPoint(after);
  return old;
}

} // namespace

Value *sharedOffset(IRBuilderBase &builder, Value *pointer) {
  return builder.CreateTrunc(builder.CreateBitOrPointerCast(pointer, builder.getInt64Ty()),
                             builder.getInt32Ty());
}

Value *sharedPointer(IRBuilderBase &builder, Value *offset) {
  Value *variable =
      localVariable(*builder.GetInsertBlock()->getModule(), sharedOriginName, builder.getInt8Ty());
  // These are instructions, because later passes replace the variable by a value.
  Value *origin = builder.Insert(new PtrToIntInst(variable, builder.getInt64Ty()));
  Value *distance = builder.CreateSub(offset, builder.CreateTrunc(origin, offset->getType()));
  Value *address = builder.CreateAdd(origin, builder.CreateSExt(distance, origin->getType()));
  return builder.CreateAddrSpaceCast(builder.CreateIntToPtr(address, builder.getPtrTy(sharedSpace)),
                                     builder.getPtrTy());
}

bool takeSpace(Emitter &emitter) {
  return emitter.takeAny("global local const shared shared::cta").starts_with("shared");
}

Value *pointerAt(Emitter &emitter, unsigned index, bool isShared) {
  const Operand &address = emitter.operand(index);
  if (address.kind != Operand::Address) {
    emitter.fail("needs an address as its operand " + Twine(index + 1));
    return ConstantPointerNull::get(emitter.getPtrTy());
  }
  const Operand &base = address.parts[0];
  Value *pointer = emitter.readAsItIs(base);
  if (!pointer->getType()->isPointerTy())
    pointer = isShared ? sharedPointer(emitter, emitter.read(base, *typeNamed("u32")))
                       : emitter.CreateIntToPtr(emitter.read(base, *typeNamed("u64")),
                                                emitter.getPtrTy());
  return address.bits == 0 ? pointer
                           : emitter.CreatePtrAdd(pointer, emitter.getInt64(address.bits));
}

void load(Emitter &emitter) {
  const Transfer transfer(emitter);
  LoadInst *whole =
      emitter.CreateAlignedLoad(transfer.type(emitter), pointerAt(emitter, 1, transfer.isShared),
                                Align(transfer.bits() / 8), transfer.isVolatile);
  if (transfer.isAtomic())
    whole->setAtomic(oneWayOrder(transfer.order, AtomicOrdering::Acquire), transfer.scope);
  for (const auto [index, target] : enumerate(emitter.parts(0, transfer.count)))
    emitter.write(target,
                  transfer.isVector() ? emitter.CreateExtractElement(whole, index)
                                      : partOf(emitter, whole, index, transfer.element.bits),
                  transfer.element.isSigned());
}

void store(Emitter &emitter) {
  const Transfer transfer(emitter);
  SmallVector<Value *> values;
  for (const Operand &source : emitter.parts(1, transfer.count))
    values.push_back(emitter.read(source, transfer.element));
  Value *whole = transfer.isVector() ? Constant::getNullValue(transfer.type(emitter))
                                     : concatenate(emitter, values);
  if (transfer.isVector())
    for (const auto [index, value] : enumerate(values))
      whole = emitter.CreateInsertElement(whole, value, index);
  StoreInst *access = emitter.CreateAlignedStore(whole, pointerAt(emitter, 0, transfer.isShared),
                                                 Align(transfer.bits() / 8), transfer.isVolatile);
  if (transfer.isAtomic())
    access->setAtomic(oneWayOrder(transfer.order, AtomicOrdering::Release), transfer.scope);
}

/// `red` is `atom` without a destination.
void atomic(Emitter &emitter) {
  const DataType type = emitter.type();
  const unsigned first = emitter.name() == "atom";
  const StringRef name =
      emitter.require(type.isFloat() ? "add" : "add min max and or xor inc dec exch cas");
  const AtomicOrdering order = takeOrder(emitter, AtomicOrdering::Monotonic);
  const SyncScope::ID scope = takeScope(emitter);
  Value *pointer = pointerAt(emitter, first, takeSpace(emitter)), *value = emitter.read(first + 1);
  skipCachePolicy(emitter, first + 2);
  Value *old = nullptr;
  if (name == "cas")
    old = emitter.CreateExtractValue(
        compareAndSwap(emitter, pointer, value, emitter.read(first + 2), order, scope), 0);
  else if (type.isFloat() && type.elementBits() == 16)
    old = addHalves(emitter, pointer, value, order, scope);
  else
    old = emitter.CreateAtomicRMW(updateNamed(name, type), pointer,
                                  type.isFloat() ? toReals(emitter, value, type)[0] : value, {},
                                  order, scope);
  if (first != 0)
    emitter.result(old);
}

void fence(Emitter &emitter) {
  const StringRef scope = emitter.require("cta cluster gl gpu sys");
  emitter.nvvm("membar." + (scope == "cta" || scope == "sys" ? scope : "gl"));
}

void convertAddress(Emitter &emitter) {
  const bool isToSpace = emitter.take("to");
  if (!takeSpace(emitter))
    emitter.result(emitter.read(1));
  else
    emitter.result(isToSpace ? emitter.readWord(1) : sharedPointer(emitter, emitter.readWord(1)));
}

void testSpace(Emitter &emitter) {
  const StringRef name = emitter.require("global local shared shared::cta");
  Value *address = emitter.read(1, *typeNamed("u64"));
  Value *space =
      emitter.call(BuiltinId::SpaceOf, emitter.CreateIntToPtr(address, emitter.getPtrTy()));
  emitter.result(emitter.CreateICmpEQ(space, emitter.getInt32(name == "global"  ? GlobalSpace
                                                              : name == "local" ? PrivateSpace
                                                                                : LocalSpace)));
}

/// A cache policy is opaque, and only ever a hint.
void createPolicy(Emitter &emitter) {
  ignore(emitter);
  emitter.result(emitter.getInt64(0));
}

} // namespace lanewise::ptx
