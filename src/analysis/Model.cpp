#include "analysis/Model.h"

#include "ir/ImageCalls.h"
#include "ir/MemoryOrder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

constexpr Bounds pure{.isPure = true};
constexpr Bounds neverUniform{.atMost = Scope::None};
constexpr Bounds unknownCall{.atMost = Scope::None, .limit = Cause::Kind::Call};
/// A target's hooks and LLVM's attributes promise nothing beyond the subgroup.
constexpr Bounds alwaysUniform{.atLeast = Scope::Subgroup, .atMost = Scope::Subgroup};
constexpr Bounds followsOperands{.atMost = Scope::Subgroup};

/// The largest work-group of AMD's and NVIDIA's GPUs.
constexpr uint64_t largestGpuGroup = 1024;

Bounds askTarget(const TargetTransformInfo &target, const Value &value, const Bounds &otherwise) {
  switch (target.getInstructionUniformity(&value)) {
  case InstructionUniformity::AlwaysUniform:
    return alwaysUniform;
  case InstructionUniformity::NeverUniform:
    if (isa<LoadInst>(value))
      return {.atMost = Scope::None, .limit = Cause::Kind::Memory};
    return isa<CallBase>(value) && !isa<IntrinsicInst>(value) ? unknownCall : neverUniform;
  case InstructionUniformity::Default:
    break;
  }
  return otherwise;
}

/// The positive numbers of an attribute such as "1,256".
SmallVector<uint64_t, 3> numbersIn(const Function &function, StringRef attribute) {
  SmallVector<uint64_t, 3> numbers;
  for (const StringRef word : split(function.getFnAttribute(attribute).getValueAsString(), ',')) {
    uint32_t number = 0;
    if (word.trim().getAsInteger(10, number) || number == 0)
      return {};
    numbers.push_back(number);
  }
  return numbers;
}

std::optional<unsigned> wavefrontSize(const Function &function) {
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  if (features.contains("+wavefrontsize32") != features.contains("+wavefrontsize64"))
    return features.contains("+wavefrontsize32") ? 32 : 64;
  // From gfx10 on, a processor has both sizes.
  StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
  if (cpu.consume_front("gfx") && !cpu.empty() && cpu.front() >= '6' && cpu.front() <= '9')
    return 64;
  return std::nullopt;
}

/// In IR that was not imported, atomics and fences are calls under the names of their language.
bool isForeignAtomic(const Function &callee) {
  const std::optional<MangledName> mangled = demangleOpenCL(callee.getName());
  return callee.isDeclaration() && mangled && mangled->name.starts_with("atom");
}

bool isFence(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee)
    return call ? call->isInlineAsm() : isa<FenceInst>(instruction);
  // A work-group barrier does not count: after it, all work-items of the group see the same memory.
  if (const Builtin *builtin = builtinSpelledBy(*callee))
    return builtin->kind == BuiltinKind::Synchronization &&
           builtin->convergence != Scope::WorkGroup;
  const StringRef name = callee->getName();
  return callee->isDeclaration() &&
         (name.contains("fence") || name.contains("membar") || name.contains("bar.warp"));
}

/// Whether an instruction's result can tell a work-item that another has finished its writes, as
/// taking a lock does. For some, that needs a fence as well.
enum class Acquires : uint8_t { Never, WithFence, Always };

Acquires howItAcquires(const Instruction &instruction) {
  if (isBuiltinCall(instruction, BuiltinId::NamedBarrier))
    return Acquires::Always;
  if (instruction.use_empty())
    return Acquires::Never;
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    // A relaxed counter orders nothing. An exchange is taken for a lock even if it is relaxed.
    return update->getOperation() == AtomicRMWInst::Xchg || isAcquireOrStronger(orderOf(*update))
               ? Acquires::Always
               : Acquires::WithFence;
  if (instruction.isAtomic() || isBuiltinCall(instruction, BuiltinId::ImageAtomic))
    return Acquires::Always;
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return load->isVolatile() && !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()))
               ? Acquires::WithFence
               : Acquires::Never;
  if (const std::optional<ImageCall> image = imageCallOf(instruction))
    return image->operation.coherent ? Acquires::WithFence : Acquires::Never;
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && isForeignAtomic(*callee) ? Acquires::Always : Acquires::Never;
}

} // namespace

bool expectsPartialGroups(const Function &function, const UniformityOptions &options) {
  if (options.localSize || options.assumesUsualLaunch || options.assumesWholeRows)
    return false;
  return isKernel(function) ? allowsPartialGroups(function)
                            : any_of(*function.getParent(), allowsPartialGroups);
}

