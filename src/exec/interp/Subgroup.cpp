#include "exec/interp/Subgroup.h"

#include "ir/Traps.h"
#include "support/Assert.h"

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
      registers(context.code.routines.size()) {
  const Size3 &local = context.local;
  localIds.reserve(size);
  for (unsigned lane = 0; lane < size; ++lane)
    localIds.push_back({item(lane) % local[0], item(lane) / local[0] % local[1],
                        item(lane) / local[0] / local[1]});
}

void Subgroup::write(const CallFrame &frame, RegisterRange slot, unsigned lane, Datum value) {
  for (unsigned part = 0; part < slot.size; ++part)
    fileOf(frame).set(slot.first + part, lane, value[part]);
}

void Subgroup::assign(const CallFrame &frame, RegisterRange slot, LaneSet lanes,
                      const LaneValues &values) {
  for (unsigned part = 0; part < slot.size; ++part)
    fileOf(frame).copy(slot.first + part, lanes, values.file, values.first + part);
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
  Error error = call(context.code.routines.front(), {maxUIntN(size)}, nullptr);
  strands.push_back({std::exchange(frames, {})});
  return error;
}

/// Points a byval parameter at a private copy of what it points to.
Error Subgroup::copyByValue(const CallFrame &frame, const DecodedInstruction &parameter) {
  const uint64_t bytes =
      context.layout.getTypeAllocSize(cast<Argument>(parameter.value)->getParamByValType());
  const Scalar copy(64, parameter.address);
  for (const unsigned lane : frame.active) {
    const Scalar source = read(frame, parameter.result).at(lane);
    write(frame, parameter.result, lane, copy);
    context.memory.renew(parameter.address, item(lane));
    if (Error error = context.memory.copy(copy, source, item(lane), bytes))
      return fault(parameter, lane, toString(std::move(error)));
    if (context.races && !frames.empty())
      noteAccesses(frames.back().current(), lane,
                   Access{AccessKind::Load, GenericSpace, source.number(), bytes, bytes});
  }
  return Error::success();
}

Error Subgroup::call(const DecodedFunction &routine, LaneSet lanes,
                     const DecodedInstruction *site) {
  CallFrame frame{&routine, lanes};
  frame.waiting.resize(routine.blocks.size());
  frame.iterations.resize(routine.blocks.size());
  frame.cameFrom.resize(size);
  RegisterFile &file = fileOf(frame);
  if (file.empty())
    file = {routine.widths, size};
  for (auto [index, parameter] : enumerate(routine.arguments)) {
    if (site)
      assign(frame, parameter.result, lanes, operandOf(*site, index));
    else
      for (auto [part, value] : enumerate(context.arguments[index]))
        file.fill(parameter.result.first + part, lanes, value);
    if (parameter.address != 0)
      if (Error error = copyByValue(frame, parameter))
        return error;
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
  if (context.options.claims)
    for (const DecodedOperand &operand : decoded.operands)
      if (Error error = checkUse(decoded, operand, active()))
        return error;
  if (takeShortcut(decoded))
    return finishInstruction();
  if (decoded.instruction().isTerminator())
    return runTerminator(decoded);
  if (decoded.callee)
    return call(*decoded.callee, active(), &decoded);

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
        return operandOf(decoded, 0).at(lane).number() | spacesFencedBefore(decoded.instruction());
      });
  }
  if (decoded.builtin && decoded.builtin->kind == BuiltinKind::Subgroup) {
    runCollective(decoded);
    return finishInstruction();
  }
  if (assertionOf(decoded.instruction()))
    return failAssertion(decoded);
  return runLaneByLane(decoded);
}

