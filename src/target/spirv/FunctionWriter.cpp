#include "target/spirv/FunctionWriter.h"

#include "target/spirv/Accesses.h"
#include "target/spirv/Halves.h"
#include "target/spirv/Primitives.h"
#include "transform/Extract.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;
using spv::Op;
using spv::StorageClass;

namespace lanewise::spirv {
namespace {

std::string operationName(const Instruction &instruction) {
  if (const Builtin *entry = builtinOf(instruction))
    return entry->name.str();
  if (const auto *call = dyn_cast<CallInst>(&instruction)) {
    const StringRef name = call->getCalledFunction()->getName();
    if (!primitiveOf(*call))
      return name.str();
    // Queries.cpp names such a call after the builtin that it was lowered from.
    return (call->hasName() ? call->getName().split('.').first
                            : name.rsplit('.').first.rsplit('.').second)
        .str();
  }
  return instruction.getOpcodeName();
}

/// The type that the instruction's OpenCL.std equivalent passes through a pointer, or null.
Type *temporaryTypeOf(const Instruction &instruction) {
  if (builtinOf(instruction) && instruction.getType()->isStructTy())
    return instruction.getType()->getStructElementType(1);
  const std::optional<Primitive> primitive = primitiveOf(instruction);
  return primitive == Primitive::FromHalf || primitive == Primitive::ToHalf
             ? Type::getInt16Ty(instruction.getContext())
             : nullptr;
}

} // namespace

FunctionWriter::FunctionWriter(ModuleState &module, Function &function, const Structure &structure,
                               const KernelInterface *interface)
    : module(module), builder(module.builder), declarations(module.declarations),
      profile(module.profile), function(function), structure(structure), interface(interface),
      synchronizesBuffers(any_of(instructions(function), ordersGlobalMemory)),
      sharesImages(mayShareImages(function)) {}

Id FunctionWriter::idOf(const Value *value) {
  if (const Id known = ids.lookup(value))
    return known;
  return declarations.constant(*cast<Constant>(value));
}

Operands FunctionWriter::idsOf(iterator_range<Use *> values) {
  Operands operands;
  for (const Value *value : values)
    operands.push_back(idOf(value));
  return operands;
}

Id FunctionWriter::use(Id variable, StorageClass storage) {
  // Before version 1.4 an entry point lists only inputs. No capability raises the version that far.
  if (storage == StorageClass::Input || profile.version >= Version{4})
    module.interfaces[&function].insert(variable);
  return variable;
}

void FunctionWriter::noteUnmetNeed(const Instruction *instruction) {
  const std::string need = builder.takeUnmetNeed();
  const bool precise =
      instruction && instruction->getDebugLoc() && instruction->getDebugLoc().getLine() != 0;
  if (need.empty() || (failure && (failureIsPrecise || !precise)))
    return;
  failure.emplace(instruction ? locationOf(*instruction) : locationOf(function),
                  "'" + (instruction ? operationName(*instruction) : function.getName().str()) +
                      "' needs " + need);
  failureIsPrecise = precise;
}

Id FunctionWriter::parameterType(const Argument &argument) {
  Type *type = argument.getType();
  if (!isKernel(function) || !type->isPointerTy())
    return declarations.type(type);
  if (Type *value = argument.getPointeeInMemoryValueType()) {
    // Declare a by-value struct as an array of a member type that gives it the right alignment.
    const DataLayout &layout = function.getDataLayout();
    const uint64_t bytes = std::max<uint64_t>(layout.getTypeAllocSize(value), 1);
    const Align align =
        std::max(layout.getABITypeAlign(value), argument.getParamAlign().valueOrOne());
    const uint64_t unit =
        std::min<uint64_t>(commonAlignment(align, bytes).value(), bufferAlignment);
    Type *member = Type::getIntNTy(type->getContext(), 8 * std::min<uint64_t>(unit, 8));
    if (unit > 8)
      member = FixedVectorType::get(member, unit / 8);
    return declarations.pointerType(
        StorageClass::Function,
        declarations.type(StructType::get(ArrayType::get(member, bytes / unit))));
  }
  const unsigned space = type->getPointerAddressSpace();
  return declarations.type(
      PointerType::get(type->getContext(), space == GenericSpace ? GlobalSpace : space));
}

void FunctionWriter::writeHeader() {
  const Id result = declarations.type(function.getReturnType());
  Operands signature{result};
  // A Vulkan kernel reads its arguments from the block.
  const auto parameters = drop_end(function.args(), interface ? function.arg_size() : 0);
  for (const Argument &argument : parameters)
    signature.push_back(parameterType(argument));
  const Id id = module.functions.at(&function);
  add(Op::OpFunction, {result, id, spv::FunctionControlMask::MaskNone,
                       builder.unique(Op::OpTypeFunction, 0, signature)});
  builder.name(id, function.getName());
  for (const Argument &argument : parameters) {
    const Id parameter = emit(Op::OpFunctionParameter, signature[argument.getArgNo() + 1].word, {});
    ids[&argument] = parameter;
    builder.name(parameter, argument.getName());
    if (profile.isVulkan())
      continue;
    if (isKernel(function) && argument.hasPointeeInMemoryValueAttr())
      builder.decorate(parameter, spv::Decoration::FuncParamAttr,
                       {spv::FunctionParameterAttribute::ByVal});
    else if (argument.hasNoAliasAttr())
      builder.decorate(parameter, spv::Decoration::FuncParamAttr,
                       {spv::FunctionParameterAttribute::NoAlias});
  }
}

/// Declares the variables, which must come first in the entry block. A Kernel function then casts
/// each variable that it uses to a byte pointer.
void FunctionWriter::writeVariables() {
  const auto declare = [&](Type *type) {
    return emit(Op::OpVariable,
                declarations.pointerType(StorageClass::Function, declarations.type(type)),
                {StorageClass::Function});
  };
  SmallVector<const Value *> objects;
  for (const Instruction &instruction : instructions(function)) {
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      Type *type = variable->getAllocatedType();
      if (variable->isArrayAllocation())
        type = ArrayType::get(type, cast<ConstantInt>(variable->getArraySize())->getZExtValue());
      const Id id = declare(declarations.storageType(type, variable->getAlign()));
      ids[variable] = id;
      objects.push_back(variable);
      builder.name(id, variable->getName());
      if (!profile.isVulkan())
        builder.decorate(id, spv::Decoration::Alignment, {variable->getAlign().value()});
    } else if (Type *type = temporaryTypeOf(instruction);
               type && !profile.isVulkan() && !temporaries.contains(type)) {
      temporaries[type] = declare(type);
    }
    for (const Value *operand : instruction.operand_values())
      if (const auto *global = dyn_cast<GlobalVariable>(operand); global && !ids.contains(global)) {
        ids[global] = use(declarations.variable(*global), declarations.storageOf(*global));
        objects.push_back(global);
        for (const Constant *reached : constantsReachedFrom(*global))
          if (const auto *pointee = dyn_cast<GlobalVariable>(reached))
            use(declarations.variable(*pointee), declarations.storageOf(*pointee));
      }
    noteUnmetNeed(&instruction);
  }
  if (profile.isVulkan())
    return;
  for (const Value *object : objects)
    ids[object] = emit(Op::OpBitcast, object->getType(), {ids[object]});
  for (const Argument &argument : function.args()) {
    if (!isKernel(function) || !argument.getType()->isPointerTy() || argument.use_empty())
      continue;
    Id &id = ids[&argument];
    if (argument.hasPointeeInMemoryValueAttr())
      id = emit(Op::OpBitcast, PointerType::get(function.getContext(), PrivateSpace), {id});
    if (argument.getType()->getPointerAddressSpace() == GenericSpace)
      id = emit(Op::OpPtrCastToGeneric, argument.getType(), {id});
  }
}

