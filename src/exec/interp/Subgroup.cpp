#include "exec/interp/Subgroup.h"

#include "ir/Traps.h"
#include "support/Assert.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

unsigned successorIndex(const Instruction &terminator, const APInt &condition) {
  const auto *choice = dyn_cast<SwitchInst>(&terminator);
  if (!choice)
    return condition.isOne() ? 0 : 1;
  for (const auto &option : choice->cases())
    if (option.getCaseValue()->getValue() == condition)
      return option.getSuccessorIndex();
  return 0;
}

bool isPoll(const DecodedInstruction &decoded) {
  const Instruction &instruction = decoded.instruction();
  return decoded.result.size != 0 && !instruction.use_empty() &&
         (instruction.isAtomic() || instruction.isVolatile() ||
          (decoded.image &&
           (decoded.builtin->id == BuiltinId::ImageAtomic || decoded.image->operation.coherent)));
}

} // namespace

SourceLocation locationOf(const DecodedInstruction &decoded) {
  if (const auto *argument = dyn_cast<Argument>(decoded.value))
    return lanewise::locationOf(*argument->getParent());
  return lanewise::locationOf(decoded.instruction());
}

Subgroup::Subgroup(LaunchContext &context, unsigned id)
    : context(context), id(id),
      size(std::min<uint64_t>(context.options.subgroupSize, volume(context.local) - item(0))),
      registers(context.code.routines.size()) {}

Size3 Subgroup::localId(unsigned lane) const {
  const Size3 &local = context.local;
  return {item(lane) % local[0], item(lane) / local[0] % local[1],
          item(lane) / local[0] / local[1]};
}

Size3 Subgroup::globalId(unsigned lane) const {
  Size3 result = localId(lane);
  for (auto [axis, value] : enumerate(result))
    value += context.range.offset[axis] + context.group[axis] * (*context.range.local)[axis];
  return result;
}

std::string Subgroup::itemName(const Size3 &globalId) const {
  const auto ids = ArrayRef(globalId).take_front(context.range.dimensions);
  const std::string text = join(map_range(ids, [](uint64_t value) { return utostr(value); }), ",");
  return "work-item " + (ids.size() > 1 ? "(" + text + ")" : text);
}

Error Subgroup::fault(const DecodedInstruction &decoded, unsigned lane, const Twine &text) const {
  return errorAt(locationOf(decoded), itemName(globalId(lane)) + " " + text);
}

Error Subgroup::failAssertion(const DecodedInstruction &decoded) const {
  Error errors = Error::success();
  for (const unsigned lane : active())
    errors = joinErrors(std::move(errors),
                        errorForTrap(decoded.instruction(), context.group, localId(lane)));
  return errors;
}

DynamicInstance Subgroup::instanceOf(const CallStack &stack) {
  DynamicInstance result;
  for (const CallFrame &frame : stack) {
    if (&frame != &stack.back())
      result.append({frame.stop, frame.position});
    for (const unsigned cycle : frame.block().cycles)
      result.push_back(frame.iterations[cycle]);
  }
  return result;
}

Error Subgroup::start() {
  blocksRun = 0;
  exited = {};
  isOutOfStep = false;
  masks.assign(size, {});
  polls = {};
  Error error = call(context.code.routines.front(), {maxUIntN(size)},
                     [&](unsigned index, unsigned) { return Datum(context.arguments[index]); });
  strands.push_back({std::exchange(frames, {})});
  return error;
}

