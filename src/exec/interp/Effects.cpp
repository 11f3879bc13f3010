// Executes, for one lane, the instructions that do not involve other lanes.
#include "exec/interp/Images.h"
#include "exec/interp/Subgroup.h"
#include "support/Printf.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

Error unsupported(const Twine &name) {
  return createStringError("runs '" + name + "', which the interpreter does not support");
}

PrintfOperand printfOperand(const Type &type, Datum value) {
  PrintfOperand operand;
  if (type.isFPOrFPVectorTy())
    operand.kind = PrintfOperand::Float;
  else if (type.isPtrOrPtrVectorTy())
    operand.kind = PrintfOperand::Pointer;
  for (const Scalar &part : value)
    operand.components.push_back(type.isFPOrFPVectorTy() ? fromReal(toReal(part), 64).number()
                                                         : part.number());
  return operand;
}

Error runService(BuiltinId service, SimulatedMemory &memory, DatumList in, OutDatum out) {
  if (service == BuiltinId::Clock) {
    out[0] = Scalar(64, std::chrono::steady_clock::now().time_since_epoch() /
                            std::chrono::nanoseconds(1));
    return Error::success();
  }
  if (!in[0][0].isDefined())
    return createStringError("passes a value that is poison or uninitialized to the heap");
  if (service == BuiltinId::Release)
    return memory.release(in[0][0].number());
  out[0] = Scalar(64, memory.allocate(in[0][0].number()));
  return Error::success();
}

} // namespace

std::optional<Scalar> atomicUpdate(AtomicRMWInst::BinOp operation, const Scalar &old,
                                   const Scalar &x) {
  const APInt zero(old.width(), 0);
  switch (operation) {
    // clang-format off
  case AtomicRMWInst::Xchg: return x;
  case AtomicRMWInst::Add: return old.bits + x.bits;
  case AtomicRMWInst::Sub: return old.bits - x.bits;
  case AtomicRMWInst::And: return old.bits & x.bits;
  case AtomicRMWInst::Nand: return ~(old.bits & x.bits);
  case AtomicRMWInst::Or: return old.bits | x.bits;
  case AtomicRMWInst::Xor: return old.bits ^ x.bits;
  case AtomicRMWInst::Max: return APIntOps::smax(old.bits, x.bits);
  case AtomicRMWInst::Min: return APIntOps::smin(old.bits, x.bits);
  case AtomicRMWInst::UMax: return APIntOps::umax(old.bits, x.bits);
  case AtomicRMWInst::UMin: return APIntOps::umin(old.bits, x.bits);
  case AtomicRMWInst::FAdd: return binary(Instruction::FAdd, old, x);
  case AtomicRMWInst::FSub: return binary(Instruction::FSub, old, x);
  case AtomicRMWInst::FMax: return combine(GroupOperation::FMax, true, old, x);
  case AtomicRMWInst::FMin: return combine(GroupOperation::FMin, true, old, x);
  case AtomicRMWInst::FMaximum: return maximum(toFloat(old), toFloat(x)).bitcastToAPInt();
  case AtomicRMWInst::FMinimum: return minimum(toFloat(old), toFloat(x)).bitcastToAPInt();
  case AtomicRMWInst::UIncWrap: return old.bits.uge(x.bits) ? zero : old.bits + 1;
  case AtomicRMWInst::UDecWrap: return old.bits.isZero() || old.bits.ugt(x.bits) ? x.bits : old.bits - 1;
  case AtomicRMWInst::USubCond: return old.bits.uge(x.bits) ? old.bits - x.bits : old.bits;
  case AtomicRMWInst::USubSat: return old.bits.usub_sat(x.bits);
  // clang-format on
  default:
    return std::nullopt;
  }
}

uint64_t Subgroup::query(BuiltinId builtin, unsigned lane, uint64_t dimension) const {
  const NDRange &range = context.range;
  const auto along = [&](const Size3 &values, uint64_t beyond) {
    return dimension < values.size() ? values[dimension] : beyond;
  };
  switch (builtin) {
    // clang-format off
  case BuiltinId::GlobalId: return along(globalId(lane), 0);
  case BuiltinId::LocalId: return along(localId(lane), 0);
  case BuiltinId::GroupId: return along(context.group, 0);
  case BuiltinId::GlobalSize: return along(range.global, 1);
  case BuiltinId::LocalSize: return along(context.local, 1);
  case BuiltinId::EnqueuedLocalSize: return along(*range.local, 1);
  case BuiltinId::NumGroups: return divideCeil(along(range.global, 1), along(*range.local, 1));
  case BuiltinId::GlobalOffset: return along(range.offset, 0);
  case BuiltinId::WorkDim: return range.dimensions;
  case BuiltinId::SubGroupLocalId: return lane;
  case BuiltinId::SubGroupId: return id;
  case BuiltinId::SubGroupSize: return size;
  case BuiltinId::MaxSubGroupSize: return context.options.subgroupSize;
  case BuiltinId::NumSubGroups: return context.subgroupCount();
  case BuiltinId::EnqueuedNumSubGroups: return divideCeil(volume(*range.local), context.options.subgroupSize);
  // clang-format on
  default:
    llvm_unreachable("not a query");
  }
}

