#include "exec/interp/Code.h"

#include "abi/Launch.h"
#include "exec/interp/Operations.h"
#include "support/Limits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/ScopedPrinter.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

/// A variable's source name, quoted. Clang calls a kernel's local variable `kernel.variable`.
std::string variableName(const Value &variable, const Function &kernel) {
  if (isa<AllocaInst>(variable))
    for (const DbgVariableRecord *record : findDVRDeclares(const_cast<Value *>(&variable)))
      return "'" + record->getVariable()->getName().str() + "'";
  if (const auto *global = dyn_cast<GlobalVariable>(&variable))
    if (const MDNode *description = global->getMetadata(variableMetadata))
      if (const auto *name = description->getNumOperands() != 0
                                 ? dyn_cast_or_null<MDString>(description->getOperand(0))
                                 : nullptr)
        return "'" + name->getString().str() + "'";
  StringRef name = variable.getName();
  name.consume_front((kernel.getName() + ".").str());
  return name.empty() ? "an unnamed variable" : "'" + name.str() + "'";
}

class Preparer {
public:
  Preparer(const Function &kernel, const InterpreterOptions &options, SimulatedMemory &memory)
      : kernel(kernel), layout(kernel.getDataLayout()), options(options), memory(memory) {}

  Expected<Code> run() {
    routineOf(kernel);
    if (memory.bytesIn(PrivateSpace) > limits::privateBytes)
      refuse("a work-item needs more private memory than the limit of " +
             Twine(limits::privateBytes) + " bytes");
    if (refusal)
      return errorAt(refusal->location, refusal->text);
    if (options.takesShortcuts)
      for (DecodedFunction &routine : code.routines)
        chooseShortcuts(routine, options.races || options.counts);
    code.constants = {map_to_vector(constants, std::mem_fn(&Scalar::width)), options.subgroupSize};
    for (auto [index, constant] : enumerate(constants))
      code.constants.fill(index, {maxUIntN(options.subgroupSize)}, constant);
    return std::move(code);
  }

private:
  /// Records the first error. Decoding continues, with empty values in place of unsupported ones.
  void refuse(const Twine &reason) {
    if (!refusal)
      refusal.emplace(current ? locationOf(*current) : locationOf(kernel), reason.str());
  }

  unsigned sizeOf(const Type &type) {
    if (!isSupported(type))
      refuse("the interpreter does not support the type " + to_string(type));
    else if (scalarCount(type) > limits::valueBytes)
      refuse("a value is past the limit of " + Twine(limits::valueBytes) + " components");
    return refusal ? 0 : scalarCount(type);
  }

  void initialize(uint64_t address, const Constant &value) {
    Type &type = *value.getType();
    if (value.isNullValue() || isa<UndefValue>(value))
      return;
    if (auto *structure = dyn_cast<StructType>(&type)) {
      for (auto [index, offset] : enumerate(layout.getStructLayout(structure)->getMemberOffsets()))
        initialize(address + offset.getFixedValue(), *value.getAggregateElement(index));
    } else if (type.isArrayTy()) {
      const uint64_t stride = layout.getTypeAllocSize(type.getArrayElementType());
      for (unsigned index = 0; index < type.getArrayNumElements(); ++index)
        initialize(address + index * stride, *value.getAggregateElement(index));
    } else if (const std::vector<Scalar> scalars = evaluate(value); !refusal) {
      cantFail(memory.store(Scalar(64, address), 0, type, scalars));
    }
  }

  uint64_t addressOf(const GlobalVariable &variable) {
    if (const uint64_t known = addresses.lookup(&variable))
      return known;
    const std::string name = variableName(variable, kernel);
    if (!variable.hasInitializer()) {
      refuse("the variable " + name + " is not defined");
      return 0;
    }
    const bool isLocal = variable.getAddressSpace() == LocalSpace;
    const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
    const uint64_t address =
        memory.declare(name, isLocal ? LocalSpace : GlobalSpace, size, &variable);
    addresses[&variable] = address;
    if (isLocal)
      return address;
    if (size > UINT32_MAX) {
      refuse("the variable " + name + " is past the interpreter's limit of 4 GiB");
      return 0;
    }
    memory.renew(address, 0, /*zero=*/true);
    initialize(address, *variable.getInitializer());
    if (variable.isConstant() || variable.getAddressSpace() == ConstantSpace)
      memory.protect(address);
    return address;
  }