Error Subgroup::call(const DecodedFunction &routine, LaneSet lanes,
                     function_ref<Datum(unsigned, unsigned)> argument) {
  CallFrame frame{&routine, lanes};
  frame.waiting.resize(routine.blocks.size());
  frame.iterations.resize(routine.blocks.size());
  frame.cameFrom.resize(size);
  registers[routine.index].resize(size_t(size) * routine.registers);
  for (auto [index, decoded] : enumerate(routine.arguments)) {
    for (const unsigned lane : lanes) {
      const OutDatum parameter = write(frame, decoded.result, lane);
      copy(argument(index, lane), parameter.begin());
      if (decoded.address == 0)
        continue;
      const Scalar source = std::exchange(parameter[0], Scalar(64, decoded.address));
      Type *type = cast<Argument>(decoded.value)->getParamByValType();
      const uint64_t bytes = context.layout.getTypeAllocSize(type);
      context.memory.renew(decoded.address, item(lane));
      if (Error error = context.memory.copy(parameter[0], source, item(lane), bytes))
        return fault(decoded, lane, toString(std::move(error)));
      if (context.races && !frames.empty())
        noteAccesses(frames.back().current(), lane,
                     Access{AccessKind::Load, GenericSpace, source.number(), bytes, bytes});
    }
  }
  frames.push_back(std::move(frame));
  if (context.options.counts)
    countBlock();
  instanceNumber.reset();
  for (const DecodedInstruction &decoded : routine.arguments)
    if (Error error = checkDefinition(decoded))
      return error;
  return Error::success();
}

Error Subgroup::runInstruction(const DecodedInstruction &decoded) {
  for (const DecodedOperand &operand : decoded.operands)
    if (Error error = checkUse(decoded, operand, active()))
      return error;
  if (decoded.instruction().isTerminator())
    return runTerminator(decoded);
  if (decoded.callee)
    return call(*decoded.callee, active(),
                [&](unsigned index, unsigned lane) { return operandOf(decoded, index, lane); });

  if (decoded.builtin && (decoded.builtin->convergence == Scope::WorkGroup ||
                          decoded.builtin->id == BuiltinId::NamedBarrier))
    return runBarrier(decoded);
  if (decoded.builtin && decoded.builtin->id == BuiltinId::WarpMask)
    return runWarpMask(decoded);
  if (decoded.builtin && decoded.builtin->convergence == Scope::Subgroup) {
    const bool usesMasks = std::exchange(isMasked, false);
    if (usesMasks && !hasWholeMasks()) {
      suspend(Wait::WarpOperation);
      return Error::success();
    }
    if (context.races && decoded.builtin->id == BuiltinId::SubGroupBarrier)
      noteSubgroupBarrier(active(), usesMasks, [&](unsigned lane) {
        return operandOf(decoded, 0, lane).front().number();
      });
  }
  if (decoded.builtin && decoded.builtin->kind == BuiltinKind::Subgroup) {
    runCollective(decoded);
    return finishInstruction();
  }
  if (assertionOf(decoded.instruction()))
    return failAssertion(decoded);
  SmallVector<Datum, 4> operands(decoded.operands.size());
  for (const unsigned lane : active()) {
    for (unsigned index = 0; index < operands.size(); ++index)
      operands[index] = operandOf(decoded, index, lane);
    if (Error error = runLane(decoded, lane, operands, resultOf(decoded, lane)))
      return fault(decoded, lane, toString(std::move(error)));
    if (isPoll(decoded))
      polls.note(lane, operands.front().front().number(), resultOf(decoded, lane).front().bits);
    if (context.races)
      noteEffects(decoded, lane);
  }
  if (context.options.counts)
    countAccesses(decoded);
  return finishInstruction();
}

Error Subgroup::finishInstruction() {
  const DecodedInstruction &decoded = frames.back().current();
  ++frames.back().position;
  if (Error error = checkPromises(decoded))
    return error;
  return checkDefinition(decoded);
}

