// Replaces `asm` statements of PTX by IR. Each is translated into a function of its own, which is
// then inlined, so one that fails halfway leaves nothing behind.
#include "import/Passes.h"
#include "import/PtxEmitter.h"
#include "ir/KernelIR.h"
#include "ir/Verifier.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

constexpr uint64_t mostRegistersInRange = 4096;

class Translator {
public:
  Translator(CallInst &call, Function &function)
      : call(call), assembly(*cast<InlineAsm>(call.getCalledOperand())), function(function),
        builder(BasicBlock::Create(function.getContext(), "", &function)), scopes(1) {}

  Error translate() {
    if (Error error = bindOperands())
      return error;
    const std::string text = substituteConstants();
    Expected<Statement> statements = parse(text);
    if (!statements)
      return statements.takeError();
    // An empty statement with a `memory` clobber is a barrier to the compiler.
    if (statements->body.empty() && assembly.getConstraintString().contains("~{memory}"))
      builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    if (Error error = emitBlock(*statements))
      return error;
    returnOutputs();
    removeUnreachableBlocks(function);
    DominatorTree dominators(function);
    PromoteMemToReg(registers, dominators);
    return Error::success();
  }

private:
  AllocaInst *newRegister(Type *type) {
    IRBuilder<> entry(&function.getEntryBlock(), function.getEntryBlock().begin());
    registers.push_back(entry.CreateAlloca(type));
    entry.CreateStore(Constant::getNullValue(type), registers.back());
    return registers.back();
  }

  /// Makes a register of each operand. The outputs come first, and an input may be tied to one.
  Error bindOperands() {
    auto *results = dyn_cast<StructType>(call.getType());
    unsigned argument = 0;
    for (const InlineAsm::ConstraintInfo &constraint : assembly.ParseConstraints()) {
      if (constraint.Type == InlineAsm::isClobber)
        continue;
      const size_t number = registers.size();
      const bool isOutput = constraint.Type == InlineAsm::isOutput;
      Type *type = constraint.isIndirect ? nullptr
                   : !isOutput           ? call.getArgOperand(argument)->getType()
                   : results             ? results->getElementType(number)
                                         : call.getType();
      if (!type || !type->isSingleValueType())
        return createStringError("an operand of inline PTX must be a register or a constant");
      AllocaInst *variable = newRegister(type);
      scopes[0]["$" + utostr(number)] = variable;
      if (isOutput) {
        ++outputCount;
        continue;
      }
      if (const auto *constant = dyn_cast<ConstantInt>(call.getArgOperand(argument));
          constant && is_contained({"n", "i"}, constraint.Codes[0]))
        constants[number] = toString(constant->getValue(), 10, constant->getBitWidth() > 1);
      if (unsigned tied = 0; to_integer(constraint.Codes[0], tied))
        variable = registers[tied];
      builder.CreateStore(function.getArg(argument++), variable);
    }
    return Error::success();
  }

  /// Resolves LLVM's escapes: `$$` for a dollar sign, `${1:x}` for `$1`, and `${:uid}`.
  std::string substituteConstants() const {
    std::string text;
    StringRef rest = assembly.getAsmString();
    while (rest.contains('$')) {
      text += rest.take_front(rest.find('$'));
      rest = rest.split('$').second;
      const bool hasBraces = rest.consume_front("{");
      if (unsigned number = 0; !rest.consumeInteger(10, number))
        text += constants.contains(number) ? constants.at(number) : "$" + utostr(number);
      else if (hasBraces || rest.consume_front("$"))
        text += "_";
      if (hasBraces)
        rest = rest.split('}').second;
    }
    text += rest;
    // frontend/cuda/Percents.h explains this.
    std::ranges::replace(text, '`', '%');
    return text;
  }

  Error declare(const Statement &declaration) {
    const std::optional<DataType> type = typeNamed(declaration.text);
    if (!type)
      return createStringError("PTX registers of the type '." + declaration.text +
                               "' are not supported");
    for (const Operand &range : declaration.operands) {
      if (range.bits > mostRegistersInRange)
        return createStringError("the inline PTX declares too many registers");
      for (const uint64_t index : seq(std::max<uint64_t>(range.bits, 1)))
        scopes.back()[range.name.str() + (range.bits == 0 ? "" : utostr(index))] =
            newRegister(builder.getIntNTy(type->bits));
    }
    return Error::success();
  }