LaunchGeometry geometryOf(const Function &function, const UniformityOptions &options) {
  LaunchGeometry geometry{requiredLocalSize(function), requiredSubgroupSize(function)};
  const Triple &triple = function.getParent()->getTargetTriple();
  if (triple.isAMDGCN()) {
    const auto sizes = numbersIn(function, "amdgpu-flat-work-group-size");
    geometry.largestGroup = sizes.size() == 2 ? sizes.back() : largestGpuGroup;
    geometry.subgroupSize = wavefrontSize(function);
  } else if (triple.isNVPTX()) {
    geometry.largestGroup = largestGpuGroup;
    geometry.subgroupSize = 32;
    if (auto sizes = numbersIn(function, "nvvm.reqntid"); !sizes.empty()) {
      sizes.resize(3, 1);
      geometry.localSize = {sizes[0], sizes[1], sizes[2]};
    }
  }
  if (expectsPartialGroups(function, options))
    geometry.localSize.reset();
  geometry.hasSmallGrid = options.assumesUsualLaunch && isCudaKernel(function);
  geometry.hasAlignedIds = options.assumesUsualLaunch;
  // The code for CUDA's waits assumes a usual launch too, but must be right in a kernel that wraps.
  geometry.hasSmallIndices = options.assumesUsualLaunch && options.assumesNoRaces;
  if (geometry.hasSmallGrid)
    geometry.largestGroup = largestGpuGroup;
  if (options.localSize)
    geometry.localSize = options.localSize;
  if (options.subgroupSize)
    geometry.subgroupSize = options.subgroupSize;
  // No device has sizes above 2^20, and ignoring them keeps the product of three from overflowing.
  if (geometry.localSize &&
      any_of(*geometry.localSize, [](uint64_t size) { return size == 0 || size > 1 << 20; }))
    geometry.localSize.reset();
  if (geometry.subgroupSize && !isPowerOf2_32(*geometry.subgroupSize))
    geometry.subgroupSize.reset();
  geometry.hasWholeRows = options.assumesWholeRows && geometry.subgroupSize && !geometry.localSize;
  return geometry;
}

bool isOnlyLaunched(const Function &function) {
  return isKernel(function) && none_of(function.uses(), [](const Use &use) {
           const auto *call = dyn_cast<CallBase>(use.getUser());
           return call && call->isCallee(&use);
         });
}

bool isControlFlowMask(const Value *value) {
  // LCSSA adds one phi for each loop that is left. In unreachable code they may form a cycle.
  SmallPtrSet<const Value *, 4> seen;
  while (isa_and_present<PHINode>(value) && seen.insert(value).second)
    value = cast<PHINode>(value)->hasConstantValue();
  const auto *field = dyn_cast_if_present<ExtractValueInst>(value);
  const auto *call =
      dyn_cast_if_present<IntrinsicInst>(field ? field->getAggregateOperand() : value);
  if (!call || !field)
    return call && call->getIntrinsicID() == Intrinsic::amdgcn_if_break;
  return field->getIndices().front() == 1 &&
         is_contained({Intrinsic::amdgcn_if, Intrinsic::amdgcn_else}, call->getIntrinsicID());
}

Bounds Model::boundsOf(const Instruction &instruction, const TargetTransformInfo *target) {
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return boundsOfCall(*call, target);
  const auto *load = dyn_cast<LoadInst>(&instruction);
  if (target && !options.refine)
    return askTarget(*target, instruction, load ? followsOperands : pure);
  if (load)
    return {.atMost = scopeOfRead(*load, *load->getPointerOperand(),
                                  sharingOf(*load->getPointerOperandType())),
            .limit = Cause::Kind::Memory};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(instruction) || instruction.isEHPad())
    return neverUniform;
  if (target && isa<ExtractValueInst, AddrSpaceCastInst>(instruction))
    return askTarget(*target, instruction, pure);
  return isa<AllocaInst, FreezeInst, PHINode>(instruction) ? Bounds() : pure;
}