  std::vector<Scalar> evaluateExpression(const ConstantExpr &expression) {
    std::vector<std::vector<Scalar>> values;
    for (const Value *operand : expression.operand_values())
      values.push_back(evaluate(*cast<Constant>(operand)));
    std::vector<Scalar> result(sizeOf(*expression.getType()));
    const SmallVector<Datum> operands(values.begin(), values.end());
    if (!refusal && !evaluateOperator(cast<Operator>(expression), layout, operands, result))
      refuse("the interpreter does not support the constant " + to_string(expression));
    return result;
  }

  std::vector<Scalar> evaluate(const Constant &constant) {
    const Type &type = *constant.getType();
    if (sizeOf(type) == 0)
      return {};
    if (const auto *expression = dyn_cast<ConstantExpr>(&constant))
      return evaluateExpression(*expression);
    if (type.isAggregateType() || type.isVectorTy()) {
      const uint64_t parts = type.isStructTy()  ? type.getStructNumElements()
                             : type.isArrayTy() ? type.getArrayNumElements()
                                                : scalarCount(type);
      std::vector<Scalar> scalars;
      for (unsigned index = 0; index < parts; ++index)
        append_range(scalars, evaluate(*constant.getAggregateElement(index)));
      return scalars;
    }
    Scalar scalar(scalarWidth(type), 0);
    if (const auto *integer = dyn_cast<ConstantInt>(&constant))
      scalar.bits = integer->getValue();
    else if (const auto *real = dyn_cast<ConstantFP>(&constant))
      scalar.bits = real->getValue().bitcastToAPInt();
    else if (const auto *variable = dyn_cast<GlobalVariable>(&constant))
      scalar.bits = addressOf(*variable);
    else if (isa<PoisonValue>(constant))
      scalar.poison = true;
    else if (isa<UndefValue>(constant))
      scalar.undefined.setAllBits();
    else if (!constant.isNullValue())
      refuse("the interpreter does not support the constant " + nameOf(constant));
    return {scalar};
  }

  RegisterRange slotOf(const Value &value, DecodedFunction &routine) {
    if (isa<BasicBlock, MetadataAsValue>(value) || value.getType()->isVoidTy() ||
        value.getType()->isTokenTy())
      return {};
    if (const auto found = slots.find(&value); found != slots.end())
      return found->second;
    RegisterRange slot{0, sizeOf(*value.getType()), isa<Constant>(value)};
    if (slot.isConstant) {
      const std::vector<Scalar> scalars = evaluate(cast<Constant>(value));
      slot.first = constants.size();
      append_range(constants, scalars);
    } else if (slot.size != 0) {
      slot = routine.addRegisters(*value.getType());
    }
    return slots[&value] = slot;
  }

  DecodedInstruction define(const Function &function, const Value &value,
                            DecodedFunction &routine) {
    DecodedInstruction decoded{&value, slotOf(value, routine)};
    if (options.claims && decoded.result.size != 0)
      decoded.claim = options.claims->atDefinition(function, value);
    return decoded;
  }

  void resolveCall(const CallBase &call, DecodedInstruction &decoded) {
    const Function *callee = call.getCalledFunction();
    if (!callee || !isa<CallInst>(call))
      return refuse("the interpreter supports only direct calls");
    decoded.alwaysUniform = call.hasFnAttr(alwaysUniformAttribute);
    decoded.noDivergenceSource = call.hasFnAttr(Attribute::NoDivergenceSource);
    decoded.builtin = builtinOf(*callee);
    if (const std::optional<ImageCall> image = imageCallOf(call))
      decoded.image = std::make_shared<ImageCall>(*image);
    if (decoded.builtin || callee->isIntrinsic())
      return;
    if (callee->isDeclaration())
      return refuse("the function '" + callee->getName() + "' is not defined");
    decoded.callee = routineOf(*callee);
  }