void FunctionWriter::writePhi(const PHINode &phi) {
  Operands operands;
  SmallPtrSet<const BasicBlock *, 8> seen;
  // The operands follow three words: the opcode, the result type and the result id.
  const size_t start = builder.wordsOf(Section::Functions).size() + 3;
  for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks()))
    if (seen.insert(block).second) {
      forwardReferences.emplace_back(start + operands.size(), value.get());
      operands.append({0, ids.at(block)});
    }
  ids[&phi] = emit(Op::OpPhi, phi.getType(), operands);
}

void FunctionWriter::writeTerminator(Instruction &terminator) {
  if (const auto header = structure.find(terminator.getParent()); header != structure.end()) {
    const auto [merge, continueTarget] = header->second;
    if (continueTarget)
      add(Op::OpLoopMerge, {idOf(merge), idOf(continueTarget), spv::LoopControlMask::MaskNone});
    else
      add(Op::OpSelectionMerge, {idOf(merge), spv::SelectionControlMask::MaskNone});
  }
  if (const auto *branch = dyn_cast<BranchInst>(&terminator)) {
    if (all_equal(branch->successors()))
      return add(Op::OpBranch, {idOf(branch->getSuccessor(0))});
    return add(Op::OpBranchConditional,
               {idOf(branch->getCondition()), idOf(branch->getSuccessor(0)),
                idOf(branch->getSuccessor(1))});
  }
  if (const auto *choice = dyn_cast<SwitchInst>(&terminator)) {
    Operands operands{idOf(choice->getCondition()), idOf(choice->getDefaultDest())};
    for (const auto &label : choice->cases()) {
      const uint64_t value = label.getCaseValue()->getZExtValue();
      operands.push_back(Lo_32(value));
      if (label.getCaseValue()->getBitWidth() > 32)
        operands.push_back(Hi_32(value));
      operands.push_back(idOf(label.getCaseSuccessor()));
    }
    return add(Op::OpSwitch, operands);
  }
  if (isa<UnreachableInst>(terminator))
    return add(Op::OpUnreachable);
  add(terminator.getNumOperands() ? Op::OpReturnValue : Op::OpReturn, idsOf(terminator.operands()));
}