Error Subgroup::runTerminator(const DecodedInstruction &decoded) {
  CallFrame &frame = frames.back();
  const Instruction &terminator = decoded.instruction();
  if (isa<ReturnInst>(terminator)) {
    if (frames.size() == 1)
      exited.mask |= frame.active.mask;
    if (frames.size() > 1 && !decoded.operands.empty()) {
      const CallFrame &caller = frames[frames.size() - 2];
      for (const unsigned lane : frame.active)
        copy(operandOf(decoded, 0, lane), write(caller, caller.current().result, lane).begin());
    }
    return enterNextBlock();
  }
  if (isa<UnreachableInst>(terminator))
    return fault(decoded, *frame.active, "reaches code that is marked unreachable");
  if (!isa<BranchInst, SwitchInst>(terminator))
    return fault(decoded, *frame.active,
                 Twine("runs '") + terminator.getOpcodeName() + "', which is not supported");

  const DecodedBlock &block = frame.block();
  SmallVector<Scalar, 16> targets(block.branchClaim == Scope::None ? 0 : size);
  SmallSet<unsigned, 2> taken;
  for (const unsigned lane : frame.active) {
    unsigned successor = 0;
    if (decoded.operands.size() > 1) {
      const Scalar &condition = operandOf(decoded, 0, lane).front();
      if (!condition.isDefined())
        return fault(decoded, lane, "branches on a value that is poison or uninitialized");
      successor = successorIndex(terminator, condition.bits);
    }
    LANEWISE_ASSERT(block.targets[successor] > frame.stop, "lanes wait only at later stops");
    frame.waiting[block.targets[successor]].insert(lane);
    frame.cameFrom[lane] = block.block;
    taken.insert(block.targets[successor]);
    if (!targets.empty())
      targets[lane] = Scalar(32, block.targets[successor]);
  }
  if (context.options.counts && decoded.operands.size() > 1)
    countBranch(decoded, taken.size() > 1);
  if (Error error = checkBranch(decoded, targets))
    return error;
  if (++blocksRun == context.options.blockLimit)
    return fault(decoded, *frame.active, "is still running after " + Twine(blocksRun) + " blocks");
  return enterNextBlock();
}

/// Moves to the first stop at which a lane waits. If there is none, the function returns.
Error Subgroup::enterNextBlock() {
  CallFrame &frame = frames.back();
  instanceNumber.reset();
  for (unsigned stop = frame.stop + 1; stop < frame.waiting.size(); ++stop) {
    if (frame.waiting[stop].empty()) {
      frame.iterations[stop] = 0;
      continue;
    }
    frame.active = std::exchange(frame.waiting[stop], {});
    frame.stop = stop;
    frame.position = 0;
    const bool repeats = !frame.block().block;
    if (repeats) {
      ++frame.iterations[stop];
      frame.stop = frame.block().header;
    }
    if (context.options.counts)
      countBlock();
    Error error = runPhis();
    if (!error && repeats && polls.endsTurn())
      suspend(Wait::Turn);
    return error;
  }
  frames.pop_back();
  if (frames.empty())
    return Error::success();
  return active().empty() ? enterNextBlock() : finishInstruction();
}

/// Phis execute in parallel: all read their operands before any writes its result.
Error Subgroup::runPhis() {
  const CallFrame &frame = frames.back();
  const std::vector<DecodedInstruction> &phis = frame.block().phis;
  SmallVector<Scalar, 16> values;
  for (LaneSet rest = frame.active; !phis.empty() && !rest.empty();) {
    const BasicBlock *from = frame.cameFrom[*rest];
    LaneSet edge;
    for (const unsigned lane : rest)
      if (frame.cameFrom[lane] == from)
        edge.insert(lane);
    rest.mask &= ~edge.mask;

    values.clear();
    for (const DecodedInstruction &phi : phis) {
      const DecodedOperand &operand =
          phi.operands[cast<PHINode>(phi.value)->getBasicBlockIndex(from)];
      if (Error error = checkUse(phi, operand, edge))
        return error;
      for (const unsigned lane : edge)
        append_range(values, read(frame, operand.slot, lane));
    }
    Scalar *next = values.begin();
    for (const DecodedInstruction &phi : phis)
      for (const unsigned lane : edge)
        for (Scalar &scalar : resultOf(phi, lane))
          scalar = std::move(*next++);
  }
  for (const DecodedInstruction &phi : phis)
    if (Error error = checkDefinition(phi))
      return error;
  return Error::success();
}

} // namespace lanewise::interp