Error Subgroup::runLaneByLane(const DecodedInstruction &decoded) {
  size_t count = decoded.result.size;
  for (const DecodedOperand &operand : decoded.operands)
    count += operand.slot.size;
  // One lane's result, and then its operands.
  SmallVector<Scalar, 8> scalars(count);
  const OutDatum result = OutDatum(scalars).take_front(decoded.result.size);
  for (auto [part, scalar] : enumerate(result))
    scalar = Scalar(fileOf(frames.back()).width(decoded.result.first + part), 0);
  SmallVector<Datum, 4> operands(decoded.operands.size());
  const bool isPolled = isPoll(decoded);
  for (const unsigned lane : active()) {
    Scalar *next = result.end();
    for (unsigned index = 0; index < operands.size(); ++index) {
      const LaneValues values = operandOf(decoded, index);
      operands[index] = {next, values.size};
      for (unsigned part = 0; part < values.size; ++part)
        *next++ = values.at(lane, part);
    }
    if (Error error = runLane(decoded, lane, operands, result))
      return fault(decoded, lane, toString(std::move(error)));
    write(frames.back(), decoded.result, lane, result);
    if (isPolled)
      polls.note(lane, operands.front().front().number(), result.front().bits);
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
  if (decoded.alwaysUniform || decoded.noDivergenceSource)
    if (Error error = checkPromises(decoded))
      return error;
  return context.options.claims ? checkDefinition(decoded) : Error::success();
}

Error Subgroup::runTerminator(const DecodedInstruction &decoded) {
  CallFrame &frame = frames.back();
  const Instruction &terminator = decoded.instruction();
  if (isa<ReturnInst>(terminator)) {
    if (frames.size() == 1)
      exited.mask |= frame.active.mask;
    if (frames.size() > 1 && !decoded.operands.empty()) {
      const CallFrame &caller = frames[frames.size() - 2];
      assign(caller, caller.current().result, frame.active, operandOf(decoded, 0));
    }
    return enterNextBlock();
  }
  if (isa<UnreachableInst>(terminator))
    return fault(decoded, *frame.active, "reaches code that is marked unreachable");
  if (!isa<BranchInst, SwitchInst>(terminator))
    return fault(decoded, *frame.active,
                 Twine("runs '") + terminator.getOpcodeName() + "', which is not supported");
  return runBranch(decoded);
}

Error Subgroup::runBranch(const DecodedInstruction &decoded) {
  CallFrame &frame = frames.back();
  const DecodedBlock &block = frame.block();
  const bool isConditional = decoded.operands.size() > 1;
  SmallVector<LaneSet, 2> bySuccessor(block.targets.size());
  if (!isConditional) {
    bySuccessor[0] = frame.active;
  } else if (const LaneValues conditions = operandOf(decoded, 0);
             isa<BranchInst>(decoded.value) && conditions.isPlain(frame.active)) {
    uint64_t taken = 0;
    for (const unsigned lane : frame.active)
      taken |= conditions.words()[lane] << lane;
    bySuccessor = {{taken}, {frame.active.mask & ~taken}};
  } else {
    for (const unsigned lane : frame.active) {
      const Scalar condition = conditions.at(lane);
      if (!condition.isDefined())
        return fault(decoded, lane, "branches on a value that is poison or uninitialized");
      bySuccessor[successorIndex(decoded.instruction(), condition.bits)].insert(lane);
    }
  }
  for (auto [target, lanes] : zip(block.targets, bySuccessor)) {
    LANEWISE_ASSERT(target > frame.stop, "lanes wait only at later stops");
    frame.waiting[target].mask |= lanes.mask;
  }
  for (const unsigned lane : frame.active)
    frame.cameFrom[lane] = block.block;
  if (context.options.counts && isConditional)
    countBranch(decoded, bySuccessor);
  if (block.branchClaim != Scope::None)
    if (Error error = checkBranch(decoded, bySuccessor))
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
  for (LaneSet rest = frame.active; !phis.empty() && !rest.empty();) {
    const BasicBlock *from = frame.cameFrom[*rest];
    LaneSet edge;
    for (const unsigned lane : rest)
      if (frame.cameFrom[lane] == from)
        edge.insert(lane);
    rest.mask &= ~edge.mask;

    for (const DecodedInstruction &phi : phis) {
      const DecodedOperand &operand =
          phi.operands[cast<PHINode>(phi.value)->getBasicBlockIndex(from)];
      if (Error error = checkUse(phi, operand, edge))
        return error;
      assign(frame, phi.staging, edge, read(frame, operand.slot));
    }
    for (const DecodedInstruction &phi : phis)
      assign(frame, phi.result, edge, read(frame, phi.staging));
  }
  for (const DecodedInstruction &phi : phis)
    if (Error error = checkDefinition(phi))
      return error;
  return Error::success();
}

} // namespace lanewise::interp
