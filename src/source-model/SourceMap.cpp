#include "source-model/SourceMap.h"

#include "source-model/Fields.h"
#include "source-model/Names.h"
#include "source-model/Sources.h"
#include "transform/AddressSpaces.h"
#include "transform/Inline.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace lanewise::source_model {
namespace {

Role roleOnLine(const Instruction &instruction) {
  const DILocation *own = lineOf(instruction);
  if (!own)
    return Role::Part;
  Role role = Role::Result;
  for (const User *user : instruction.users()) {
    const DILocation *other = lineOf(*cast<Instruction>(user));
    if (!other)
      role = Role::Input;
    else if (other->getLine() == own->getLine() && other->getFile() == own->getFile() &&
             other->getInlinedAt() == own->getInlinedAt() && user != &instruction)
      return Role::Part;
  }
  return role;
}

StringRef variableIn(Value &memory) {
  const auto declarations = findDVRDeclares(&memory);
  return declarations.empty() ? recoveredNameOf(memory)
                              : declarations.front()->getVariable()->getName();
}

/// A probe whose operand is still poison. It gets `value` as its operand after SROA.
struct Pending {
  /// Becomes null if constant propagation deletes the probe's block.
  WeakVH probe;
  WeakTrackingVH value;
  SourceMap::Probe meaning;
  /// The variable that the value is read from or written to.
  StringRef variable;
  /// A load that exists only to give the value. Null once SROA has removed it.
  WeakVH reader = {};
};

std::optional<Pending> probeFor(Instruction &instruction) {
  Pending pending{nullptr, &instruction, {}, ""};
  if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    Value *memory = getUnderlyingObject(store->getPointerOperand());
    if (!isa<AllocaInst>(memory))
      return std::nullopt;
    pending.value = store->getValueOperand();
    pending.variable = variableIn(*memory);
    pending.meaning = {lineOf(*store) ? Role::Result : Role::Part, pending.variable};
  } else if (instruction.getType()->isVoidTy() || instruction.isTerminator()) {
    return std::nullopt;
  } else {
    pending.meaning.role = roleOnLine(instruction);
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      if (auto *memory = dyn_cast<AllocaInst>(load->getPointerOperand()))
        pending.variable = variableIn(*memory);
  }
  if (pending.meaning.role == Role::Part && pending.variable.empty())
    return std::nullopt;
  const auto where = isa<PHINode>(instruction) ? instruction.getParent()->getFirstInsertionPt()
                                               : std::next(instruction.getIterator());
  auto *probe = new FreezeInst(PoisonValue::get(pending.value->getType()), "", where);
  probe->setDebugLoc(instruction.getDebugLoc());
  pending.probe = probe;
  return pending;
}

/// SROA deletes a `memcpy` between two structs that it splits, so the line that copies would have
/// no value to report. Each field that the copy writes therefore gets a load and a probe.
void probeFields(MemCpyInst &copy, std::vector<Pending> &waiting) {
  constexpr uint64_t largestCopy = 256;
  const DataLayout &layout = copy.getDataLayout();
  int64_t begin = 0;
  auto *memory =
      dyn_cast<AllocaInst>(GetPointerBaseWithConstantOffset(copy.getDest(), begin, layout));
  const auto *length = dyn_cast<ConstantInt>(copy.getLength());
  if (!memory || !length || length->getValue().ugt(largestCopy) || !lineOf(copy) ||
      !isa<AllocaInst>(getUnderlyingObject(copy.getSource())))
    return;
  const int64_t end = begin + length->getSExtValue();
  const StringRef variable = variableIn(*memory);
  IRBuilder<> builder(copy.getNextNode());
  builder.SetCurrentDebugLocation({});
  for (SmallVector<std::pair<Type *, int64_t>> parts{{memory->getAllocatedType(), 0}};
       !parts.empty();) {
    const auto [type, offset] = parts.pop_back_val();
    const int64_t size = layout.getTypeAllocSize(type);
    if (size == 0 || offset >= end || offset + size <= begin)
      continue;
    if (auto *record = dyn_cast<StructType>(type)) {
      // Reading a union as one of its members would make SROA merge the fields of the others.
      if (!record->hasName() || !record->getName().starts_with("union."))
        for (const auto [index, field] : enumerate(record->elements()))
          parts.emplace_back(field,
                             offset + layout.getStructLayout(record)->getElementOffset(index));
    } else if (type->isArrayTy()) {
      const int64_t step = layout.getTypeAllocSize(type->getArrayElementType());
      for (int64_t at = offset + std::max<int64_t>(begin - offset, 0) / step * step;
           at < std::min(end, offset + size); at += step)
        parts.emplace_back(type->getArrayElementType(), at);
    } else {
      Value *field = builder.CreateLoad(
          type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), memory, offset));
      Instruction *probe = builder.Insert(new FreezeInst(PoisonValue::get(type)));
      probe->setDebugLoc(copy.getDebugLoc());
      waiting.push_back(
          {probe, field, {variable.empty() ? Role::Input : Role::Result, variable}, "", field});
    }
  }
}

} // namespace

