// Widens the builtins of instrumented kernels (abi/Probes.h). Each is done once for the vector.
#include "abi/Probes.h"
#include "ir/Builtins.h"
#include "vectorize/Widen.h"

using namespace llvm;

namespace lanewise {
namespace {

using probe::Channel;

enum ProbeOperand : uint8_t { ChannelOperand, SiteOperand, NeededOperand, FirstDataOperand };

Value *fieldOf(WideningState &lanes, const CallInst &call, size_t offset) {
  IRBuilder<> &builder = lanes.builder;
  Value *channel = builder.CreateAddrSpaceCast(lanes.formOf(*call.getArgOperand(ChannelOperand)),
                                               builder.getPtrTy());
  return builder.CreateInBoundsPtrAdd(channel, builder.getInt64(offset));
}

Value *wordOf(WideningState &lanes, Value *mask) {
  return lanes.builder.CreateZExt(lanes.bitsOf(mask), lanes.builder.getInt64Ty());
}

Value *callMonitor(WideningState &lanes, const CallInst &call, Value *mask) {
  IRBuilder<> &builder = lanes.builder;
  uint32_t wide = 0;
  for (const auto [index, operand] : enumerate(drop_begin(call.args(), FirstDataOperand))) {
    Value *form = lanes.formOf(*operand);
    wide |= uint32_t(lanes.isWide(*operand)) << index;
    builder.CreateAlignedStore(
        builder.CreateZExt(form, form->getType()->getWithNewBitWidth(64)),
        fieldOf(lanes, call, offsetof(Channel, operands) + index * sizeof(probe::LaneWords)),
        Align::Of<Channel>());
  }
  Type *word = builder.getInt64Ty(), *number = builder.getInt32Ty(), *pointer = builder.getPtrTy();
  CallInst *reply =
      builder.CreateCall(FunctionType::get(StructType::get(word, word),
                                           {pointer, number, number, word, number}, false),
                         builder.CreateLoad(pointer, fieldOf(lanes, call, offsetof(Channel, call))),
                         {fieldOf(lanes, call, 0), lanes.scalarOf(*call.getArgOperand(SiteOperand)),
                          createBuiltinCall(builder, BuiltinId::SubGroupId), wordOf(lanes, mask),
                          builder.getInt32(wide)});
  reply->setDoesNotThrow();
  return reply;
}

Value *readReply(WideningState &lanes, const CallInst &call, Value *reply) {
  IRBuilder<> &builder = lanes.builder;
  Type *word = builder.getInt64Ty(), *type = call.getType()->getStructElementType(1);
  Value *refused = builder.CreateExtractValue(reply, 0);
  Value *withResult = builder.CreateExtractValue(reply, 1);
  Value *results = fieldOf(lanes, call, offsetof(Channel, results)), *result = nullptr;
  if (lanes.isWide(call)) {
    const auto maskOf = [&](Value *bits) {
      return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(lanes.width)),
                                   lanes.wideType(builder.getInt1Ty()));
    };
    refused = maskOf(refused);
    result = builder.CreateTrunc(
        builder.CreateAlignedLoad(lanes.wideType(word), results, Align(sizeof(uint64_t))),
        lanes.wideType(type));
    withResult = maskOf(withResult);
  } else {
    refused = builder.CreateIsNotNull(refused);
    result = builder.CreateTrunc(
        builder.CreateLoad(word, builder.CreateGEP(word, results, lanes.firstLane())), type);
    withResult = builder.CreateIsNotNull(withResult);
  }
  result = builder.CreateSelect(withResult, result, Constant::getNullValue(result->getType()));
  return builder.CreateInsertValue(
      builder.CreateInsertValue(PoisonValue::get(lanes.formType(call)), refused, 0), result, 1);
}

void widenTally(WideningState &lanes, const CallInst &call) {
  IRBuilder<> &builder = lanes.builder;
  Type *word = builder.getInt64Ty();
  Value *counters = builder.CreateGEP(
      word,
      builder.CreateLoad(builder.getPtrTy(), fieldOf(lanes, call, offsetof(Channel, counters))),
      lanes.scalarOf(*call.getArgOperand(1)));
  const auto add = [&](probe::TallyCounter counter, Value *amount) {
    Value *address = builder.CreateConstGEP1_32(word, counters, counter);
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, address), amount), address);
  };
  add(probe::Executions, builder.getInt64(1));
  add(probe::ActiveLanes,
      builder.CreateUnaryIntrinsic(Intrinsic::ctpop, wordOf(lanes, lanes.mask)));
  const Value &choice = *call.getArgOperand(2);
  if (!lanes.isWide(choice))
    return;
  Value *own = builder.CreateFreeze(lanes.formOf(choice));
  Value *splits = choice.getType()->isIntegerTy(1)
                      ? builder.CreateAnd(lanes.any(lanes.activeWhere(own)),
                                          lanes.any(lanes.activeWhere(builder.CreateNot(own))))
                      : lanes.any(lanes.activeWhere(
                            builder.CreateICmpNE(own, lanes.splat(lanes.scalarOf(choice)))));
  add(probe::Splits, builder.CreateZExt(splits, word));
}

} // namespace

Value *widenProbe(WideningState &lanes, const CallInst &call) {
  if (isBuiltinCall(call, BuiltinId::Tally)) {
    widenTally(lanes, call);
    return nullptr;
  }
  IRBuilder<> &builder = lanes.builder;
  const Value &needed = *call.getArgOperand(NeededOperand);
  Value *condition = builder.CreateFreeze(lanes.formOf(needed));
  Value *mask = lanes.isWide(needed) ? lanes.activeWhere(condition) : lanes.mask;
  return lanes.either(
      builder.CreateNot(lanes.isWide(needed) ? lanes.any(mask) : condition),
      [&] { return Constant::getNullValue(lanes.formType(call)); },
      [&] { return readReply(lanes, call, callMonitor(lanes, call, mask)); });
}

} // namespace lanewise