Bounds Model::boundsOfCall(const CallBase &call, const TargetTransformInfo *target) {
  if (call.hasFnAttr(alwaysUniformAttribute))
    return alwaysUniform;
  const bool addsNothing = call.hasFnAttr(Attribute::NoDivergenceSource);
  if (target && !options.refine)
    return addsNothing ? followsOperands : askTarget(*target, call, followsOperands);

  if (const Builtin *builtin = builtinFor(call)) {
    // An image that is coherent, or that a lock may guard, can change between two subgroups' loads.
    if (builtin->id == BuiltinId::ImageLoad)
      if (const std::optional<ImageCall> load = imageCallOf(call);
          load && imageTypeOf(*load->image->getType())->access != ImageAccess::ReadOnly &&
          (load->operation.coherent || (!options.assumesNoRaces && synchronizesByAtomics())))
        return {.atMost = Scope::Subgroup, .limit = Cause::Kind::Memory};
    if (builtin->differsInPartialGroups && expectsPartialGroups(*call.getFunction(), options))
      return {.atMost = Scope::WorkGroup, .isPure = true};
    // Under its OpenCL name, a builtin such as `sincos` stores its second result through a pointer.
    // The result that it returns is still pure.
    const Bounds bounds{builtin->atLeast,
                        options.amongQuads && builtin->perPrimitive ? Scope::Subgroup
                                                                    : builtin->atMost,
                        builtin->isPure() || builtin->kind == BuiltinKind::Query ||
                            (builtin->kind == BuiltinKind::Stage && builtin->speculatable)};
    if (target && bounds.atMost == Scope::None)
      return askTarget(*target, call, bounds);
    return bounds;
  }
  const Function *callee = call.getCalledFunction();
  // Clang marks every call convergent, and the mark stays when the callee becomes an intrinsic.
  const bool computes = callee && call.doesNotAccessMemory() && !callee->isConvergent();
  if (callee && callee->isIntrinsic() && !callee->isTargetIntrinsic()) {
    if (computes)
      return pure;
    if (call.getType()->isVoidTy())
      return {};
  }
  if (is_contained({Intrinsic::amdgcn_dispatch_ptr, Intrinsic::amdgcn_implicitarg_ptr,
                    Intrinsic::amdgcn_kernarg_segment_ptr},
                   call.getIntrinsicID()))
    return pure;
  if (callee && !callee->isIntrinsic() && purityOfOpenCLBuiltin(*callee) == Purity::Pure)
    return pure;
  if (addsNothing)
    return followsOperands;
  if (callee && callee->getName().starts_with("llvm.nvvm.") && computes && !call.arg_empty() &&
      callee->isSpeculatable())
    return pure;
  // The target is asked only about its own intrinsics and inline assembly.
  if (target && (call.isInlineAsm() || (callee && callee->isTargetIntrinsic())))
    return askTarget(*target, call, followsOperands);
  return unknownCall;
}

Scope Model::scopeOf(const Argument &argument, const TargetTransformInfo *target) const {
  return target && !isKernel(*argument.getParent())
             ? askTarget(*target, argument, followsOperands).atMost
             : Scope::None;
}

bool Model::isGeneric(const Type &pointer) const {
  return pointer.getPointerAddressSpace() == (isSpir() ? GenericSpace : 0);
}

bool Model::isReadOnly(const Type &pointer) const {
  const unsigned space = pointer.getPointerAddressSpace();
  if (triple.isAMDGPU())
    return AMDGPU::isConstantAddressSpace(space);
  if (triple.isNVPTX())
    return space == NVPTXAS::ADDRESS_SPACE_CONST || space == NVPTXAS::ADDRESS_SPACE_PARAM;
  return space == ConstantSpace;
}

Scope Model::sharingOf(const Type &pointer) const {
  // All three targets give global and local memory the same numbers.
  const unsigned space = pointer.getPointerAddressSpace();
  if (space == GlobalSpace || isReadOnly(pointer))
    return Scope::Dispatch;
  if (space == LocalSpace)
    return Scope::WorkGroup;
  return triple.isAMDGPU() && space != AMDGPUAS::FLAT_ADDRESS && space != AMDGPUAS::PRIVATE_ADDRESS
             ? Scope::Subgroup
             : Scope::None;
}

/// The lanes of a subgroup load at the same time, so they get one value. Other subgroups load at
/// other times. They get the same value too, since a write in between would be a data race, unless
/// the access is atomic or volatile, or a lock orders it.
Scope Model::scopeOfRead(const Instruction &reader, const Value &address, Scope sharing) {
  if (sharing == Scope::None)
    return sharing;
  if (isSpir() && address.stripInBoundsOffsets()->getName().starts_with("__spirv_"))
    return Scope::None;
  if (isReadOnly(*address.getType()))
    return sharing;
  // A load that stands alone between two barriers cannot overlap a write by its work-group.
  const auto isBarrier = [](const Instruction *next) {
    return next && isBuiltinCall(*next, BuiltinId::Barrier);
  };
  if (sharing == Scope::WorkGroup && isa<LoadInst>(reader) && isBarrier(reader.getPrevNode()) &&
      isBarrier(reader.getNextNode()))
    return sharing;
  if (reader.isAtomic() || (options.mayRace && options.mayRace(reader)) ||
      (!options.assumesNoRaces && (reader.isVolatile() || synchronizesByAtomics())))
    return Scope::Subgroup;
  return sharing;
}

bool Model::synchronizesByAtomics() {
  if (!hasLocks) {
    Acquires strongest = Acquires::Never;
    for (const Function &function : module)
      for (const Instruction &instruction : instructions(function))
        strongest = std::max(strongest, howItAcquires(instruction));
    hasLocks = strongest == Acquires::Always ||
               (strongest == Acquires::WithFence && any_of(module, [](const Function &function) {
                  return any_of(instructions(function), isFence);
                }));
  }
  return *hasLocks;
}

const Builtin *Model::builtinFor(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return nullptr;
  const auto [entry, isNew] = builtins.try_emplace(callee);
  if (isNew)
    entry->second = builtinSpelledBy(*callee);
  return entry->second;
}

} // namespace lanewise::uniformity