  Error emitLabel(const Statement &label) {
    auto *block = dyn_cast<BasicBlock>(scopes.back()[label.text]);
    if (!block || !block->empty() || block == builder.GetInsertBlock())
      return createStringError("the inline PTX defines '" + label.text + "' twice");
    block->moveAfter(builder.GetInsertBlock());
    builder.CreateBr(block);
    builder.SetInsertPoint(block);
    return Error::success();
  }

  Error emitInstruction(const Statement &instruction) {
    Emitter emitter(*builder.GetInsertBlock(), instruction, scopes);
    Error error = emitter.emit();
    builder.SetInsertPoint(emitter.GetInsertBlock());
    return error;
  }

  Error emitBlock(const Statement &block) {
    scopes.emplace_back();
    for (const Statement &statement : block.body)
      if (statement.kind == Statement::Label)
        scopes.back()[statement.text] = BasicBlock::Create(call.getContext(), "ptx", &function);
    for (const Statement &statement : block.body)
      if (Error error = statement.kind == Statement::Block         ? emitBlock(statement)
                        : statement.kind == Statement::Label       ? emitLabel(statement)
                        : statement.kind == Statement::Declaration ? declare(statement)
                                                                   : emitInstruction(statement))
        return error;
    scopes.pop_back();
    return Error::success();
  }

  void returnOutputs() {
    SmallVector<Value *> values;
    for (AllocaInst *output : ArrayRef(registers).take_front(outputCount))
      values.push_back(builder.CreateLoad(output->getAllocatedType(), output));
    if (values.size() > 1)
      builder.CreateAggregateRet(values.data(), values.size());
    else
      builder.CreateRet(values.empty() ? nullptr : values[0]);
  }

  CallInst &call;
  const InlineAsm &assembly;
  Function &function;
  IRBuilder<> builder;
  std::vector<Names> scopes;
  SmallVector<AllocaInst *> registers;
  size_t outputCount = 0;
  /// The text of each operand with the constraint `n`, by its number.
  DenseMap<unsigned, std::string> constants;
};

void expandStatement(CallInst &call) {
  Function *body = Function::Create(call.getFunctionType(), GlobalValue::InternalLinkage, "ptx",
                                    call.getModule());
  if (Error error = Translator(call, *body).translate()) {
    call.setMetadata(refusalMetadata, stringNode(call.getContext(), toString(std::move(error))));
  } else {
    call.setCalledFunction(body);
    call.setAttributes({});
    call.setMetadata("srcloc", nullptr);
    InlineFunctionInfo info;
    InlineFunction(call, info);
  }
  body->eraseFromParent();
}

/// The functions behind `__cvta_generic_to_shared` and its inverse.
void expandAddressConversion(CallInst &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || call.arg_size() != 1)
    return;
  IRBuilder<> builder(&call);
  Value *operand = call.getArgOperand(0);
  const auto converts = [&](StringRef name, Type *from, Type *to) {
    return callee->getName() == name && operand->getType() == from && call.getType() == to;
  };
  if (converts("__lanewise_shared_offset", builder.getPtrTy(), builder.getInt32Ty()))
    call.replaceAllUsesWith(sharedOffset(builder, operand));
  else if (converts("__lanewise_shared_pointer", builder.getInt32Ty(), builder.getPtrTy()))
    call.replaceAllUsesWith(sharedPointer(builder, operand));
  else
    return;
  call.eraseFromParent();
}

} // namespace
} // namespace lanewise::ptx

void lanewise::expandPtx(Module &module) {
  SmallVector<CallInst *> calls;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        calls.push_back(call);
  for (CallInst *call : calls)
    if (call->isInlineAsm())
      ptx::expandStatement(*call);
    else
      ptx::expandAddressConversion(*call);
}
