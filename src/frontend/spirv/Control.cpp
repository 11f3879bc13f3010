// Blocks, branches and calls. A call is inlined by translating the callee's body in place, so that
// a pointer argument keeps what is known about its variable or descriptor.
#include "frontend/spirv/Instructions.h"
#include "frontend/spirv/Memory.h"
#include "frontend/spirv/Module.h"
#include "frontend/spirv/Variables.h"

#include "ir/Hlsl.h"
#include "support/Assert.h"
#include "transform/ExitPaths.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using enum spv::Op;

namespace lanewise::spirv {
namespace {

constexpr size_t deepestCall = 128;

bool asksToFlatten(const Statement &statement) {
  return statement.op == OpSelectionMerge && statement.operands.size() > 1 &&
         (statement.operands[1] & uint32_t(spv::SelectionControlMask::Flatten)) != 0;
}

/// The state of one inlined copy of a function's body.
struct Activation {
  const FunctionOutline &routine;
  /// The block that returns branch to, and the phi of the returned values. Null for the entry
  /// point.
  BasicBlock *after = nullptr;
  PHINode *result = nullptr;
  std::unordered_map<Id, BasicBlock *> blocks = {};
  /// The blocks that a translated branch targets and that are still to be translated, by word
  /// offset. A block gets here only after a predecessor, so its dominators are always translated
  /// before it.
  std::map<uint32_t, Id> pending = {};
  /// One SPIR-V block may become several LLVM blocks. This maps the last of them to its label.
  DenseMap<BasicBlock *, Id> ends = DenseMap<BasicBlock *, Id>();
  std::vector<std::pair<PHINode *, const Statement *>> phis = {};
  /// Each loop's index in `Inliner::loops`, with the label of its merge block.
  std::vector<std::pair<size_t, Id>> merges = {};
  BasicBlock *start = nullptr;
};

class Inliner {
public:
  explicit Inliner(Decoder &in) : in(in), builder(in.builder) {}

  /// Returns the function's result, or null.
  Value *inlineFunction(const FunctionOutline &routine, ArrayRef<IdValue> arguments);
  /// Checks that each definition dominates its uses, and applies the source's loop structure.
  void finishFunction();

private:
  BasicBlock *blockOf(Id label);
  void translateBlock(Id label);
  void completePhis();
  Value *translateCall();
  Value *translateSwitch();
  Value *endInvocation();
  Value *returnFromEntry();
  Handled translateControl();

  struct StructuredLoop {
    BasicBlock *header;
    /// The loop's merge block, and the block after the inlined call that holds the loop. Each is
    /// null if nothing leads to it.
    BasicBlock *merge, *afterCall;
  };