Error Subgroup::runPrintf(const CallInst &call, unsigned lane, DatumList in, OutDatum out) {
  Error errors = Error::success();
  const auto stringAt = [&](uint64_t address) {
    std::string text;
    errors =
        joinErrors(std::move(errors), context.memory.stringAt(address, item(lane)).moveInto(text));
    return text;
  };
  SmallVector<PrintfOperand> operands;
  for (auto [argument, value] : drop_begin(zip(call.args(), in)))
    operands.push_back(printfOperand(*argument->getType(), value));
  const uint64_t format = in[0][0].number();
  const std::optional<std::string> text =
      format == 0 ? std::nullopt : formatPrintf(stringAt(format), operands, stringAt);
  if (errors)
    return errors;
  (context.options.output ? *context.options.output : outs()) << text.value_or("");
  out[0] = Scalar(32, text ? 0 : -1);
  return Error::success();
}

Error Subgroup::runAtomic(const Instruction &atomic, unsigned lane, DatumList in, OutDatum out) {
  Type &type = *atomic.getOperand(1)->getType();
  const OutDatum old = out.take_front(in[1].size());
  if (Error error = context.memory.load(in[0][0], item(lane), type, old))
    return error;
  SmallVector<Scalar, 1> next;
  if (const auto *update = dyn_cast<AtomicRMWInst>(&atomic)) {
    for (auto [before, operand] : zip(old, in[1])) {
      std::optional<Scalar> after = atomicUpdate(update->getOperation(), before, operand);
      if (!after)
        return unsupported("atomicrmw " + AtomicRMWInst::getOperationName(update->getOperation()));
      if (update->getOperation() != AtomicRMWInst::Xchg)
        after->dependOn(before).dependOn(operand);
      next.push_back(*after);
    }
  } else {
    out[1] = Scalar(1, old[0].bits == in[1][0].bits).dependOn(old[0]).dependOn(in[1][0]);
    next.push_back(out[1].bits.isOne() ? in[2][0] : old[0]);
  }
  return context.memory.store(in[0][0], item(lane), type, next);
}

Error Subgroup::runIntrinsic(const CallInst &call, unsigned lane, DatumList in, OutDatum out) {
  SimulatedMemory &memory = context.memory;
  if (isa<MemTransferInst, MemSetInst>(call)) {
    if (!in[2][0].isDefined())
      return createStringError("writes a number of bytes that is poison or uninitialized");
    return isa<MemSetInst>(call) ? memory.fill(in[0][0], item(lane), in[1][0], in[2][0].number())
                                 : memory.copy(in[0][0], in[1][0], item(lane), in[2][0].number());
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    if (in.back()[0].isDefined())
      memory.renew(in.back()[0].number(), item(lane));
    return Error::success();
  case Intrinsic::assume:
    return in[0][0].bits.isOne() ? Error::success() : createStringError("breaks an assumption");
  case Intrinsic::trap:
  case Intrinsic::debugtrap:
  case Intrinsic::ubsantrap:
    return createStringError("traps");
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::fake_use:
  case Intrinsic::prefetch:
  case Intrinsic::sideeffect:
  case Intrinsic::var_annotation:
    return Error::success();
  default:
    return evaluateIntrinsic(call, in, out) ? Error::success()
                                            : unsupported(call.getCalledFunction()->getName());
  }
}

/// Lanes and subgroups take turns, so memory is always in order and a fence has nothing to do.
Error Subgroup::runLane(const DecodedInstruction &decoded, unsigned lane, DatumList in,
                        OutDatum out) {
  const Instruction &instruction = decoded.instruction();
  Type &type = *instruction.getType();
  if (const Builtin *builtin = decoded.builtin) {
    if (builtin->kind == BuiltinKind::Output)
      return runPrintf(cast<CallInst>(instruction), lane, in, out);
    if (builtin->kind == BuiltinKind::Service)
      return runService(builtin->id, context.memory, in, out);
    if (decoded.image)
      return runImageCall(cast<CallInst>(instruction), *decoded.image, context.given, in, out);
    if (builtin->id == BuiltinId::Sampler)
      out[0] = Scalar(64, in[0][0].number());
    else if (builtin->kind == BuiltinKind::Marker)
      copy(in[0], out.begin());
    else if (builtin->kind == BuiltinKind::Pointer)
      out[0] = Scalar(32, context.memory.spaceAt(in[0][0].number())).dependOn(in[0][0]);
    else if (builtin->isPure())
      evaluateBuiltin(*builtin, type, in, out);
    else if (builtin->kind == BuiltinKind::Query)
      elementwise(in, out, [&](ScalarList x) {
        return Scalar(scalarWidth(type), query(builtin->id, lane, x.empty() ? 0 : x[0]->number()));
      });
    return Error::success();
  }
  switch (instruction.getOpcode()) {
  case Instruction::Alloca:
    context.memory.renew(decoded.address, item(lane));
    out[0] = Scalar(64, decoded.address);
    return Error::success();
  case Instruction::Load:
    return context.memory.load(in[0][0], item(lane), type, out);
  case Instruction::Store:
    return context.memory.store(in[1][0], item(lane), *instruction.getOperand(0)->getType(), in[0]);
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    return runAtomic(instruction, lane, in, out);
  case Instruction::Fence:
    return Error::success();
  case Instruction::Call:
    return runIntrinsic(cast<CallInst>(instruction), lane, in, out);
  default:
    return evaluateOperator(cast<Operator>(instruction), context.layout, in, out)
               ? Error::success()
               : unsupported(instruction.getOpcodeName());
  }
}

} // namespace lanewise::interp