Id FunctionWriter::writeInstruction(Instruction &instruction) {
  Type *type = instruction.getType();
  if (computesWithHalf(instruction))
    builder.require(spv::Capability::Float16);
  if (AccessView::is(instruction))
    return writeAccess(instruction);
  if (auto *operation = dyn_cast<BinaryOperator>(&instruction))
    return writeOperator(*operation);
  if (auto *conversion = dyn_cast<CastInst>(&instruction))
    return writeCast(*conversion);
  if (auto *comparison = dyn_cast<CmpInst>(&instruction))
    return writeComparison(*comparison);
  switch (instruction.getOpcode()) {
  case Instruction::Call:
    return writeCall(cast<CallInst>(instruction));
  case Instruction::Select:
    return writeSelect(cast<SelectInst>(instruction));
  case Instruction::FNeg:
    return emit(Op::OpFNegate, type, idsOf(instruction.operands()));
  case Instruction::Freeze:
    return idOf(instruction.getOperand(0));
  case Instruction::GetElementPtr:
    return emit(profile.isVulkan()                                  ? Op::OpIAdd
                : cast<GetElementPtrInst>(instruction).isInBounds() ? Op::OpInBoundsPtrAccessChain
                                                                    : Op::OpPtrAccessChain,
                type, idsOf(instruction.operands()));
  case Instruction::Fence:
    add(Op::OpMemoryBarrier, {declarations.word(spv::Scope::Device),
                              semantics(cast<FenceInst>(instruction).getOrdering(), ~0U)});
    return 0;
  default:
    return writeComposite(instruction);
  }
}

Error FunctionWriter::write() {
  writeHeader();
  noteUnmetNeed(nullptr);
  // SPIR-V needs each block after its dominators. For Vulkan the structurizer has ordered them.
  SmallVector<BasicBlock *> blocks(make_pointer_range(function));
  if (!profile.isVulkan())
    blocks = to_vector(ReversePostOrderTraversal(&function));
  for (const BasicBlock *block : blocks)
    ids[block] = builder.newId();
  for (BasicBlock *block : blocks) {
    add(Op::OpLabel, {idOf(block)});
    if (block->isEntryBlock()) {
      writeVariables();
      noteUnmetNeed(nullptr);
    }
    for (Instruction &instruction : *block) {
      if (const auto *phi = dyn_cast<PHINode>(&instruction)) {
        writePhi(*phi);
      } else if (instruction.isTerminator()) {
        writeTerminator(instruction);
      } else if (!isa<AllocaInst>(instruction)) {
        const Id id = writeInstruction(instruction);
        ids[&instruction] = id ? id : builder.newId();
      }
      noteUnmetNeed(&instruction);
    }
  }
  add(Op::OpFunctionEnd);
  for (const auto &[position, value] : forwardReferences)
    builder.wordsOf(Section::Functions)[position] = idOf(value);
  noteUnmetNeed(nullptr);
  return failure ? errorAt(failure->location, failure->text) : Error::success();
}

} // namespace lanewise::spirv