SourceMap SourceMap::ofIR(const Module &module) {
  SourceMap map;
  map.slots = std::make_unique<ModuleSlotTracker>(&module, /*ShouldInitializeAllMetadata=*/false);
  map.noteLastLines(module);
  return map;
}

Expected<SourceMap> SourceMap::ofSource(Module &module, ArrayRef<Function *> functions,
                                        Constants constants) {
  SourceMap map;
  map.noteLastLines(module);
  // All inlining comes first: a kernel may call another, whose probes must not be copied.
  SetVector<Function *> reached(functions.begin(), functions.end());
  for (size_t index = 0; index < reached.size(); ++index) {
    if (Error error = inlineCalls(*reached[index]))
      return error;
    for (Instruction &instruction : instructions(*reached[index]))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (Function *callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          reached.insert(callee);
  }
  for (Function *function : reached)
    map.promoteVariables(*function, constants);
  return map;
}

void SourceMap::noteLastLines(const Module &module) {
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const DILocation *location = lineOf(instruction)) {
        const DISubprogram *owner = location->getScope()->getSubprogram();
        if (owner->getFile() == location->getFile())
          lastLines[owner] = std::max(lastLines.lookup(owner), location->getLine());
      }
}

/// The pieces that SROA makes of a copy inherit its location, so a distinct one identifies them.
void SourceMap::noteCopy(Instruction &copy) {
  const DILocation *shared = lineOf(copy);
  const std::optional<Extent> extent = source_model::extentOf(copy);
  if (!shared || !extent)
    return;
  const DILocation *own =
      DILocation::getDistinct(copy.getContext(), shared->getLine(), shared->getColumn(),
                              shared->getScope(), shared->getInlinedAt());
  copy.setDebugLoc(own);
  copies[own] = *extent;
}