  Decoder &in;
  IRBuilderBase &builder;
  Activation *activation = nullptr;
  std::vector<const FunctionOutline *> callStack;
  std::vector<StructuredLoop> loops;
};

Value *Inliner::inlineFunction(const FunctionOutline &routine, ArrayRef<IdValue> arguments) {
  const Statement *caller = in.current;
  const Statement call = in.at;
  const DebugLoc location = builder.getCurrentDebugLocation();
  Type *type = in.typeOf(routine.statement->type).ir;
  if (!in.require(!is_contained(callStack, &routine), "recursion is not supported") ||
      !in.require(callStack.size() < deepestCall,
                  "calls are nested past the limit of " + Twine(deepestCall)) ||
      !in.require(arguments.size() == routine.parameters.size(),
                  "the number of arguments is wrong"))
    return nullptr;
  std::unordered_map<Id, IdValue> values;
  for (const auto [parameter, argument] : zip(routine.parameters, arguments)) {
    if (!in.require(argument.type->ir == in.typeOf(parameter->type).ir,
                    "an argument has the wrong type"))
      return nullptr;
    IdValue &value = values[parameter->result] = argument;
    value.isVolatile |= in.outline.isVolatile(parameter->result);
  }

  Activation own{routine};
  const SaveAndRestore outerValues(in.locals, &values);
  const SaveAndRestore outerActivation(activation, &own);
  // The outermost function returns from the function itself.
  if (!callStack.empty()) {
    own.after = BasicBlock::Create(in.context, "", in.root.function);
    if (!type->isVoidTy())
      own.result = PHINode::Create(type, 1, "", own.after);
  }
  callStack.push_back(&routine);
  builder.CreateBr(blockOf(routine.firstLabel));
  while (!own.pending.empty() && !in.hasFailed())
    translateBlock(own.pending.extract(own.pending.begin()).mapped());
  completePhis();
  for (const auto &[loop, label] : own.merges)
    loops[loop].merge = own.blocks[label];
  LANEWISE_ASSERT(callStack.back() == &routine,
                  "inlined calls end in the reverse order of their starts");
  callStack.pop_back();

  in.current = caller;
  in.at = call;
  if (own.after) {
    own.after->moveAfter(&in.root.function->back());
    builder.SetInsertPoint(own.after);
    builder.SetCurrentDebugLocation(location);
  }
  if (own.result)
    own.result->setDebugLoc(location);
  return own.result;
}

BasicBlock *Inliner::blockOf(Id label) {
  BasicBlock *&block = activation->blocks[label];
  if (block)
    return block;
  const auto found = activation->routine.blocks.find(label);
  if (in.require(found != activation->routine.blocks.end(),
                 "%" + Twine(label) + " is not a block of this function"))
    activation->pending[found->second.front().offset] = label;
  return block = BasicBlock::Create(in.context, in.outline.nameOf(label), in.root.function);
}

void Inliner::translateBlock(Id label) {
  BasicBlock *block = activation->start = activation->blocks[label];
  if (block != &in.root.function->back())
    block->moveAfter(&in.root.function->back());
  builder.SetInsertPoint(block);
  bool isFlattened = false;
  for (const Statement &statement : activation->routine.blocks.at(label)) {
    isFlattened |= in.outline.isFromHlsl && asksToFlatten(statement);
    if (!in.begin(statement))
      return;
    if (const Handled result = translateControl())
      in.finish(*result);
    else
      translateInstruction(in);
    if (in.hasFailed())
      return;
    if (Instruction *branch = builder.GetInsertBlock()->getTerminator()) {
      if (isFlattened)
        branch->setMetadata(flattenMetadata, MDNode::get(in.context, {}));
      activation->ends[builder.GetInsertBlock()] = label;
      return;
    }
  }
  // A terminator that the reader does not know, such as OpAbortKHR, has no successors to follow.
  if (in.built.empty() || !isBuiltinCall(*in.built.back(), BuiltinId::StageEffect))
    in.fail("its block ends without a branch");
  else
    returnFromEntry();
}

void Inliner::completePhis() {
  for (const auto &[phi, statement] : activation->phis) {
    in.current = statement;
    in.at = *statement;
    std::unordered_map<Id, size_t> positions;
    for (size_t index = 0; index + 1 < in.operandCount(); index += 2)
      positions[in.word(index + 1)] = index;
    SmallDenseMap<BasicBlock *, Value *> values;
    for (BasicBlock *from : predecessors(phi->getParent())) {
      const Id label = activation->ends.lookup(from);
      if (!in.charge(1) ||
          !in.require(positions.contains(label), "it has no value for the block %" + Twine(label)))
        return;
      builder.SetInsertPoint(from->getTerminator());
      Value *&value = values[from];
      if (!value)
        value = in.operand(positions[label], phi->getType());
      phi->addIncoming(value, from);
    }
  }
}

Value *Inliner::translateCall() {
  const auto found = in.outline.functions.find(in.word(0));
  if (!in.require(found != in.outline.functions.end(),
                  "%" + Twine(in.word(0)) + " is not a function"))
    return nullptr;
  const FunctionOutline &routine = found->second;
  SmallVector<IdValue> arguments;
  for (size_t index = 1; index < in.operandCount(); ++index)
    arguments.push_back(in.item(index));
  if (routine.blocks.empty()) {
    Words linkage =
        in.outline.decoration(in.word(0), spv::Decoration::LinkageAttributes).value_or(Words());
    const std::string name = consumeText(linkage);
    const auto values = map_to_vector(arguments, [](const IdValue &each) { return each.ir; });
    const auto types = map_to_vector(values, [](Value *each) { return each->getType(); });
    if (!in.require(!name.empty() && !name.starts_with("llvm.") && !name.starts_with("lw."),
                    "the function has no body, and is not imported"))
      return nullptr;
    return builder.CreateCall(
        in.module.getOrInsertFunction(name, FunctionType::get(in.resultType(), types, false)),
        values);
  }
  for (auto [parameter, argument] : zip(routine.parameters, arguments))
    if (argument.pointee && argument.ir->getType()->isPointerTy() &&
        in.outline.hasLiteral(parameter->result, spv::Decoration::FuncParamAttr,
                              uint32_t(spv::FunctionParameterAttribute::ByVal))) {
      AllocaInst *copy = allocate(in, *parameter, *argument.pointee);
      builder.CreateMemCpy(copy, copy->getAlign(), argument.ir, Align(), argument.pointee->size);
      argument.ir = builder.CreateAddrSpaceCast(copy, argument.ir->getType());
    }
  if (!in.charge(routine.parameters.size()))
    return nullptr;
  in.lines.enter(routine, builder.getCurrentDebugLocation());
  Value *result = inlineFunction(routine, arguments);
  in.lines.leave();
  in.require(result || in.resultType()->isVoidTy(), "the function returns no value");
  return result;
}

Value *Inliner::translateSwitch() {
  Value *selector = in.operand(0, Numbers::Integers, builder.getInt32Ty());
  const unsigned width = selector->getType()->getScalarSizeInBits();
  const size_t words = width == 64 ? 2 : 1;
  SwitchInst *branch = builder.CreateSwitch(selector, blockOf(in.word(1)));
  SmallPtrSet<ConstantInt *, 8> seen;
  for (size_t index = 2; index < in.operandCount() && in.charge(1); index += words + 1) {
    const uint64_t bits = in.word(index) | (words == 2 ? uint64_t(in.word(index + 1)) << 32 : 0);
    ConstantInt *number = builder.getInt(APInt(width, bits, false, /*implicitTrunc=*/true));
    in.require(seen.insert(number).second, "it has a case twice");
    branch->addCase(number, blockOf(in.word(index + words)));
  }
  return nullptr;
}

Value *Inliner::endInvocation() {
  if (in.at.op == OpKill || in.at.op == OpTerminateInvocation)
    in.call(BuiltinId::Discard);
  else
    in.opaqueStatement();
  return returnFromEntry();
}

Value *Inliner::returnFromEntry() {
  Type *type = in.root.function->getReturnType();
  builder.Insert(
      ReturnInst::Create(in.context, type->isVoidTy() ? nullptr : UndefValue::get(type)));
  return nullptr;
}

Handled Inliner::translateControl() {
  switch (in.at.op) {
  case OpNop:
  case OpLabel:
  case OpLine:
  case OpNoLine:
  case OpSelectionMerge:
  case OpLifetimeStart:
  case OpLifetimeStop:
  case OpAssumeTrueKHR:
    return nullptr;
  case OpLoopMerge:
    activation->merges.emplace_back(loops.size(), in.word(0));
    loops.push_back({activation->start, nullptr, activation->after});
    return nullptr;
  case OpPhi: {
    if (!in.require(!in.resultType()->isVoidTy() && builder.GetInsertBlock() == activation->start,
                    "it is void, or not at the start of its block"))
      return nullptr;
    const IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(activation->start, activation->start->getFirstNonPHIIt());
    return activation->phis.emplace_back(builder.CreatePHI(in.resultType(), 2), in.current).first;
  }
  case OpBranch:
    return builder.CreateBr(blockOf(in.word(0)));
  case OpBranchConditional: {
    Value *condition = in.operand(0, builder.getInt1Ty());
    BasicBlock *taken = blockOf(in.word(1));
    return builder.CreateCondBr(condition, taken, blockOf(in.word(2)));
  }
  case OpSwitch:
    return translateSwitch();
  case OpReturn:
  case OpReturnValue: {
    Type *type = in.typeOf(activation->routine.statement->type).ir;
    if (!in.require(type->isVoidTy() == (in.at.op == OpReturn),
                    "it does not fit the function's type"))
      return nullptr;
    Value *value = in.at.op == OpReturn ? nullptr : in.operand(0, type);
    if (!activation->after)
      return builder.Insert(ReturnInst::Create(in.context, value));
    if (value)
      activation->result->addIncoming(value, builder.GetInsertBlock());
    return builder.CreateBr(activation->after);
  }
  case OpUnreachable:
    return builder.CreateUnreachable();
  case OpKill:
  case OpTerminateInvocation:
  case OpIgnoreIntersectionKHR:
  case OpTerminateRayKHR:
  case OpEmitMeshTasksEXT:
    return endInvocation();
  case OpDemoteToHelperInvocation:
    return in.call(BuiltinId::Demote);
  case OpFunctionCall:
    return translateCall();
  default:
    return std::nullopt;
  }
}

void Inliner::finishFunction() {
  replaceKeptValues(in);
  if (in.hasFailed())
    return;
  Function &function = *in.root.function;
  const DominatorTree dominators(function);
  for (Instruction &instruction : instructions(function))
    for (Use &use : instruction.operands())
      if (const auto *definition = dyn_cast<Instruction>(use.get());
          definition && !dominators.dominates(definition, use)) {
        // This operand of an unknown instruction was a literal that equals an id.
        if (isBuiltinCall(instruction, BuiltinId::StageOperation) ||
            isBuiltinCall(instruction, BuiltinId::StageEffect)) {
          use.set(use->getType()->isSingleValueType() && !use->getType()->isTargetExtTy()
                      ? Constant::getNullValue(use->getType())
                      : UndefValue::get(use->getType()));
          continue;
        }
        const auto &statements = in.outline.binary->statements;
        const uint32_t offset = originOf(instruction).value_or(SpirvOrigin()).offset;
        in.current = &*partition_point(
            statements, [&](const Statement &statement) { return statement.offset < offset; });
        in.fail("it uses a value that is not defined on every path to it");
        return;
      }
  std::vector<SourceLoop> extents;
  for (const StructuredLoop &loop : loops)
    if (dominators.isReachableFromEntry(loop.header)) {
      extents.push_back({loop.header, {}});
      for (BasicBlock *end : {loop.merge, loop.afterCall})
        if (end && dominators.isReachableFromEntry(end))
          extents.back().ends.push_back(end);
    }
  EliminateUnreachableBlocks(function, nullptr, /*KeepOneInputPHIs=*/true);
  keepExitsInTheirIterations(function, extents);
}

} // namespace

void translateBody(Decoder &in, const FunctionOutline &routine, ArrayRef<IdValue> arguments) {
  Inliner inliner(in);
  inliner.inlineFunction(routine, arguments);
  if (!in.hasFailed())
    inliner.finishFunction();
}

} // namespace lanewise::spirv