  /// Without recursion, an alloca outside every cycle has one live object for each work-item.
  void allocate(const AllocaInst &alloca, const DecodedBlock &block, DecodedInstruction &decoded) {
    const std::optional<TypeSize> size = alloca.getAllocationSize(layout);
    if (!size || size->isScalable() || !block.cycles.empty())
      return refuse("the size of private memory must be known before the launch");
    decoded.address = memory.declare(variableName(alloca, kernel), PrivateSpace, *size);
  }

  void addInstruction(const Instruction &instruction, DecodedBlock &block,
                      DecodedFunction &routine) {
    current = &instruction;
    DecodedInstruction decoded = define(*instruction.getFunction(), instruction, routine);
    const auto *call = dyn_cast<CallBase>(&instruction);
    for (const Use &use : call ? call->args() : instruction.operands()) {
      DecodedOperand &operand =
          decoded.operands.emplace_back(DecodedOperand{slotOf(*use, routine)});
      if (options.claims && operand.slot.size != 0 && !operand.slot.isConstant)
        operand.claim = options.claims->atUse(use);
    }
    if (call)
      resolveCall(*call, decoded);
    else if (const auto *alloca = dyn_cast<AllocaInst>(&instruction))
      allocate(*alloca, block, decoded);
    else if (isa<PHINode>(instruction) && decoded.result.size != 0)
      decoded.staging = routine.addRegisters(*instruction.getType());
    (isa<PHINode>(instruction) ? block.phis : block.instructions).push_back(std::move(decoded));
  }

  const DecodedFunction *routineOf(const Function &function) {
    if (const auto [known, isNew] = finished.try_emplace(&function); !isNew) {
      if (!known->second)
        refuse("the function '" + function.getName() + "' is recursive");
      return known->second;
    }
    DecodedFunction &routine = code.routines.emplace_back();
    routine.index = code.routines.size() - 1;
    for (const Argument &argument : function.args()) {
      DecodedInstruction &decoded =
          routine.arguments.emplace_back(define(function, argument, routine));
      if (Type *type = argument.getParamByValType())
        decoded.address = memory.declare(variableName(argument, kernel), PrivateSpace,
                                         layout.getTypeAllocSize(type));
    }
    const Schedule schedule(function, options.headerChoice);
    for (const Schedule::Stop &stop : schedule.stops) {
      DecodedBlock &block = routine.blocks.emplace_back(DecodedBlock{stop});
      if (!stop.block)
        continue;
      for (const Instruction &instruction : *stop.block)
        addInstruction(instruction, block, routine);
      for (const BasicBlock *successor : successors(stop.block))
        block.targets.push_back(schedule.arrival.at(successor));
      if (options.claims && block.targets.size() > 1)
        block.branchClaim = options.claims->atBranch(*stop.block);
    }
    current = nullptr;
    return finished[&function] = &routine;
  }

  const Function &kernel;
  const DataLayout &layout;
  const InterpreterOptions &options;
  SimulatedMemory &memory;
  Code code;
  std::vector<Scalar> constants;
  DenseMap<const Value *, RegisterRange> slots;
  DenseMap<const GlobalVariable *, uint64_t> addresses;
  /// Null while the function is being prepared.
  DenseMap<const Function *, const DecodedFunction *> finished;
  const Instruction *current = nullptr;
  std::optional<Diagnostic> refusal;
};

} // namespace

RegisterRange DecodedFunction::addRegisters(Type &type) {
  const unsigned first = widths.size();
  if (type.isStructTy())
    for (Type *field : type.subtypes())
      addRegisters(*field);
  else if (type.isArrayTy())
    for (uint64_t index = 0; index < type.getArrayNumElements(); ++index)
      addRegisters(*type.getArrayElementType());
  else
    widths.resize(first + scalarCount(type), scalarWidth(type));
  return {first, unsigned(widths.size() - first)};
}

Expected<Code> prepare(const Function &kernel, const InterpreterOptions &options,
                       SimulatedMemory &memory) {
  return Preparer(kernel, options, memory).run();
}

std::string nameOf(const Value &value) {
  std::string name;
  raw_string_ostream out(name);
  value.printAsOperand(out, /*PrintType=*/false);
  return name;
}

} // namespace lanewise::interp