void SourceMap::promoteVariables(Function &function, Constants constants) {
  std::vector<Pending> waiting;
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function))))
    if (auto *copy = dyn_cast<MemCpyInst>(instruction)) {
      noteCopy(*copy);
      probeFields(*copy, waiting);
    } else if (std::optional<Pending> pending = probeFor(*instruction)) {
      waiting.push_back(*pending);
    }
  // A kernel has no C library, so no call may be folded because of its callee's name.
  TargetLibraryInfoImpl library(function.getParent()->getTargetTriple());
  library.disableAllFunctions();
  FunctionAnalysisManager analyses;
  analyses.registerPass([&] { return TargetLibraryAnalysis(library); });
  PassBuilder().registerFunctionAnalyses(analyses);
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
  // If SROA has left a struct in memory, its `memcpy` remains, and its fields need no probes.
  for (Pending &pending : waiting)
    if (auto *reader = cast_or_null<Instruction>(pending.reader)) {
      pending.value = nullptr;
      reader->eraseFromParent();
    }
  forwardFields(function);
  if (constants == Constants::Fold)
    SCCPPass().run(function, analyses);

  for (const Pending &pending : waiting)
    if (pending.probe && pending.value)
      cast<Instruction>(pending.probe)->setOperand(0, pending.value);
  inferAddressSpaces(function);

  for (const Pending &pending : waiting) {
    auto *probe = cast_or_null<Instruction>(pending.probe);
    if (!probe)
      continue;
    const Value *value = probe->getOperand(0);
    if (!pending.variable.empty() && !isa<Constant>(value))
      variables.try_emplace(value, pending.variable);
    if (isa<UndefValue>(value) || pending.meaning.role == Role::Part)
      probe->eraseFromParent();
    else
      probes[probe] = pending.meaning;
  }
  // A phi that only feeds another phi has no probe to name it, so it takes that phi's variable.
  SmallVector<const PHINode *> named;
  for (Instruction &instruction : instructions(function)) {
    if (auto *memory = dyn_cast<AllocaInst>(&instruction))
      variables[memory] = variableIn(*memory);
    else if (isa<PHINode>(instruction) && variables.contains(&instruction))
      named.push_back(cast<PHINode>(&instruction));
  }
  while (!named.empty()) {
    const PHINode *phi = named.pop_back_val();
    for (const Value *input : phi->incoming_values())
      if (const auto *inner = dyn_cast<PHINode>(input); inner && !inner->getDebugLoc())
        if (variables.try_emplace(inner, variables.lookup(phi)).second)
          named.push_back(inner);
  }
}

const SourceMap::Probe *SourceMap::probeOf(const Value &value) const {
  const auto found = probes.find(&value);
  return found == probes.end() ? nullptr : &found->second;
}

Role SourceMap::roleOf(const Instruction &instruction) const {
  if (!isSource())
    return roleOnLine(instruction);
  const Probe *probe = probeOf(instruction);
  return probe ? probe->role : Role::Part;
}

std::string SourceMap::nameOf(const Value &value) const {
  if (isSource()) {
    if (isa<GlobalVariable>(value))
      return sourceNameOf(value.getName());
    const Probe *probe = probeOf(value);
    return printable(probe ? probe->assigns : variables.lookup(&value));
  }
  if (value.getType()->isVoidTy() || !isa<Instruction, Argument, GlobalValue>(value))
    return "";
  if (const auto *instruction = dyn_cast<Instruction>(&value))
    slots->incorporateFunction(*instruction->getFunction());
  else if (const auto *argument = dyn_cast<Argument>(&value))
    slots->incorporateFunction(*argument->getParent());
  std::string name;
  raw_string_ostream out(name);
  value.printAsOperand(out, /*PrintType=*/false, *slots);
  return name;
}

std::string SourceMap::nameOf(const BasicBlock &block) const {
  if (block.hasName() || isSource())
    return printable(block.getName());
  slots->incorporateFunction(*block.getParent());
  return std::to_string(slots->getLocalSlot(&block));
}

std::string SourceMap::nameOfMemory(const Value &pointer) const {
  // A pointer that a loop advances is a phi, but still has only one object.
  SmallVector<const Value *, 2> objects;
  getUnderlyingObjects(&pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/32);
  const Value &memory = objects.size() == 1 ? *objects.front() : *getUnderlyingObject(&pointer);
  std::string name = nameOf(memory);
  if (!name.empty() || !isSource())
    return name;
  // CUDA's parameters are cast to generic pointers, so their variables hold only the casts.
  if (isa<Argument>(memory))
    return sourceNameOf(memory.getName());
  return printable(recoveredNameOf(memory));
}

std::optional<Extent> SourceMap::extentOf(const Instruction &access) const {
  const auto copy = copies.find(lineOf(access));
  return copy == copies.end() ? source_model::extentOf(access) : copy->second;
}

unsigned SourceMap::lastLineOf(const DISubprogram &function) const {
  return std::max(function.getLine(), lastLines.lookup(&function));
}

void SourceMap::eraseProbes() {
  for (Value *probe : make_first_range(probes))
    cast<Instruction>(probe)->eraseFromParent();
  probes.clear();
}

} // namespace lanewise::source_model
